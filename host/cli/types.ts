import type { Command } from "commander";
import { isError } from "../formats/diagnostic.ts";
import { type JsonFlag, type WorkshopFlags, withJsonFlag, withWorkshopFlag } from "./flags.ts";
import { AT_FAULT } from "./output.ts";
import { report } from "./report.ts";

export function addTypesCommand(program: Command): void {
  withJsonFlag(withWorkshopFlag(program.command("types")))
    .description("write the typings and the editor set-up of mods, from their manifests and models")
    .argument("[mod]", "its id or its folder (default: the mod that you are in, else all that have a script)")
    .action((mod: string | undefined, flags: WorkshopFlags & JsonFlag) =>
      report(write(mod, flags), flags, ({ mods }) =>
        mods.length === 0
          ? ['No mod here has a script. "modyard new author:mod" makes one.']
          : mods.map(({ id, file }) => `Wrote the types of ${id} to ${file}.`),
      ),
    );
}

async function write(mod: string | undefined, { workshop }: WorkshopFlags) {
  const { locateMods } = await import("../load/sharing/locate-mod.ts");
  const { writeTypings } = await import("../load/typings/write-typings.ts");
  const { mods, isAll } = locateMods(mod, workshop);
  const outcome = await writeTypings(mods, { onlyScripted: isAll });
  if (outcome.diagnostics.some(isError)) process.exitCode = AT_FAULT;
  return outcome;
}
