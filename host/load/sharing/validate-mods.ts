import type { Loader } from "../../content/loading/load-step.ts";
import { FREEROAM, MANIFEST } from "../../content/names.ts";
import { accepts } from "../../content/order/load-order.ts";
import { findLoadableMods } from "../../content/order/loadable-mods.ts";
import { isGamemode } from "../../content/order/select-mods.ts";
import { readChoices } from "../../content/read-choices.ts";
import { Workshop } from "../../content/workshop.ts";
import { type Diagnostic, diagnoseFile, isError } from "../../formats/diagnostic.ts";
import { readSdkVersion } from "../../runtime/package-paths.ts";
import { STEPS, TABLES } from "../features.ts";
import { createReadContext, ModReader } from "../workshop/mod-reader.ts";
import { gamemodeFault } from "../workshop/resolve-mods.ts";

interface ValidateRequest {
  readonly workshop: string;
  /** The mods to check in full. Of the others, only manifests are read. */
  readonly mods: readonly string[];
  /** An install or uninstall that is being prepared: its folder, and the mods that it takes away. */
  readonly change?: { readonly folder: string; readonly removed: readonly string[] };
}

export interface Validation {
  readonly diagnostics: readonly Diagnostic[];
  /** Each mod's version before and after the change. Null if it is not installed or has none. */
  readonly versions: ReadonlyMap<string, { readonly before: string | null; readonly after: string | null }>;
}

/** Faults that a host can resolve in server.toml or by fixing another mod. They are only warnings here. */
const WARNING_ONLY: ReadonlySet<string> = new Set(["conflict", "broken-dependency"]);

/** The loader's job for sharing: are these mods valid, and would the change break a mod that is installed? */
export async function validateMods(
  { workshop: root, mods, change }: ValidateRequest,
  { monitor }: Loader,
): Promise<Validation> {
  const before = new Workshop(root, TABLES, monitor);
  const after = change ? new Workshop(root, TABLES, monitor, { change: change.folder }) : before;
  const touched = new Set([...mods, ...(change?.removed ?? [])]);
  const own = after.getAll(mods);
  const context = createReadContext(after, monitor);
  const excess = await new ModReader(context).read(own);
  const ofFeatures = STEPS.flatMap((step) => step.validate?.(own, context) ?? []);

  const manifests = new Set(own.map((mod) => mod.folder.shown(MANIFEST)));
  const known = new Set(diagnoseRelations(before).map(({ message }) => message));
  const isNewClash = ({ code, message }: Diagnostic) =>
    /^(conflict|dependency-cycle)$/.test(code) && !known.has(message);
  const relations = diagnoseRelations(after)
    .filter((diagnostic) => manifests.has(diagnostic.file) || isNewClash(diagnostic))
    .map(
      (diagnostic): Diagnostic =>
        WARNING_ONLY.has(diagnostic.code) ? { ...diagnostic, severity: "warning" } : diagnostic,
    );
  const diagnostics = [
    ...own.flatMap((mod) => mod.diagnostics),
    ...ofFeatures,
    ...(excess ? [diagnoseFile(root, excess)] : []),
    ...relations,
    ...(change ? brokenNeeds(before, after, touched) : []),
  ];
  if (change && !diagnostics.some(isError)) diagnostics.push(...warnOfConfig(root, after, touched));
  const versionIn = (workshop: Workshop, id: string) => workshop.get(id)?.manifest.version ?? null;
  const versions = new Map(
    [...touched].map((id) => [id, { before: versionIn(before, id), after: versionIn(after, id) }]),
  );
  return { diagnostics, versions };
}

/** The faults in needs and conflicts that there would be if all installed mods were enabled. */
function diagnoseRelations(workshop: Workshop): readonly Diagnostic[] {
  const selected = new Map(workshop.ids.map((id) => [id, "installed"]));
  const selection = { selected, required: new Set<string>(), refused: new Map(), diagnostics: [] };
  return findLoadableMods(workshop, selection, readSdkVersion()).diagnostics;
}

/** The needs, of mods enabled or not, that are met now and would be no longer. */
function brokenNeeds(before: Workshop, after: Workshop, touched: ReadonlySet<string>): Diagnostic[] {
  return after.getAll(after.ids.filter((id) => !touched.has(id))).flatMap((mod) =>
    mod.manifest.needs.flatMap(({ id, range, node }) => {
      const [old, next] = [before.get(id), after.get(id)];
      if (!touched.has(id) || !old || !accepts(range, old) || (next && accepts(range, next))) return [];
      const outcome = next ? `become ${next.manifest.version}` : "be gone";
      const hint = next
        ? `install a version of ${mod.id} that accepts it in the same command, or uninstall ${mod.id} first`
        : `uninstall ${mod.id} too; one command can take both`;
      return node.diagnose(
        { code: "still-needed", message: `${mod.id} needs ${id} ${range}, which would ${outcome}`, hint },
        "key",
      );
    }),
  );
}

/** Warns of anything in server.toml that would stop the next session from starting. */
function warnOfConfig(root: string, after: Workshop, touched: ReadonlySet<string>): Diagnostic[] {
  const { modFilter, file } = readChoices(root, {});
  const { mods, gamemode, exclude } = modFilter;
  const warnings = [...(mods ?? []), ...(gamemode ? [gamemode] : [])]
    .filter(({ value }) => touched.has(value) && !after.has(value))
    .map(({ value, node }) => {
      const message = `server.toml still names ${value}, so no session will start`;
      return node.diagnose({ severity: "warning", code: "unknown-mod", message, hint: "take it out" });
    });
  const off = new Set([FREEROAM, ...exclude.map(({ value }) => value)]);
  const gamemodes = after
    .getAll(after.ids.filter((id) => !off.has(id)))
    .filter(isGamemode)
    .map(({ id }) => id);
  const conflict = mods || gamemode || !gamemodes.some((id) => touched.has(id)) ? undefined : gamemodeFault(gamemodes);
  return conflict ? [...warnings, file.diagnose({ ...conflict, severity: "warning" })] : warnings;
}
