import { checkKeys } from "../../sdk/checks.ts";
import { BoundsIndex } from "../formats/levels/bounds-index.ts";
import type { MapBounds, MapLevel, MapLevelNeighbour } from "../formats/levels/world-data.ts";
import { quote, quoteAll } from "../formats/wording.ts";

/** A `MapLevel` of which only `id` and `bounds` are needed. A neighbour can be a bare id. */
export interface MapLevelInput extends Partial<Omit<MapLevel, "neighbours">> {
  readonly id: string;
  readonly bounds: MapBounds;
  readonly neighbours?: readonly (MapLevelNeighbour | string)[];
}

/** The layout of a world's levels, without their contents. It is immutable. */
export class MapWorld {
  readonly id: string;
  readonly name: string;
  /** In the order in which they were given. */
  readonly levels: readonly MapLevel[];
  /** Around every level. */
  readonly bounds: MapBounds;
  readonly #byId = new Map<string, MapLevel>();
  readonly #byName = new Map<string, MapLevel>();
  readonly #index: BoundsIndex;

  /** Throws if two levels share an id, or if one's bounds are no rectangle. */
  constructor(options: { readonly id?: string; readonly name?: string; readonly levels: readonly MapLevelInput[] }) {
    checkKeys(options, "the options", ["id", "name", "levels"]);
    this.name = options.name ?? "world";
    this.id = options.id ?? this.name;
    this.levels = Object.freeze(options.levels.map(completeLevel));
    for (const level of this.levels) {
      const duplicate = this.#byId.get(level.id);
      if (duplicate) {
        const names = quoteAll([duplicate.name, level.name], "and");
        throw new Error(`duplicate level id ${quote(level.id)}: the levels ${names} must each have their own`);
      }
      this.#byId.set(level.id, level);
      if (!this.#byName.has(level.name)) this.#byName.set(level.name, level);
    }
    this.#index = new BoundsIndex(this.levels.map((level) => level.bounds));
    this.bounds = this.#index.bounds;
  }

  getLevel(id: string): MapLevel | undefined {
    return this.#byId.get(id);
  }

  /** The first of that name. A name can be edited, so keep the level's `id` and not its name. */
  getLevelByName(name: string): MapLevel | undefined {
    return this.#byName.get(name);
  }

  /** The levels that are recorded as lying next to this one, each once. An unknown id has none. */
  getNeighbours(id: string): MapLevel[] {
    const ids = new Set(this.getLevel(id)?.neighbours.map((neighbour) => neighbour.id));
    return [...ids].flatMap((other) => this.getLevel(other) ?? []);
  }

  /** The levels that overlap a rectangle, in the order of `levels`. One that only touches it does not. */
  getLevelsInBounds(bounds: MapBounds): MapLevel[] {
    return this.#index.overlapping(bounds).flatMap((index) => this.levels[index] ?? []);
  }
}

function completeLevel(level: MapLevelInput, position: number): MapLevel {
  const { id, name = id, index = position, external = false, neighbours = [], properties = {} } = level;
  if (typeof id !== "string") throw new TypeError(`levels[${position}] needs an id that is a string`);
  const { x, y, width, height } = level.bounds ?? {};
  if (![x, y, width, height].every(Number.isFinite) || width < 0 || height < 0) {
    throw new RangeError(
      `the level ${quote(id)} needs bounds with a finite x, y, width and height, and no size below 0`,
    );
  }
  const sides = neighbours.map((other) =>
    typeof other === "string" ? { id: other, side: "unknown" as const } : other,
  );
  return { ...level, name, index, external, neighbours: sides, bounds: { x, y, width, height }, properties };
}
