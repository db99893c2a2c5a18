import { checkKeys, checkText, describe, isRecord } from "../../sdk/checks.ts";
import { isName, NAME_RULE } from "../content/names.ts";

/** The options that `startHost` and `startSession` share. */
export const SESSION_OPTIONS = ["workshop", "mods", "map", "seed", "save", "record", "config", "services"] as const;

/** The loader checks the values that override server.toml, as it does that file's. */
export function checkHostOptions(options: unknown, keys: readonly string[]): void {
  if (isRecord(options) && "password" in options)
    throw new TypeError('there is no key "password" in the options; write config: { network: { password } }');
  const { workshop, save, record, services = {} } = checkKeys(options, "the options", keys);
  for (const [name, path] of Object.entries({ workshop, save, record })) {
    if (path !== undefined) checkText(path, `${name}, a path,`, Infinity);
  }
  if (!isRecord(services))
    throw new TypeError(`services must be an object such as { shop: async (data) => … }, not ${describe(services)}`);
  for (const [name, service] of Object.entries(services)) {
    if (!isName(name)) throw new TypeError(`a service must have ${NAME_RULE}, not ${describe(name)}`);
    if (typeof service !== "function")
      throw new TypeError(`the service "${name}" must be a function, not ${describe(service)}`);
  }
}
