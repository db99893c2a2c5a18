import type { Command } from "commander";
import type { Explanation } from "../content/loading/explanation.ts";
import type { SourcePlace } from "../content/patches/assignments.ts";
import { plainText } from "../formats/plain-text.ts";
import { runLoader } from "../load/process/run-loader.ts";
import { type JsonFlag, type SessionFlags, withJsonFlag, withSessionFlags } from "./flags.ts";
import { diagnosticsAsJson, failWith, printDiagnostics, printJson } from "./output.ts";

/** A longer value does not widen the column for the other fields. */
const WIDEST_VALUE = 44;

export function addExplainCommand(program: Command): void {
  withJsonFlag(withSessionFlags(program.command("explain")))
    .description("show an archetype, a setting, an event's hooks or spawn data, and which file set each part")
    .argument("<key>", "its name, such as ada:survival/archetype/zombie or meadow:spawn/boar")
    .action(explain);
}

async function explain(key: string, flags: SessionFlags & JsonFlag): Promise<void> {
  const { json, ...request } = flags;
  const outcome = await runLoader("explain", { ...request, key });
  const { diagnostics } = outcome;
  if (!("entries" in outcome)) return failWith(diagnostics, flags);
  if (json) return printJson({ entries: outcome.entries.map(asJson), diagnostics: diagnosticsAsJson(diagnostics) });
  printDiagnostics(diagnostics);
  console.log(outcome.entries.map((entry) => describe(entry).map(plainText).join("\n")).join("\n\n"));
}

function asJson({ title: _, fields, ...entry }: Explanation): object {
  return { ...entry, fields: fields.map(({ shown: _, ...field }) => field) };
}

function describe({ title, fields }: Explanation): string[] {
  const rows = fields.flatMap((field): [name: string, value: string, place: string][] => [
    [field.name, field.shown ?? field.text, field.setBy ? placeOf(field.setBy) : "(default)"],
    ...field.replaces.map((old): [string, string, string] => ["", `  was ${old.text}`, placeOf(old)]),
  ]);
  const nameWidth = Math.max(0, ...fields.map(({ name }) => name.length));
  const valueWidth = rows.reduce(
    (widest, [, { length }]) => (length > WIDEST_VALUE ? widest : Math.max(widest, length)),
    0,
  );
  return [
    title,
    ...rows.map(([name, value, place]) => `  ${name.padEnd(nameWidth)}  ${value.padEnd(valueWidth)}  ${place}`),
  ];
}

function placeOf({ file, line }: SourcePlace): string {
  return `${file}:${line}`;
}
