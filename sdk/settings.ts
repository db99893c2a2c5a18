import { describe, describeAll } from "./checks.ts";
import type { Settings } from "./declarations.ts";
import { session } from "./runtime/session.ts";

const values: Record<string, unknown> = {};

/**
 * The values of this mod's `[settings]`: the host's from server.toml, or else the defaults in mod.toml.
 *
 * @example
 * platform.moveTo(end, { speed: settings.speed });
 */
export const settings: Settings = new Proxy(values, {
  get(target, key) {
    if (typeof key === "symbol" || key in target || key === "toJSON") return Reflect.get(target, key);
    const names = Object.keys(target);
    const known = names.length > 0 ? `; it has ${describeAll(names)}` : "";
    throw new Error(
      `this mod has no setting ${describe(key)}${known}. Declare it in mod.toml as [settings.${key}], with a default`,
    );
  },
  set(_, key) {
    throw new TypeError(`settings.${String(key)} is the host's to set, in server.toml; keep what changes in state`);
  },
}) as Settings;

export function restoreSettings(): void {
  Object.assign(values, session().boot.settings);
}
