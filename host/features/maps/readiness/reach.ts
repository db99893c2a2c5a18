import type { Navmesh, WalkableArea } from "./navmesh.ts";

/** The areas that a character can reach from a start. Each query continues the search only as far as it needs. */
export class Reach {
  readonly #navmesh: Navmesh;
  /** The areas reached so far. The value is true if no drop was needed, so that there is a way back. */
  readonly #reached = new Map<WalkableArea, boolean>();
  readonly #frontier: WalkableArea[] = [];
  readonly #ledges: WalkableArea[] = [];
  #hasDropped = false;

  constructor(navmesh: Navmesh, start: WalkableArea) {
    this.#navmesh = navmesh;
    this.#add([start]);
  }

  includesAny(goals: readonly WalkableArea[]): boolean {
    while (!goals.some((goal) => this.#reached.has(goal))) {
      if (!goals[0]) return false;
      if (this.#walk(goals[0])) continue;
      const area = this.#ledges.pop();
      if (!area) return false;
      this.#hasDropped = true;
      this.#add(this.#navmesh.dropsOf(area));
    }
    return true;
  }

  /** Whether a character can walk to the area and back. If so, the same areas can be reached from both. */
  isSharedWith(area: WalkableArea): boolean {
    while (!this.#reached.has(area) && !this.#hasDropped && this.#walk(area));
    return this.#reached.get(area) ?? false;
  }

  /** Expands the frontier area that is nearest to the goal. Returns false if the frontier is empty. */
  #walk({ tile: { at: goal } }: WalkableArea): boolean {
    let [best, least] = [0, Infinity];
    for (const [index, { tile }] of this.#frontier.entries()) {
      const distance = (tile.at[0] - goal[0]) ** 2 + (tile.at[1] - goal[1]) ** 2;
      if (distance < least) [best, least] = [index, distance];
    }
    const [area] = this.#frontier.splice(best, 1);
    if (area) this.#add(this.#navmesh.neighboursOf(area));
    return area !== undefined;
  }

  #add(areas: Iterable<WalkableArea>): void {
    for (const area of areas) {
      if (this.#reached.has(area)) continue;
      this.#reached.set(area, !this.#hasDropped);
      this.#frontier.push(area);
      this.#ledges.push(area);
    }
  }
}
