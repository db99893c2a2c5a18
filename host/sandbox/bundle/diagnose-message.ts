import type { PartialMessage } from "esbuild";
import { type Diagnostic, diagnoseFile, type Fault } from "../../formats/diagnostic.ts";
import { ImportChains } from "./import-chains.ts";
import { moduleName } from "./mod-plugin.ts";
import type { ModSources } from "./mod-sources.ts";

type Messages = Readonly<Record<"errors" | "warnings", readonly PartialMessage[]>>;

/** esbuild's messages as diagnostics in the mod's own files. One with no place goes to the top of `entry`. */
export function diagnoseMessages({ errors, warnings }: Messages, sources: ModSources, entry: string): Diagnostic[] {
  const chains = new ImportChains(sources);
  const diagnose = (message: PartialMessage, severity: Diagnostic["severity"]): Diagnostic[] => {
    const fault = { ...faultOf(message, severity), severity };
    const { file = "", line = 1, column = 0, length = 0 } = message.location ?? {};
    const module = sources.get(moduleName(file) ?? "");
    if (!module) return [diagnoseFile(sources.mod.folder.shown(entry), fault)];
    // esbuild counts in bytes of UTF-8.
    const text = Buffer.from(module.source.line(line));
    const characters = (from: number, bytes: number) => text.toString("utf8", from, from + bytes).length;
    return chains.diagnose(
      module,
      { line, column: characters(0, column) + 1, length: characters(column, length) },
      fault,
    );
  };
  return [
    ...errors.flatMap((message) => diagnose(message, "error")),
    ...warnings.flatMap((message) => diagnose(message, "warning")),
  ];
}

function faultOf({ text = "", detail, location, notes = [] }: PartialMessage, severity: Diagnostic["severity"]): Fault {
  if (typeof detail === "object" && detail !== null && "hint" in detail) return detail;
  if (text.includes("op-level await")) {
    return { code: "script-error", message: "a script cannot await at its top level", hint: "do the work in on_start" };
  }
  const message = text.replace(/"(sdk:|mod:(\.\.\/\.\.\/)?)/g, '"');
  if (message.startsWith('No matching export in "zod/mini" for import "default"'))
    return { code: "script-error", message, hint: 'write import * as z from "zod/mini"' };
  const advice = location?.suggestion
    ? `try ${location.suggestion}`
    : text.startsWith("No matching export")
      ? "check its spelling against what that file exports"
      : notes.find((note) => !note.location && note.text !== "")?.text;
  return severity === "error"
    ? { code: "script-error", message, hint: advice ?? "mend the code here, or just before it" }
    : { code: "script-warning", message, hint: advice ?? "check that this is what you meant" };
}
