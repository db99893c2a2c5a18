import type { Loader } from "../../content/loading/load-step.ts";
import type { Manifest, Relation } from "../../content/manifest/manifest.ts";
import { compareText } from "../../content/names.ts";
import { asksOf } from "../features.ts";
import { type ModFacts, PACKAGE_FORMAT } from "./package-metadata.ts";

export interface DescribedMod extends ModFacts {
  readonly description: string;
}

/** The loader's job that reads the manifest of every installed mod, for what a package's metadata would say of it. */
export function describeMods({ workshop }: { readonly workshop: string }, loader: Loader): { mods: DescribedMod[] } {
  const installed = loader.openWorkshop(workshop);
  return { mods: installed.getAll(installed.ids).map(({ id, manifest }) => describeMod(id, manifest)) };
}

export function describeMod(id: string, manifest: Manifest): DescribedMod {
  const { version, description, needs, wants, conflicts, sdk } = manifest;
  return {
    ...{ format: PACKAGE_FORMAT, id, version, description },
    ...{ needs: rangesOf(needs), wants: rangesOf(wants), conflicts: rangesOf(conflicts) },
    ...{ sdk: sdk?.value ?? "*", asks: asksOf(id, manifest) },
  };
}

function rangesOf(relations: readonly Relation[]): Record<string, string> {
  return Object.fromEntries(relations.toSorted((a, b) => compareText(a.id, b.id)).map(({ id, range }) => [id, range]));
}
