import type { Command } from "commander";
import { oneLine } from "../formats/plain-text.ts";
import { type RegistryFlags, withRegistryFlags } from "./flags.ts";
import { alignColumns } from "./output.ts";
import { report } from "./report.ts";

const LONGEST_CELL = 140;

export function addSearchCommand(program: Command): void {
  withRegistryFlags(program.command("search"))
    .description("find mods on an npm registry")
    .argument("<words...>", "what to look for")
    .action(search);
}

async function search(words: string[], flags: RegistryFlags): Promise<void> {
  const { searchMods } = await import("../load/registry/search-mods.ts");
  await report(searchMods(words, flags), flags, ({ mods }) => {
    const rows = mods.map(({ id, version, description }) => [id, version, description].map(cellOf));
    return rows.length > 0 ? alignColumns(rows) : ["No mod was found."];
  });
}

function cellOf(text: string): string {
  return oneLine(text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)}…` : text);
}
