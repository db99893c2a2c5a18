import { type Command, InvalidArgumentError } from "commander";
import { isModId, NAME_RULE } from "../content/names.ts";
import { type JsonFlag, type WorkshopFlags, withJsonFlag } from "./flags.ts";
import { report } from "./report.ts";

type InstallFlags = WorkshopFlags & JsonFlag & { readonly as?: string };

export function addInstallCommand(program: Command): void {
  withJsonFlag(program.command("install"))
    .description("check zipped mods and put them in the workshop, all or none")
    .argument("<zip...>", 'archives from "modyard pack", or made by hand')
    .option("--workshop <dir>", "the folder of mods, made if need be (default: ./workshop)")
    .option("--as <id>", "the mod's id, where the archive does not tell it", parseModId)
    .action(install);
}

function parseModId(typed: string): string {
  const id = typed.replace(/[/\\]/, ":");
  if (isModId(id)) return id;
  throw new InvalidArgumentError(`A mod's id is author:mod, each ${NAME_RULE}.`);
}

async function install(archives: string[], flags: InstallFlags, command: Command): Promise<void> {
  if (flags.as !== undefined && archives.length > 1) command.error("error: --as names the mod of one archive");
  const { installMods } = await import("../load/sharing/install-mods.ts");
  await report(installMods(archives, flags), flags, ({ workshop, mods }) =>
    mods.map(
      ({ id, version, previous }) =>
        `Installed ${id} ${version} in ${workshop}${previous ? `, in place of ${previous}` : ""}.`,
    ),
  );
}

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
