import type { Command } from "commander";
import type { ModSummary } from "../content/loading/request.ts";
import { isError } from "../formats/diagnostic.ts";
import { plainText } from "../formats/plain-text.ts";
import { runLoader } from "../load/process/run-loader.ts";
import { type JsonFlag, type SessionFlags, withJsonFlag, withSessionFlags } from "./flags.ts";
import { describeAsks, readAsks } from "./grant.ts";
import { AT_FAULT, diagnosticsAsJson, failWith, printDiagnostics, printJson } from "./output.ts";

export function addListCommand(program: Command): void {
  withJsonFlag(withSessionFlags(program.command("list")))
    .description("show which mods are installed, which are enabled, and why")
    .action(list);
}

async function list(flags: SessionFlags & JsonFlag): Promise<void> {
  const { json, ...request } = flags;
  const [listed, asks] = await Promise.all([runLoader("listMods", { ...request, everyMod: true }), readAsks(request)]);
  const { diagnostics } = listed;
  if (!("mods" in listed) || listed.mods.length === 0) return failWith(diagnostics, flags);
  if (diagnostics.some(isError)) process.exitCode = AT_FAULT;
  if (json) return printJson({ mods: listed.mods, asks, diagnostics: diagnosticsAsJson(diagnostics) });
  console.log(tabulate(listed.mods));
  const asked = describeAsks(asks).map(plainText);
  if (asked.length > 0) console.log(["", ...asked].join("\n"));
  printDiagnostics(diagnostics.filter((each) => isError(each) || each.code === "not-installed"));
}

function tabulate(mods: readonly ModSummary[]): string {
  const heading = ["MOD", "VERSION", "KIND", "STATUS", "WHY"];
  const rows = [
    heading,
    ...mods.map((mod) => [mod.id, mod.version ?? "?", mod.kind, mod.status, plainText(mod.reason)]),
  ];
  const widths = heading.map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const line = (row: readonly string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
