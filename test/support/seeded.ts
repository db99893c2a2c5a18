/** Random numbers that are the same in every run. */
export function seeded(seed: number) {
  let state = seed;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  return {
    between: (least: number, most: number) => least + next() * (most - least),
    /** As likely in each power of ten. */
    spread: (least: number, most: number) => least * (most / least) ** next(),
    pick: <T>(choices: readonly T[]) => choices[Math.floor(next() * choices.length)],
  };
}
