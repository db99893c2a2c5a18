// What mods have set of an environment, and what that adds up to. The SDK, the host and peers all go by this.
import { TICKS_PER_SECOND } from "./abi.ts";
import { checkColor, checkKeys, checkNumber } from "./checks.ts";
import type { Clock, EnvironmentChange, EnvironmentEntry, EnvironmentState, Fog } from "./environment-types.ts";

export const NOON = 12;
const USUAL: EnvironmentState = { clock: { hour: NOON, tick: 0, daySeconds: 0 }, sky: null, fog: null, ambient: 1 };
/** A shorter day would make the screen flash. */
const SHORTEST_DAY_SECONDS = 1;

/** Leaves out the keys that are undefined. Null stands for null in every key. */
export function checkEnvironment(value: unknown): EnvironmentChange {
  if (value === null) return { hour: null, sky: null, fog: null, ambient: null };
  const given = checkKeys(value, "an environment", ["hour", "daySeconds", "sky", "fog", "ambient"]);
  const checks = {
    hour: (hour: unknown) => checkNumber(hour, "hour", 0, 24) % 24,
    daySeconds: (seconds: unknown) =>
      seconds === 0 ? 0 : checkNumber(seconds, "daySeconds, unless it is 0,", SHORTEST_DAY_SECONDS, 1e9),
    sky: checkColor,
    fog: checkFog,
    ambient: (ambient: unknown) =>
      typeof ambient === "string"
        ? checkColor(ambient)
        : checkNumber(ambient, "ambient, unless it is a colour,", 0, 10),
  };
  return Object.fromEntries(
    Object.entries(checks).flatMap(([key, check]) => {
      const each = given[key as keyof typeof checks];
      return each === undefined ? [] : [[key, each === null ? null : check(each)]];
    }),
  );
}

function checkFog(value: unknown): Fog {
  const given = checkKeys(value, "fog", ["far", "near", "color"]);
  const far = given.far === undefined ? undefined : checkNumber(given.far, "the fog's far", 1, 10_000);
  return {
    ...(given.color !== undefined && { color: checkColor(given.color) }),
    ...(given.near !== undefined && { near: checkNumber(given.near, "the fog's near", 0, far ?? 10_000) }),
    ...(far !== undefined && { far }),
  };
}

/** A mod's change replaces its earlier entries for the same keys. What it leaves out of the clock comes from `clock`. */
export function withChange(
  entries: readonly EnvironmentEntry[],
  mod: string,
  { hour, daySeconds, ...rest }: EnvironmentChange,
  clock: Clock,
  tick: number,
): EnvironmentEntry[] {
  const changed: Record<string, unknown> = rest;
  if (hour === null && !daySeconds) changed.clock = null;
  else if (hour !== undefined || daySeconds !== undefined) {
    const seconds = daySeconds === undefined ? clock.daySeconds : (daySeconds ?? 0);
    // A clock that stands still has no tick, so that setting it again changes nothing.
    changed.clock = { hour: hour ?? hourAt(clock, tick), tick: seconds > 0 ? tick : 0, daySeconds: seconds };
  }
  const added = Object.entries(changed).flatMap(([key, value]) => (value === null ? [] : [[mod, key, value]]));
  return [
    ...entries.filter(([by, key]) => by !== mod || !(key in changed)),
    ...(added as unknown as EnvironmentEntry[]),
  ];
}

/** A mod's assignment to `player.environment` replaces all its entries. The hour stands still unless it says otherwise. */
export function withAssignment(
  entries: readonly EnvironmentEntry[],
  mod: string,
  change: EnvironmentChange,
  worldClock: Clock,
  tick: number,
): EnvironmentEntry[] {
  const others = entries.filter(([by]) => by !== mod);
  return withChange(others, mod, change, { hour: hourAt(worldClock, tick), tick, daySeconds: 0 }, tick);
}

/** For each key, the last entry wins. */
export function stateOf(entries: readonly EnvironmentEntry[]): EnvironmentState {
  return { ...USUAL, ...Object.fromEntries(entries.map(([, key, value]) => [key, value])) };
}

export function hourAt({ hour, tick, daySeconds }: Clock, now: number): number {
  if (daySeconds === 0) return hour;
  const hours = (hour + (24 * (now - tick)) / (daySeconds * TICKS_PER_SECOND)) % 24;
  return hours < 0 ? hours + 24 : hours;
}

export function environmentAt({ clock, sky, fog, ambient }: EnvironmentState, tick: number) {
  return { hour: hourAt(clock, tick), daySeconds: clock.daySeconds, sky, fog: fog && { ...fog }, ambient };
}
