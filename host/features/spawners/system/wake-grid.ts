import { MAX_COORDINATE } from "../../../../sdk/checks.ts";
import type { Vec3 } from "../../../../sdk/vectors.ts";
import { squareKey } from "../../../physics/grid.ts";
import type { WorldPlayer } from "../../../world/player.ts";
import type { Players } from "../../../world/players.ts";
import type { Effort } from "./limits.ts";
import type { LiveSpawner } from "./live-spawner.ts";

/** In metres. Sleeping spawners are looked up only when a player enters another cube of this size. */
const CUBE = 16;
/** The furthest that a player can be from the centre of their cube. */
const SLACK = (CUBE * Math.sqrt(3)) / 2;
const SMALLEST_SQUARE = 64;
const LOOKS_PER_UNIT = 64;

/** Wakes spawners as players come near. A sleeping spawner is in no list that a tick reads, so it costs nothing. */
export class WakeGrid {
  readonly #players: Players;
  readonly #effort: Effort;
  /** By square size, then by square. Each spawner is in one grid, whose squares are so large that it is in at most four. */
  readonly #grids = new Map<number, Map<number, LiveSpawner[]>>();
  /** The middle of each player's cube. */
  readonly #centers = new Map<WorldPlayer, Vec3>();
  #playersVersion = -1;

  constructor(players: Players, spawners: readonly LiveSpawner[], effort: Effort) {
    this.#players = players;
    this.#effort = effort;
    for (const spawner of spawners) if (spawner.isOn) this.#list(spawner);
  }

  /** Call in each tick. */
  update(wake: (spawner: LiveSpawner) => void): void {
    if (this.#grids.size === 0) return;
    const { present, version } = this.#players;
    if (version !== this.#playersVersion)
      for (const player of this.#centers.keys()) if (!present.has(player)) this.#centers.delete(player);
    this.#playersVersion = version;
    for (const player of present) {
      const { position } = player;
      const before = this.#centers.get(player);
      if (before?.every((middle, axis) => middle === middleOf(position[axis] as number))) continue;
      const center: Vec3 = [middleOf(position[0]), middleOf(position[1]), middleOf(position[2])];
      this.#centers.set(player, center);
      for (const [side, squares] of this.#grids) {
        const listed = squares.get(squareKey(Math.floor(center[0] / side), Math.floor(center[2] / side))) ?? [];
        this.#effort.units += Math.ceil(listed.length / LOOKS_PER_UNIT);
        for (const spawner of listed) if (spawner.due === null && isInReach(spawner, center)) wake(spawner);
      }
    }
  }

  /** When this is false, `update` will wake the spawner before any player is within its reach. */
  hasPlayerNear(spawner: LiveSpawner): boolean {
    for (const center of this.#centers.values()) if (isInReach(spawner, center)) return true;
    return false;
  }

  #list(spawner: LiveSpawner): void {
    const { min, max } = spawner.box;
    const reach = Math.min(4 * MAX_COORDINATE, spawner.reach) + SLACK;
    const width = Math.max(max[0] - min[0], max[2] - min[2]) + 2 * reach;
    const side = 2 ** Math.ceil(Math.log2(Math.max(SMALLEST_SQUARE, width)));
    const squares = this.#grids.get(side) ?? new Map<number, LiveSpawner[]>();
    this.#grids.set(side, squares);
    for (let column = Math.floor((min[0] - reach) / side); column * side <= max[0] + reach; column++) {
      for (let row = Math.floor((min[2] - reach) / side); row * side <= max[2] + reach; row++) {
        if (!squares.get(squareKey(column, row))?.push(spawner)) squares.set(squareKey(column, row), [spawner]);
      }
    }
  }
}

function isInReach(spawner: LiveSpawner, center: Vec3): boolean {
  return spawner.distanceTo(center) <= spawner.reach + SLACK;
}

function middleOf(coordinate: number): number {
  return (Math.floor(coordinate / CUBE) + 0.5) * CUBE;
}
