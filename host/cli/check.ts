import type { Command } from "commander";
import { isError } from "../formats/diagnostic.ts";
import { counted } from "../formats/wording.ts";
import { runLoader } from "../load/process/run-loader.ts";
import { type JsonFlag, type SessionFlags, withJsonFlag, withSessionFlags } from "./flags.ts";
import { AT_FAULT, countFaults, diagnosticsAsJson, printDiagnostics, printJson } from "./output.ts";

export function addCheckCommand(program: Command): void {
  withJsonFlag(withSessionFlags(program.command("check")))
    .description("find every fault in server.toml and the enabled mods, their types included, without running a hook")
    .action(check);
}

async function check({ json, ...request }: SessionFlags & JsonFlag): Promise<void> {
  const listed = await runLoader("check", request);
  const { diagnostics } = listed;
  if (diagnostics.some(isError)) process.exitCode = AT_FAULT;
  if (json) return printJson({ diagnostics: diagnosticsAsJson(diagnostics) });
  printDiagnostics(diagnostics, process.stdout);
  console.log(`Checked ${counted("mods" in listed ? listed.mods.length : 0, "mod")}: ${countFaults(diagnostics)}.`);
}
