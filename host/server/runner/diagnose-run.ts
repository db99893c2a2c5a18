import type { Mod } from "../../content/content.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { plainText } from "../../formats/plain-text.ts";
import { ScriptPlaces } from "../../sandbox/script-places.ts";

const HINTS = {
  "start-failed": "mend it and save; if the new code only cannot work with the old state or entities, reset the mod",
  "mod-fault": "mend it and save, which clears this",
} as const;

/** A runtime error as a diagnostic, at the first place in the script that the message names, or at the script's start. */
export function diagnoseRun(code: keyof typeof HINTS, mod: Mod | undefined, problem: string): Diagnostic {
  const { id = "", folder = "(workshop)" } = mod ?? {};
  const places = mod?.script && new ScriptPlaces(mod, mod.script);
  const start = Math.max(...(places?.folders ?? [folder]).map((each) => problem.lastIndexOf(`(at ${each}/`)));
  const place = start < 0 ? "" : problem.slice(start + "(at ".length);
  const [, file = places?.entry ?? folder, line = 1, column = 1] = /^(.+?\.\w+)(?::(\d+):(\d+))?[,)]/.exec(place) ?? [];
  const message = plainText(problem.startsWith(id) ? problem : `${id}: ${problem}`);
  return { severity: "error", code, file, line: Number(line), column: Number(column), message, hint: HINTS[code] };
}
