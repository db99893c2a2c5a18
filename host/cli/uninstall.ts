import type { Command } from "commander";
import { type JsonFlag, type WorkshopFlags, withJsonFlag } from "./flags.ts";
import { parseModId } from "./install.ts";
import { report } from "./report.ts";

export function addUninstallCommand(program: Command): void {
  withJsonFlag(program.command("uninstall"))
    .description("take mods out of the workshop, unless another needs them")
    .argument("<mod...>", "their ids, as in author:mod", (typed, earlier: string[] = []) => [
      ...earlier,
      parseModId(typed),
    ])
    .option("--workshop <dir>", "the folder of mods (default: ./workshop)")
    .action(uninstall);
}

async function uninstall(ids: string[], flags: WorkshopFlags & JsonFlag): Promise<void> {
  const { uninstallMods } = await import("../load/sharing/install-mods.ts");
  await report(uninstallMods(ids, flags), flags, ({ workshop, mods }) =>
    mods.map(({ id, previous }) => `Uninstalled ${id}${previous ? ` ${previous}` : ""} from ${workshop}.`),
  );
}
