import { join } from "node:path";
import { findMods } from "../../content/find-mods.ts";
import { isInRange } from "../../content/manifest/versions.ts";
import { FREEROAM, GREYBOX } from "../../content/names.ts";
import { bundledWorkshop } from "../../runtime/package-paths.ts";
import { describeWorkshop } from "../registry/workshop-state.ts";
import { contentError } from "./errors.ts";
import type { ModPlace } from "./locate-mod.ts";

/** All that a mod needs, at any depth, without the built-in mods. Rejects with a `ContentError` if a need is not met. */
export async function locateNeeds({ id: first, root }: ModPlace): Promise<ModPlace[]> {
  const mods = await describeWorkshop(root);
  const ids = new Set([first]);
  for (const id of ids) {
    for (const [need, range] of Object.entries(mods.get(id)?.needs ?? {})) {
      const version = mods.get(need)?.version;
      const [wish, hint] = [
        `${id} needs ${need} ${range}`,
        "put a version in that range in the workshop, and pack again",
      ];
      if (version === undefined)
        throw contentError(root, { code: "missing-dependency", message: `${wish}, which is not installed`, hint });
      if (version !== null && !isInRange(version, range))
        throw contentError(root, { code: "wrong-version", message: `${wish}, but ${version} is installed`, hint });
      ids.add(need);
    }
  }
  return [...findMods(root).folders]
    .filter(([id, folder]) => id !== first && ids.has(id) && !isBuiltIn(id, folder))
    .map(([id, folder]) => ({ id, root, folder }));
}

function isBuiltIn(id: string, folder: string): boolean {
  return (id === FREEROAM || id === GREYBOX) && folder === join(bundledWorkshop, ...id.split(":"));
}
