import { isName, MAPS_FOLDER, NAME_RULE, suggestName } from "../../../content/names.ts";
import type { InstalledMod } from "../../../content/workshop.ts";
import { diagnoseFile, noEffect } from "../../../formats/diagnostic.ts";
import { quote } from "../../../formats/wording.ts";

/** The bare names of a mod's maps, sorted. It opens no file. */
export function findMaps({ folder }: InstalledMod): string[] {
  return folder.namesIn(MAPS_FOLDER).flatMap((file) => nameOf(file) ?? []);
}

/** Warns of files in the maps folder that will not be read, so that no map is ignored without notice. */
export function warnOfMisnamedMaps({ folder, diagnostics }: InstalledMod): void {
  const found = folder.find(MAPS_FOLDER);
  if ("code" in found && found.code !== "missing-file") {
    diagnostics.push(diagnoseFile(folder.shown(MAPS_FOLDER), { ...found, severity: "warning" }));
  }
  for (const file of folder.namesIn(MAPS_FOLDER)) {
    if (!/\.json$/i.test(file) || file.startsWith(".") || nameOf(file)) continue;
    diagnostics.push(
      diagnoseFile(
        folder.shown(`${MAPS_FOLDER}/${file}`),
        noEffect(
          `${quote(file)} is not read: a map's file has ${NAME_RULE}, and ends in ".json"`,
          `rename it to ${quote(`${suggestName(file.slice(0, -5))}.json`)}`,
        ),
      ),
    );
  }
}

function nameOf(file: string): string | undefined {
  return file.endsWith(".json") && isName(file.slice(0, -5)) ? file.slice(0, -5) : undefined;
}
