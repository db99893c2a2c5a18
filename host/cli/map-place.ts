import { basename } from "node:path";
import type { Command } from "commander";
import { CONTENT_LIMITS } from "../content/content-limits.ts";
import { readFile } from "../content/read-file.ts";
import { writeStoredMap } from "../features/maps/file/stored-map.ts";
import { decodeText } from "../formats/decode-text.ts";
import { diagnoseFile, type Fault } from "../formats/diagnostic.ts";
import { plainText } from "../formats/plain-text.ts";
import { counted, megabytes, quote } from "../formats/wording.ts";
import { runLoader } from "../load/process/run-loader.ts";
import { type JsonFlag, type SessionFlags, withJsonFlag, withModFlags } from "./flags.ts";
import { diagnosticsAsJson, failWith, printDiagnostics, printJson } from "./output.ts";

const MOST_LISTED = 20;

export function addMapPlace(map: Command): void {
  withJsonFlag(withModFlags(map.command("place")))
    .description("add props to a map, all or none, each with a new seed")
    .argument("<map>", "author:mod/map/<name>, or a bare name")
    .argument("[file]", 'JSON such as { "lamp": { "kind": "lamppost", "position": [0, 0] } }; - is standard input', "-")
    .action(place);
}

async function place(map: string, given: string, flags: SessionFlags & JsonFlag): Promise<void> {
  const { json, ...request } = flags;
  const source = given === "-" ? "(standard input)" : given;
  const bytes = given === "-" ? await readInput() : readFile(given, basename(given), CONTENT_LIMITS.mapBytes);
  const props = "code" in bytes ? bytes : decodeText(source, bytes);
  if (typeof props !== "string") return failWith([diagnoseFile(source, props)], flags);
  const plan = await runLoader("placeProps", { ...request, map, source, props });
  if (!("placed" in plan)) return failWith(plan.diagnostics, flags);
  const { name, file, placed, diagnostics } = plan;
  const written = writeStoredMap(file, plan.text, plan.revision);
  if ("code" in written) return failWith([diagnoseFile(file, written)], flags);
  if (json) return printJson({ map: name, file, placed, diagnostics: diagnosticsAsJson(diagnostics) });
  printDiagnostics(diagnostics);
  const names = placed.slice(0, MOST_LISTED).map(({ name }) => quote(name));
  if (placed.length > MOST_LISTED) names.push(`and ${placed.length - MOST_LISTED} more`);
  console.log(plainText(`Placed ${counted(placed.length, "prop")} in ${file}: ${names.join(", ")}.`));
}

async function readInput(): Promise<Uint8Array | Fault> {
  if (process.stdin.isTTY) console.error("Type or paste the props as JSON, then press Ctrl-D (Ctrl-Z on Windows).");
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size <= CONTENT_LIMITS.mapBytes) continue;
    const message = `the input is over ${megabytes(CONTENT_LIMITS.mapBytes)}, which is the limit for a whole map`;
    return { code: "file-too-large", message, hint: "place fewer props" };
  }
  return Buffer.concat(chunks);
}
