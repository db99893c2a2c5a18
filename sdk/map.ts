import type { MapInfo } from "./abi.ts";
import { checkPoint, checkText, describe, describeAll } from "./checks.ts";
import { deepFreeze } from "./json.ts";
import { session } from "./runtime/session.ts";
import type { Vec3 } from "./vectors.ts";

/**
 * A spawn point or a marker. Its keys are those that `Entity.spawn` takes.
 *
 * @example
 * Entity.ensure("flag", "flag", map.marker("goal"));
 */
export interface MapPlace {
  readonly position: Vec3;
  readonly yaw: number;
}

// Safe to cache, because a change of map restarts every script.
let known: (Omit<MapInfo, "markers"> & { markers: Readonly<Record<string, MapPlace>> }) | undefined;

/**
 * The map that the session is played on. Scripts read it, and cannot change it.
 *
 * @example
 * const y = map.heightAt(x, z);
 * if (y !== null && map.waterAt(x, z) === null) Entity.spawn("coin", { position: [x, y + 1, z] });
 */
export const map = {
  /** The map's full name, such as `modyard:greybox/map/flat`. */
  get name(): string {
    return read().name;
  },

  /** The box around the ground; null for the flat map, which has no end. */
  get bounds(): { readonly min: Vec3; readonly max: Vec3 } | null {
    return read().bounds;
  },

  /**
   * Where players start. There is at least one.
   *
   * @example
   * const { position, yaw } = map.spawns[team % map.spawns.length];
   * player.teleport(position, { yaw });
   */
  get spawns(): readonly MapPlace[] {
    return read().spawns;
  },

  /**
   * The map's named places, by name.
   *
   * @example
   * const gates = Object.keys(map.markers).filter((name) => name.startsWith("gate-"));
   */
  get markers(): Readonly<Record<string, MapPlace>> {
    return read().markers;
  },

  /**
   * Finds a marker that the mod needs. Throws if the map has no marker of that name.
   *
   * @example
   * player.teleport(map.marker("jail").position);
   */
  marker(name: string): MapPlace {
    const found = map.markers[checkText(name, "a marker's name", 1000)];
    if (found) return found;
    const names = Object.keys(map.markers);
    const hint = names.length > 0 ? `it has ${describeAll(names)}` : 'play on a map that names it under "markers"';
    throw new Error(`the map ${map.name} has no marker ${describe(name)}; ${hint}`);
  },

  /** The y of the ground, ignoring props and entities; null over a hole or off the map. On a glTF map, the top surface. */
  heightAt(x: number, z: number): number | null {
    return session().ask("ground", ...checkPoint(x, z))[0];
  },

  /** The y of the water's surface; null where it is dry. */
  waterAt(x: number, z: number): number | null {
    return session().ask("ground", ...checkPoint(x, z))[1];
  },

  /**
   * The ground's block; null over a hole, off the map, and on a glTF map.
   *
   * @example
   * const [x, , z] = player.position;
   * player.speed = map.blockAt(x, z) === "greybox:sand" ? 0.5 : 1;
   */
  blockAt(x: number, z: number): string | null {
    return session().ask("ground", ...checkPoint(x, z))[2];
  },
};

function read(): NonNullable<typeof known> {
  if (known) return known;
  const info = session().ask("map");
  const markers: Record<string, MapPlace> = Object.create(null);
  for (const { name, position, yaw } of info.markers) markers[name] = { position, yaw };
  known = deepFreeze({ ...info, markers });
  return known;
}
