import type { Message } from "esbuild";
import { type Diagnostic, diagnoseFile, type Fault } from "../../formats/diagnostic.ts";
import { pathInMod } from "./mod-plugin.ts";
import type { ModSources } from "./mod-sources.ts";

/** One of esbuild's messages as a diagnostic. One with no place in the mod goes to the top of `entry`. */
export function diagnoseMessage(
  message: Message,
  severity: Diagnostic["severity"],
  sources: ModSources,
  entry: string,
): Diagnostic {
  const fault = { ...faultOf(message, severity), severity };
  const { location } = message;
  const source = location && sources.get(pathInMod(location.file) ?? "");
  if (!source) return diagnoseFile(sources.folder.shown(entry), fault);
  // esbuild counts in bytes of UTF-8.
  const line = Buffer.from(source.line(location.line));
  const characters = (from: number, bytes: number) => line.toString("utf8", from, from + bytes).length;
  const [column, length] = [characters(0, location.column) + 1, characters(location.column, location.length)];
  return source.diagnose({ line: location.line, column, length }, fault);
}

function faultOf({ text, detail, location, notes }: Message, severity: Diagnostic["severity"]): Fault {
  if (typeof detail === "object" && detail !== null && "hint" in detail) return detail;
  if (text.includes("op-level await")) {
    return { code: "script-error", message: "a script cannot await at its top level", hint: "do the work in on_start" };
  }
  const message = text.replaceAll('"mod:', '"');
  const advice = location?.suggestion
    ? `try ${location.suggestion}`
    : notes.find((note) => !note.location && note.text !== "")?.text;
  return severity === "error"
    ? { code: "script-error", message, hint: advice ?? "mend the code here, or just before it" }
    : { code: "script-warning", message, hint: advice ?? "check that this is what you meant" };
}
