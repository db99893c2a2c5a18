import { existsSync } from "node:fs";
import type { Command } from "commander";
import { isModId } from "../content/names.ts";
import { counted } from "../formats/wording.ts";
import type { ProgressOptions } from "../load/registry/stage-packages.ts";
import type { ChangeReport } from "../load/sharing/change-workshop.ts";
import {
  type JsonFlag,
  parseModId,
  parseModIds,
  type RegistryFlags,
  type WorkshopFlags,
  withJsonFlag,
  withRegistryFlags,
} from "./flags.ts";
import { type AsksByMod, describeAsks, readAsks } from "./grant.ts";
import { ProgressBar } from "./progress-bar.ts";
import { report } from "./report.ts";

type InstallFlags = RegistryFlags & { readonly as?: string };
type Installed = ChangeReport & { readonly asks: AsksByMod };

export function addInstallCommand(program: Command): void {
  withRegistryFlags(program.command("install"))
    .description(
      "check zipped mods and put them in the workshop, all or none; with no zip, install what modyard.lock names",
    )
    .argument("[zip...]", 'archives from "modyard pack", or made by hand')
    .option("--workshop <dir>", "the folder of mods, made if need be (default: ./workshop)")
    .option("--as <id>", "the mod's id, where the archive does not tell it", parseModId)
    .action(install);
}

async function install(archives: string[], flags: InstallFlags, command: Command): Promise<void> {
  if (flags.as !== undefined && archives.length !== 1) command.error("error: --as names the mod of one archive");
  const id = archives.find((typed) => isModId(typed.split("@")[0] ?? "") && !existsSync(typed));
  if (id) command.error(`error: install takes zips; to get a mod from a registry, run "modyard add ${id}"`);
  const installing = withProgress(flags, async (onProgress) =>
    archives.length > 0
      ? (await import("../load/sharing/install-mods.ts")).installMods(archives, flags)
      : (await import("../load/registry/install-locked.ts")).installLocked({ ...flags, onProgress }),
  );
  await report(withAsks(installing, flags), flags, (change) => describeInstall(change, "There is nothing to install."));
}

/** Shows a bar while `work` fetches packages. */
export function withProgress<Result>(
  { json }: JsonFlag,
  work: (onProgress: NonNullable<ProgressOptions["onProgress"]>) => Promise<Result>,
): Promise<Result> {
  const bar = new ProgressBar((total) => counted(total, "mod"));
  return work((progress) => json || bar.show(progress)).finally(() => bar.end());
}

/** Adds what the installed mods, and any `named` ones, ask for and are not granted. */
export async function withAsks(
  installing: Promise<ChangeReport>,
  { workshop = "workshop" }: WorkshopFlags,
  named: Iterable<string> = [],
): Promise<Installed> {
  const change = await installing;
  const ids = new Set([...change.mods.flatMap(({ id, version }) => (version === null ? [] : id)), ...named]);
  return { ...change, asks: ids.size > 0 ? await readAsks({ workshop }, [...ids]) : {} };
}

export function describeInstall({ workshop, mods, asks }: Installed, ifUnchanged: string): string[] {
  const lines = mods.map(({ id, version, previous }) =>
    version === null
      ? describeRemoval(workshop, id, previous)
      : `Installed ${id} ${version} in ${workshop}${previous ? `, in place of ${previous}` : ""}.`,
  );
  return [...(lines.length > 0 ? lines : [ifUnchanged]), ...describeAsks(asks)];
}

function describeRemoval(workshop: string, id: string, version: string | null, why = ""): string {
  return `Uninstalled ${id}${version ? ` ${version}` : ""} from ${workshop}${why}.`;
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
    mods.map(({ id, previous }) =>
      describeRemoval(workshop, id, previous, ids.includes(id) ? "" : ", since no mod needs it now"),
    ),
  );
}
