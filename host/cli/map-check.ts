import { writeFileSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import type { Readiness } from "../features/maps/readiness/readiness.ts";
import { type Diagnostic, diagnoseFile, isError } from "../formats/diagnostic.ts";
import { plainText } from "../formats/plain-text.ts";
import { counted, quote } from "../formats/wording.ts";
import { runLoader } from "../load/process/run-loader.ts";
import { type JsonFlag, type SessionFlags, withJsonFlag, withModFlags } from "./flags.ts";
import { AT_FAULT, countFaults, diagnosticsAsJson, failWith, printDiagnostics, printJson } from "./output.ts";

/** The image numbers all failures, but a longer list would bury the summary. */
const MOST_LISTED = 50;

export function addMapCheck(map: Command): void {
  withJsonFlag(withModFlags(map.command("check")))
    .description("find a map's faults, and check that a character can walk from each spawn point to every object")
    .argument("[map]", "author:mod/map/<name>, or a bare name (default: the session's map)")
    .option("--image <file.png>", "draw the map from above, with the failures marked", parseImagePath)
    .action(check);
}

async function check(map: string | undefined, flags: SessionFlags & JsonFlag & { image?: string }): Promise<void> {
  const { image: path, json, ...request } = flags;
  const outcome = await runLoader("checkMap", { ...request, map, ready: path ? "drawn" : true });
  if (!("readiness" in outcome)) return failWith(outcome.diagnostics, flags);
  const { name, file, readiness } = outcome;
  const unwritten = path && readiness?.image ? writeImage(path, readiness.image) : [];
  const image = (readiness?.image && unwritten.length === 0 && path) || null;
  const diagnostics = [...outcome.diagnostics, ...unwritten];
  if (diagnostics.some(isError)) process.exitCode = AT_FAULT;
  if (json) {
    const { objects = null, spawns = null, failures = [] } = readiness ?? {};
    const ready = readiness?.failures.length === 0;
    const found = { map: name, file, ready, objects, spawns, failures, image };
    return printJson({ ...found, diagnostics: diagnosticsAsJson(diagnostics) });
  }
  printDiagnostics(diagnostics, process.stdout);
  const lines = [`Checked ${name}: ${countFaults(diagnostics)}.`, verdictOf(readiness)];
  if (image && readiness) lines.push(`Drew ${image}.`, ...legendOf(readiness));
  else if (path) lines.push("No picture was written.");
  console.log(lines.map(plainText).join("\n"));
}

function verdictOf(readiness: Readiness | null): string {
  if (!readiness) return "The ready-to-play check was not run. Mend the errors first.";
  const { objects, spawns, failures } = readiness;
  const [all, starts] = [counted(objects, "object"), counted(spawns, "spawn point")];
  if (failures.length === 0) return `Ready to play: ${all} to walk to, from ${starts}.`;
  const lost = failures.filter(({ code }) => code === "unreachable").length;
  const parts = [`${lost} of ${all} out of reach`, `${failures.length - lost} of ${starts} blocked`];
  return `Not ready to play: ${parts.filter((part) => !part.startsWith("0 ")).join(", and ")}.`;
}

function legendOf({ failures }: Readiness): string[] {
  const lines = failures
    .slice(0, MOST_LISTED)
    .map(
      ({ prop, spawns }, index) =>
        `  red ring ${index + 1}: ${prop === null ? `spawn point ${spawns[0]}` : quote(prop)}`,
    );
  return failures.length > MOST_LISTED ? [...lines, "  --json lists the rest, in the order of their numbers"] : lines;
}

function writeImage(path: string, bytes: Uint8Array): Diagnostic[] {
  try {
    writeFileSync(path, bytes);
    return [];
  } catch (error) {
    const message = `${quote(path)} cannot be written (${(error as NodeJS.ErrnoException).code})`;
    const hint = "check that its folder exists, and its permissions";
    return [diagnoseFile(path, { code: "unwritable-file", message, hint })];
  }
}

/** Requires ".png", so that a mistake such as `--image maps/village.json` overwrites nothing. */
function parseImagePath(typed: string): string {
  if (/\.png$/i.test(typed)) return typed;
  throw new InvalidArgumentError('Give a file name that ends in ".png".');
}
