import type { Command } from "commander";
import { type JsonFlag, parseModId, parseModIds, type WorkshopFlags, withJsonFlag } from "./flags.ts";
import { describeAsks, readAsks } from "./grant.ts";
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

async function install(archives: string[], flags: InstallFlags, command: Command): Promise<void> {
  if (flags.as !== undefined && archives.length > 1) command.error("error: --as names the mod of one archive");
  const { installMods } = await import("../load/sharing/install-mods.ts");
  const installing = installMods(archives, flags).then(async (change) => ({
    ...change,
    asks: await readAsks(
      { workshop: flags.workshop ?? "workshop" },
      change.mods.map(({ id }) => id),
    ),
  }));
  await report(installing, flags, ({ workshop, mods, asks }) => [
    ...mods.map(
      ({ id, version, previous }) =>
        `Installed ${id} ${version} in ${workshop}${previous ? `, in place of ${previous}` : ""}.`,
    ),
    ...describeAsks(asks),
  ]);
}

export function addUninstallCommand(program: Command): void {
  withJsonFlag(program.command("uninstall"))
    .description("take mods out of the workshop, unless another needs them")
    .argument("<mod...>", "their ids, as in author:mod", parseModIds)
    .option("--workshop <dir>", "the folder of mods (default: ./workshop)")
    .action(uninstall);
}

async function uninstall(ids: string[], flags: WorkshopFlags & JsonFlag): Promise<void> {
  const { uninstallMods } = await import("../load/sharing/install-mods.ts");
  await report(uninstallMods(ids, flags), flags, ({ workshop, mods }) =>
    mods.map(({ id, previous }) => `Uninstalled ${id}${previous ? ` ${previous}` : ""} from ${workshop}.`),
  );
}
