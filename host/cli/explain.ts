import type { Command } from "commander";
import type { DataPlace, ExplainedField, Explanation } from "../features/spawners/load/explain-entries.ts";
import { KINDS } from "../features/spawners/load/kinds.ts";
import { plainText } from "../formats/plain-text.ts";
import { counted } from "../formats/wording.ts";
import { runLoader } from "../load/process/run-loader.ts";
import { type JsonFlag, type SessionFlags, withJsonFlag, withSessionFlags } from "./flags.ts";
import { diagnosticsAsJson, failWith, printDiagnostics, printJson } from "./output.ts";

/** A longer value does not widen the column for the other fields. */
const WIDEST_VALUE = 44;

export function addExplainCommand(program: Command): void {
  withJsonFlag(withSessionFlags(program.command("explain")))
    .description("show a spawner, a spawn rule or a category as a session gets it, and which file set each field")
    .argument("<key>", "its id, such as meadow:spawn/boar")
    .action(explain);
}

async function explain(key: string, flags: SessionFlags & JsonFlag): Promise<void> {
  const { json, ...request } = flags;
  const outcome = await runLoader("explain", { ...request, key });
  const { diagnostics } = outcome;
  if (!("entries" in outcome)) return failWith(diagnostics, flags);
  if (json) return printJson({ entries: outcome.entries, diagnostics: diagnosticsAsJson(diagnostics) });
  printDiagnostics(diagnostics);
  console.log(outcome.entries.map((entry) => describe(entry).map(plainText).join("\n")).join("\n\n"));
}

function describe({ kind, id, declaredBy, fields }: Explanation): string[] {
  const rows = fields.flatMap((field): [name: string, value: string, place: string][] => [
    [field.name, shown(field), field.setBy ? placeOf(field.setBy) : "(default)"],
    ...field.replaces.map((old): [string, string, string] => ["", `  was ${old.text}`, placeOf(old)]),
  ]);
  const nameWidth = Math.max(0, ...fields.map(({ name }) => name.length));
  const valueWidth = rows.reduce(
    (widest, [, { length }]) => (length > WIDEST_VALUE ? widest : Math.max(widest, length)),
    0,
  );
  return [
    `${KINDS[kind].noun} ${id}, declared by ${declaredBy.mod} at ${placeOf(declaredBy)}`,
    ...rows.map(([name, value, place]) => `  ${name.padEnd(nameWidth)}  ${value.padEnd(valueWidth)}  ${place}`),
  ];
}

function shown({ name, text, value }: ExplainedField): string {
  if (typeof value !== "number") return text;
  if (name === "leash" && text === "None") return `${Number(value.toFixed(1))} (half the diagonal)`;
  if (name !== "cadence" && name !== "respawn.delay") return text;
  return text.startsWith('"') ? `${text} (${counted(value, "tick")})` : counted(value, "tick");
}

function placeOf({ file, line }: DataPlace): string {
  return `${file}:${line}`;
}
