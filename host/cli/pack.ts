import type { Command } from "commander";
import { counted } from "../formats/wording.ts";
import type { PackedFiles } from "../load/sharing/pack-mod.ts";
import { type JsonFlag, type WorkshopFlags, withJsonFlag, withWorkshopFlag } from "./flags.ts";
import { report } from "./report.ts";

type PackFlags = WorkshopFlags & JsonFlag & { readonly out?: string; readonly withNeeds?: true };

const MOST_LISTED = 10;

export function addPackCommand(program: Command): void {
  withJsonFlag(withWorkshopFlag(program.command("pack")))
    .description("check a mod and zip it for others to install")
    .argument("[mod]", "its id, as in author:mod, or its folder", ".")
    .option("-o, --out <path>", "the .zip to write, or a folder for it (default: ./author-mod-version.zip)")
    .option("--with-needs", "put in all the mods that it needs too")
    .action(pack);
}

async function pack(mod: string, flags: PackFlags): Promise<void> {
  const { packMod } = await import("../load/sharing/pack-mod.ts");
  await report(packMod(mod, flags), flags, (packed) => {
    const { id, version, file, bytes, needs = [] } = packed;
    const files = [packed, ...needs].flatMap(({ files }) => files);
    const others = needs.map(({ id, version }) => `${id} ${version}`);
    return [
      `Packed ${id} ${version} into ${file} (${describeSize({ files, bytes })}).`,
      ...(others.length > 0 ? [`It also has the mods that it needs: ${others.join(", ")}.`] : []),
      ...describeContents(packed),
    ];
  });
}

export function describeSize({ files, bytes }: { readonly files: readonly string[]; readonly bytes: number }): string {
  return `${counted(files.length, "file")}, ${Math.ceil(bytes / 1024)} KB`;
}

export function describeContents({ leftOut, packages }: PackedFiles): string[] {
  const more = leftOut.length > MOST_LISTED ? ` and ${leftOut.length - MOST_LISTED} more` : "";
  return [
    ...(packages.length > 0 ? [`It has what it uses of these packages: ${packages.join(", ")}.`] : []),
    ...(leftOut.length > 0 ? [`Left out: ${leftOut.slice(0, MOST_LISTED).join(", ")}${more}.`] : []),
  ];
}
