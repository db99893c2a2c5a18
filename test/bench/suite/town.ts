// The town and the maze that we and the peers are given.
import { DT } from "./scene.ts";

export const WALKER = { radius: 0.3, height: 1.8, speed: 3 };
export const HOUSE = { side: 8, height: 4, every: 12, rows: 8 };
const RUNNER_SPEED = 4;

export function seeded(seed: number) {
  let state = seed;
  return () => {
    state = Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x6d2b79f5;
    return (Math.imul(state ^ (state >>> 13), 0x297a2d39) >>> 0) / 2 ** 32;
  };
}

/** The middle of each house, as `[x, z]`. Streets run along the multiples of `HOUSE.every`. */
export const HOUSES = Array.from({ length: HOUSE.rows ** 2 }, (_, at) =>
  [at % HOUSE.rows, Math.floor(at / HOUSE.rows)].map((place) => (place + 0.5) * HOUSE.every),
);

/** Where each walker starts, in a street. Walker n chases player n, modulo their number. */
export function planWalkers(count: number) {
  const random = seeded(1);
  return Array.from({ length: count }, (_, at) => {
    const across = Math.floor(random() * (HOUSE.rows + 1)) * HOUSE.every + 3 * (random() - 0.5);
    const along = random() * HOUSE.rows * HOUSE.every;
    return at % 2 ? [across, along] : [along, across];
  });
}

/** Each player runs round a square of three houses by three. */
export function playerAt(index: number, tick: number) {
  const side = 3 * HOUSE.every;
  const run = (tick * DT * RUNNER_SPEED + index * 17) % (4 * side);
  const leg = (from) => Math.max(0, Math.min(side, run - from * side));
  return [(index % 6) * HOUSE.every + leg(0) - leg(2), 0, ((index * 2) % 5) * HOUSE.every + leg(1) - leg(3)];
}

/** Throws unless the walkers are outside the houses and have closed in. Gives their median distance from their players. */
export function checkChase(positions: number[][], players: number, tick: number) {
  const distances = positions.map(([x, , z], at) => {
    if (HOUSES.some(([a, b]) => Math.max(Math.abs(x - a), Math.abs(z - b)) < HOUSE.side / 2))
      throw new Error(`walker ${at} is in a house`);
    const [toX, , toZ] = playerAt(at % players, tick);
    return Math.hypot(toX - x, toZ - z);
  });
  const median = distances.sort((a, b) => a - b)[distances.length >> 1];
  if (!(median < 30)) throw new Error(`the walkers are ${median} m from their players`);
  return median;
}

/** Rows of a maze with one way between any two places. 1 is a wall, and `side` is odd. */
export function planMaze(side: number, seed = 1) {
  const random = seeded(seed);
  const rows = Array.from({ length: side }, () => Array(side).fill(1));
  rows[1][1] = 0;
  for (const trail = [[1, 1]]; trail.length > 0; ) {
    const [x, z] = trail.at(-1);
    const ways = [
      [2, 0],
      [-2, 0],
      [0, 2],
      [0, -2],
    ].filter(([a, b]) => rows[z + b]?.[x + a] === 1);
    if (ways.length === 0) trail.pop();
    else {
      const [a, b] = ways[Math.floor(random() * ways.length)];
      rows[z + b / 2][x + a / 2] = rows[z + b][x + a] = 0;
      trail.push([x + a, z + b]);
    }
  }
  return rows;
}

/** Pairs of open cells, as `[x, z, x, z, steps]`, with the number of steps from cell to cell between them. */
export function planTrips(rows: number[][], count: number) {
  const random = seeded(2);
  const place = () => 1 + 2 * Math.floor(random() * (rows.length >> 1));
  const plan = () => {
    const trip = [place(), place(), place(), place()];
    const steps = stepsBetween(rows, trip);
    // Luanti gives up on a way of over 700 steps.
    return steps > 0 && steps < 690 ? [...trip, steps] : plan();
  };
  return Array.from({ length: count }, plan);
}

/** Undefined if there is no way. */
export function stepsBetween(rows: number[][], trip: number[]) {
  const seen = new Map([[`${trip[0]},${trip[1]}`, 0]]);
  for (const [key, steps] of seen) {
    const [x, z] = key.split(",").map(Number);
    for (const next of [
      [x + 1, z],
      [x - 1, z],
      [x, z + 1],
      [x, z - 1],
    ])
      if (rows[next[1]][next[0]] === 0 && !seen.has(`${next}`)) seen.set(`${next}`, steps + 1);
  }
  return seen.get(`${trip[2]},${trip[3]}`);
}
