import { posix } from "node:path";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import { compareText, NODE_MODULES } from "../../content/names.ts";
import { type Package, type Packages, placesToLook } from "./packages.ts";

/**
 * Where each imported package goes in a copy of the mod that has no links, by its folder within the mod. Packages that
 * npm installed stay where they are. Linked ones are laid out as npm would: at the top, unless another version is there.
 */
export function layOutPackages(packages: Packages): Map<string, Package> {
  const layout = new Map<string, Package>();
  const importers: [folder: string, importer: Package | Packages][] = [[".", packages]];
  for (const [folder, { imported }] of importers) {
    for (const [name, each] of [...imported].sort(([a], [b]) => compareText(a, b))) {
      const seen = placesToLook(name, folder).find((place) => layout.has(place));
      const free = posix.join(seen === undefined ? "." : folder, NODE_MODULES, name);
      const place = !packages.hasLinks ? each.path : seen !== undefined && layout.get(seen) === each ? seen : free;
      // Versions that import each other in a circle could nest without end.
      const isTooMuch =
        place.split("/").length > CONTENT_LIMITS.foldersDeep || layout.size >= CONTENT_LIMITS.filesPerMod;
      if (layout.has(place) || isTooMuch) continue;
      layout.set(place, each);
      importers.push([place, each]);
    }
  }
  return layout;
}
