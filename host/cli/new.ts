import { type Command, InvalidArgumentError } from "commander";
import { isModId, NAME_RULE, suggestName } from "../content/names.ts";
import { forShell } from "../runtime/for-shell.ts";
import { type JsonFlag, type WorkshopFlags, withJsonFlag } from "./flags.ts";
import { report } from "./report.ts";

export function addNewCommand(program: Command): void {
  withJsonFlag(
    program.command("new").option("--workshop <dir>", "the folder of mods, made if need be (default: ./workshop)"),
  )
    .description("make a small working mod, with a test and the editor's set-up")
    .argument("<id>", "your name and the mod's, as in ada:gems", parseId)
    .action(create);
}

async function create(id: string, flags: WorkshopFlags & JsonFlag): Promise<void> {
  const { createMod } = await import("../load/sharing/create-mod.ts");
  await report(createMod(id, flags.workshop), flags, ({ folder, workshop }) => {
    const where = workshop === "workshop" ? "" : ` --workshop ${forShell(workshop)}`;
    return [
      `Made ${id} in ${folder}. Next:`,
      "",
      `  ${commandAsTyped()} dev${where}`,
      `    Open the address that it prints, and play. Edit ${folder}/server.ts, and the page follows.`,
      `  ${commandAsTyped()} test ${id}${where}`,
      "    Runs its test.",
    ];
  });
}

function parseId(typed: string): string {
  if (isModId(typed)) return typed;
  const names = typed.split(/[:/\\]/).map(suggestName);
  const example = names.length === 1 ? `me:${names[0]}` : names.slice(-2).join(":");
  throw new InvalidArgumentError(`Give author:mod, each ${NAME_RULE}, such as ${example}.`);
}

function commandAsTyped(): string {
  if (process.env.npm_command === "exec") return "npx modyard";
  return process.env.npm_lifecycle_event === "modyard" ? "npm run -s modyard --" : "modyard";
}
