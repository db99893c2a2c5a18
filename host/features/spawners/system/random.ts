/**
 * The random numbers of one check. They follow from the world's seed, the spawner and the tick alone, so there is nothing
 * to save, and no spawner's draws depend on another's.
 */
export function randomFor(seed: number, key: string, tick: number): () => number {
  let state = 0;
  for (const character of `${seed} ${tick} ${key}`) state = scramble(state + character.charCodeAt(0));
  const increment = scramble(~state) | 1;
  return () => {
    state = (state + increment) | 0;
    return scramble(state) / 2 ** 32;
  };
}

function scramble(word: number): number {
  let bits = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}
