import type { Diagnostic } from "../formats/diagnostic.ts";
import { plainText } from "../formats/plain-text.ts";

const HINTS = {
  "start-failed": "mend it and save; if the new code only cannot work with the old state or entities, reset the mod",
  "mod-fault": "mend it and save, which clears this",
} as const;

/** What went wrong in a running script, at the first of its own places that the message names. */
export function diagnoseRun(code: keyof typeof HINTS, mod: string, problem: string): Diagnostic {
  const folder = mod.replace(":", "/");
  const places = [...problem.matchAll(/\(at (.+?):(\d+):(\d+)/g)];
  const [, file = folder || "(workshop)", line = 1, column = 1] = places.at(-1) ?? [];
  const message = plainText(mod && !problem.startsWith(mod) ? `${mod}: ${problem}` : problem);
  return { severity: "error", code, file, line: Number(line), column: Number(column), message, hint: HINTS[code] };
}
