import type { Command } from "commander";
import { type Ask, describeAsk } from "../features/grants/ask.ts";
import { plainText } from "../formats/plain-text.ts";
import type { Updates } from "../load/sharing/with-updates.ts";
import { readEntries } from "../server/recording/recording-file.ts";
import type { Rehearsal } from "../server/recording/rehearse.ts";
import { parseModIds, type RegistryFlags, withRegistryFlags } from "./flags.ts";
import { describeInstall, withProgress } from "./install.ts";
import { AT_FAULT, alignColumns, diagnosticsAsJson, printDiagnostics, printJson } from "./output.ts";
import { printRehearsal } from "./print-replay.ts";
import type { PassingBar } from "./progress-bar.ts";
import { REHEARSAL_LABELS, reportReplays } from "./replay-flags.ts";
import { report } from "./report.ts";

type UpdateFlags = RegistryFlags & { readonly rehearse?: string };

export function addOutdatedCommand(program: Command): void {
  withRegistryFlags(program.command("outdated"))
    .description("list the added mods that have newer versions")
    .option("--workshop <dir>", "the folder of mods (default: ./workshop)")
    .action(outdated);
}

async function outdated(flags: RegistryFlags): Promise<void> {
  const { listOutdated } = await import("../load/registry/list-outdated.ts");
  await report(listOutdated(flags), flags, ({ mods }) => {
    if (mods.length === 0) return ["No added mod has a newer version."];
    const rows = mods.map(({ id, current, wanted, latest }) =>
      [id, current, wanted, latest].map((cell) => cell ?? "none"),
    );
    return [
      ...alignColumns([["Mod", "Current", "Wanted", "Latest"], ...rows]),
      ...mods.flatMap(({ id, wanted, newAsks }) => describeNewAsks(id, wanted, newAsks)),
      '"modyard update" takes the wanted versions. To go past a range, run "modyard add author:mod@latest".',
    ];
  });
}

export function addUpdateCommand(program: Command): void {
  withRegistryFlags(program.command("update"))
    .description("move added mods to their newest versions within the ranges, all or none")
    .argument("[mod...]", "their ids, as in author:mod (default: all)", parseModIds)
    .option("--workshop <dir>", "the folder of mods (default: ./workshop)")
    .option("--rehearse <recording>", "first replay this with the new versions, and stop at a new error or overrun")
    .action((ids: string[] | undefined, flags: UpdateFlags) =>
      reportReplays(
        flags,
        (bar) => update(ids ?? [], flags, bar),
        (outcome) => {
          if (outcome.rehearsal?.passed === false) process.exitCode = AT_FAULT;
          if (flags.json) printJson({ ...outcome, diagnostics: diagnosticsAsJson(outcome.diagnostics) });
          else printUpdate(outcome);
        },
      ),
    );
}

async function update(ids: readonly string[], flags: UpdateFlags, bar: PassingBar) {
  const { updateMods } = await import("../load/registry/add-mods.ts");
  const { rehearse: file, workshop = "workshop" } = flags;
  let rehearsal = null as Rehearsal | null;
  const rehearser =
    file === undefined
      ? undefined
      : {
          recorded: await modsInRecording(file),
          async passes(updates: Updates): Promise<boolean> {
            const { rehearse } = await import("../server/recording/rehearse.ts");
            const onProgress = (run: "before" | "after", share: number) => bar.show(REHEARSAL_LABELS[run], share);
            rehearsal = await rehearse(file, { workshop, updates, onProgress });
            return rehearsal.passed;
          },
        };
  const change = await withProgress(flags, (onProgress) => updateMods(ids, { ...flags, rehearser, onProgress }));
  return { ...change, rehearsal };
}

async function modsInRecording(file: string): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const entry of readEntries(file, () => {}))
    if (entry.kind === "start") for (const { id } of entry.start.mods) ids.add(id);
  return ids;
}

function printUpdate(outcome: Awaited<ReturnType<typeof update>>): void {
  const { mods, newAsks, rehearsal, diagnostics } = outcome;
  const hasFailed = rehearsal?.passed === false;
  printDiagnostics(diagnostics);
  if (rehearsal) printRehearsal(rehearsal, true);
  const lines = describeInstall(
    { ...outcome, asks: {} },
    hasFailed ? "Nothing was updated." : "There is nothing to update.",
  );
  for (const { id, version } of mods.filter(({ id }) => id in newAsks))
    lines.push(...describeNewAsks(id, version, newAsks[id] ?? []), `  If you trust it, run: modyard grant ${id}`);
  console.log(lines.map(plainText).join("\n"));
}

function describeNewAsks(id: string, version: string | null, asks: readonly Ask[]): string[] {
  return asks.map((ask) => `New ask: ${id} ${version} asks for ${describeAsk(ask)}`);
}
