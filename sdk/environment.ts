import { checkEnvironment, environmentAt, stateOf, withAssignment, withChange } from "./environment-settings.ts";
import type { Environment, EnvironmentChange, EnvironmentEntry } from "./environment-types.ts";
import { assignedWhole } from "./runtime/read-only.ts";
import { perCall, session } from "./runtime/session.ts";

const WORLD = -1;
/** By player's number, with the changes made in this call. */
const known = perCall(() => new Map<number, readonly EnvironmentEntry[]>());

/**
 * The time of day, the sky, the fog and the ambient light. Until a mod sets them, it is always noon.
 *
 * @example
 * environment.set({ hour: 6, daySeconds: 600 });
 */
export const environment = {
  /**
   * Changes the keys that are given, until this mod stops or another sets them. Null takes back all that this mod has
   * set. Only the gamemode may call this, or a mod with the grant `environment`.
   *
   * @example
   * environment.set({ fog: { color: "#9aa89a", far: 30 } });
   */
  set(change: EnvironmentChange | null): void {
    const checked = checkEnvironment(change);
    send(WORLD, checked);
    const { boot, tick } = session();
    const entries = entriesOf(WORLD);
    known().set(WORLD, withChange(entries, boot.mod, checked, stateOf(entries).clock, tick));
  },

  /**
   * The world's environment in this tick. Any mod may read it.
   *
   * @example
   * const { hour } = environment.get();
   * if (hour < 6 || hour > 18) say("It is night.");
   */
  get(): Environment {
    return environmentAt(stateOf(entriesOf(WORLD)), session().tick);
  },
};

export function getPlayerEnvironment(player: number): EnvironmentChange | null {
  const own = entriesOf(player).filter(([mod]) => mod === session().boot.mod);
  if (own.length === 0) return null;
  const now = environmentAt(stateOf(own), session().tick);
  const keys = own.flatMap(([, key]) => (key === "clock" ? (["hour", "daySeconds"] as const) : [key]));
  return assignedWhole(Object.fromEntries(keys.map((key) => [key, now[key]])), "player.environment");
}

export function setPlayerEnvironment(player: number, change: unknown): void {
  const checked = checkEnvironment(change);
  send(player, checked);
  const { boot, tick } = session();
  known().set(player, withAssignment(entriesOf(player), boot.mod, checked, stateOf(entriesOf(WORLD)).clock, tick));
}

function send(player: number, change: EnvironmentChange): void {
  session().requireHook();
  const { mod, gamemode } = session().boot;
  if (mod !== gamemode && !session().ask("may", "environment")) {
    throw new Error(
      `to set the environment, a mod must be the gamemode or have the grant "environment"; add environment = "the reason" under [asks] in mod.toml, and have the host run: modyard grant ${mod}`,
    );
  }
  session().emit(["environment", player, change]);
}

function entriesOf(player: number): readonly EnvironmentEntry[] {
  const entries = known().get(player) ?? session().ask("environment", player);
  known().set(player, entries);
  return entries;
}
