import type { Mod } from "../../content/content.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { plainText } from "../../formats/plain-text.ts";
import { ScriptPlaces } from "../../sandbox/script-places.ts";

const HINTS = {
  "start-failed": "mend it and save; if the new code only cannot work with the old state or entities, reset the mod",
  "mod-fault": "mend it and save, which clears this",
} as const;

/** A runtime error as a diagnostic, at the first place in the mod that the message names, or at the script's start. */
export function diagnoseRun(code: keyof typeof HINTS, mod: Mod | undefined, problem: string): Diagnostic {
  const { id = "", folder = "(workshop)" } = mod ?? {};
  const start = problem.lastIndexOf(`(at ${folder}/`);
  const place = start < 0 ? "" : problem.slice(start + `(at ${folder}`.length);
  const [, path = "", line = 1, column = 1] = /^(.+?\.\w+)(?::(\d+):(\d+))?[,)]/.exec(place) ?? [];
  const file = path === "" && mod?.script ? new ScriptPlaces(mod, mod.script).entry : folder + path;
  const message = plainText(problem.startsWith(id) ? problem : `${id}: ${problem}`);
  return { severity: "error", code, file, line: Number(line), column: Number(column), message, hint: HINTS[code] };
}
