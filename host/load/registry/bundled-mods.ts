import { findMods } from "../../content/find-mods.ts";
import { bundledWorkshop } from "../../runtime/package-paths.ts";
import { readSharedFiles } from "../sharing/read-shared-files.ts";
import type { DescribedMod } from "./describe-mods.ts";
import type { Published } from "./packument.ts";
import { describeWorkshop } from "./workshop-state.ts";
import { hashOf, writePackage } from "./write-package.ts";

/** The mods that come with Modyard, as packages. No registry is asked for their ids, whose scopes a stranger may own. */
export class BundledMods {
  readonly #folders = findMods(bundledWorkshop).folders;
  #described: Promise<Map<string, DescribedMod>> | undefined;

  has(id: string): boolean {
    return this.#folders.has(id);
  }

  /** Rejects with a `ContentError`. */
  async packageOf(id: string): Promise<{ bytes: Uint8Array; source: Published }> {
    this.#described ??= describeWorkshop(bundledWorkshop);
    const [mod, folder] = [(await this.#described).get(id), this.#folders.get(id)];
    if (!mod?.version || !folder) throw new Error(`${id} is not a bundled mod with a version.`);
    const { version } = mod;
    // Only a checkout has the tests, and it must give the same hash as an installed Modyard.
    const files = [...readSharedFiles(id, folder).files].filter(([path]) => !path.endsWith(".test.ts"));
    const bytes = writePackage({ ...mod, version }, new Map(files));
    const integrity = hashOf(bytes, "sha512");
    return { bytes, source: { ...mod, version, integrity, tarball: "", deprecated: undefined } };
  }
}
