import type { Command } from "commander";
import { counted } from "../formats/wording.ts";
import { type JsonFlag, type WorkshopFlags, withJsonFlag, withWorkshopFlag } from "./flags.ts";
import { report } from "./report.ts";

const MOST_LISTED = 10;

export function addPackCommand(program: Command): void {
  withJsonFlag(withWorkshopFlag(program.command("pack")))
    .description("check a mod and zip it for others to install")
    .argument("[mod]", "its id, as in author:mod, or its folder", ".")
    .option("-o, --out <path>", "the .zip to write, or a folder for it (default: ./author-mod-version.zip)")
    .action(pack);
}

async function pack(mod: string, flags: WorkshopFlags & JsonFlag & { readonly out?: string }): Promise<void> {
  const { packMod } = await import("../load/sharing/pack-mod.ts");
  await report(packMod(mod, flags), flags, ({ id, version, file, files, bytes, leftOut, packages }) => {
    const more = leftOut.length > MOST_LISTED ? ` and ${leftOut.length - MOST_LISTED} more` : "";
    return [
      `Packed ${id} ${version} into ${file} (${counted(files.length, "file")}, ${Math.ceil(bytes / 1024)} KB).`,
      ...(packages.length > 0 ? [`It has what it uses of these packages: ${packages.join(", ")}.`] : []),
      ...(leftOut.length > 0 ? [`Left out: ${leftOut.slice(0, MOST_LISTED).join(", ")}${more}.`] : []),
    ];
  });
}
