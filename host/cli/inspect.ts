import type { Command } from "commander";
import { plainText } from "../formats/plain-text.ts";
import type { Inspection } from "../load/inspect/inspection.ts";
import { runLoader } from "../load/process/run-loader.ts";
import { type JsonFlag, withJsonFlag } from "./flags.ts";
import { diagnosticsAsJson, failWith, printDiagnostics, printJson } from "./output.ts";

const MOST_INDENTED_LINES = 5000;

export function addInspectCommand(program: Command): void {
  withJsonFlag(program.command("inspect"))
    .description("show what Modyard reads in a file, such as a model's size and parts")
    .argument("<file>", "a .glb or .gltf model, an LDtk or Tiled file, or a .ron file")
    .action(inspect);
}

async function inspect(file: string, flags: JsonFlag): Promise<void> {
  const { report, diagnostics }: Inspection = await runLoader("inspect", { file });
  if (!report) return failWith(diagnostics, flags);
  // Indenting a deep value of many items would multiply its size.
  const indent = report.lines.length > MOST_INDENTED_LINES ? 0 : 2;
  if (flags.json) return printJson({ ...report.value, diagnostics: diagnosticsAsJson(diagnostics) }, indent);
  printDiagnostics(diagnostics);
  console.log(report.lines.map(plainText).join("\n"));
}
