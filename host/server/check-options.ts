import { checkKeys, checkText, isRecord } from "../../sdk/checks.ts";

/** The options that `startHost` and `startSession` share. */
export const SESSION_OPTIONS = ["workshop", "mods", "map", "seed", "save", "record", "config"] as const;

/** The loader checks the values that override server.toml, as it does that file's. */
export function checkHostOptions(options: unknown, keys: readonly string[]): void {
  if (isRecord(options) && "password" in options)
    throw new TypeError('there is no key "password" in the options; write config: { network: { password } }');
  const { workshop, save, record } = checkKeys(options, "the options", keys);
  for (const [name, path] of Object.entries({ workshop, save, record })) {
    if (path !== undefined) checkText(path, `${name}, a path,`, Infinity);
  }
}
