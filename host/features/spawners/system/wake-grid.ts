import { MAX_COORDINATE } from "../../../../sdk/checks.ts";
import type { Vec3 } from "../../../../sdk/vectors.ts";
import { AreaGrid, sideToFit } from "../../../content/ground/area-grid.ts";
import type { WorldPlayer } from "../../../world/player.ts";
import type { Players } from "../../../world/players.ts";
import type { WorkCounter } from "./limits.ts";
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
  readonly #work: WorkCounter;
  readonly #grid = new AreaGrid<LiveSpawner>();
  /** The middle of each player's cube. */
  readonly #centers = new Map<WorldPlayer, Vec3>();
  #playersVersion = -1;

  constructor(players: Players, spawners: readonly LiveSpawner[], work: WorkCounter) {
    this.#players = players;
    this.#work = work;
    for (const spawner of spawners) if (spawner.isOn) this.#insert(spawner);
  }

  /** Call in each tick. */
  update(wake: (spawner: LiveSpawner) => void): void {
    if (this.#grid.isEmpty) return;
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
      for (const listed of this.#grid.listsIn([center[0], center[2], center[0], center[2]])) {
        this.#work.done += Math.ceil(listed.length / LOOKS_PER_UNIT);
        for (const spawner of listed) if (spawner.due === null && isInReach(spawner, center)) wake(spawner);
      }
    }
  }

  /** When this is false, `update` will wake the spawner before any player is within its reach. */
  hasPlayerNear(spawner: LiveSpawner): boolean {
    for (const center of this.#centers.values()) if (isInReach(spawner, center)) return true;
    return false;
  }

  #insert(spawner: LiveSpawner): void {
    const { min, max } = spawner.box;
    const reach = Math.min(4 * MAX_COORDINATE, spawner.reach) + SLACK;
    const area = [min[0] - reach, min[2] - reach, max[0] + reach, max[2] + reach] as const;
    this.#grid.insert(spawner, area, sideToFit(area, SMALLEST_SQUARE));
  }
}

function isInReach(spawner: LiveSpawner, center: Vec3): boolean {
  return spawner.distanceTo(center) <= spawner.reach + SLACK;
}

function middleOf(coordinate: number): number {
  return (Math.floor(coordinate / CUBE) + 0.5) * CUBE;
}
