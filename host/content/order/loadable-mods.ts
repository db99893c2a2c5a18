import { type Diagnostic, type Fault, isError } from "../../formats/diagnostic.ts";
import { MOST_FAULTS_PER_FILE } from "../../formats/fault-log.ts";
import { didYouMean } from "../../formats/nearest.ts";
import type { Relation } from "../manifest/manifest.ts";
import { isInRange } from "../manifest/versions.ts";
import type { InstalledMod, Workshop } from "../workshop.ts";
import { accepts, compareIds, type ModsById, matching } from "./load-order.ts";
import { dependentsOf, EXCLUDED, installHint, type ModSelection } from "./select-mods.ts";
import { stronglyConnected } from "./strongly-connected.ts";

export interface LoadableMods {
  readonly enabled: ModsById;
  /** The selected mods that cannot load, each with the first reason. */
  readonly leftOut: ReadonlyMap<string, string>;
  /** Faults in the mods' needs, wants and conflicts. Their own faults are not repeated here. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Finds which of the selected mods can load together, once the files of each have been read. */
export function findLoadableMods(workshop: Workshop, selection: ModSelection, sdkVersion: string): LoadableMods {
  const selected: ModsById = new Map(
    workshop
      .getAll(selection.selected.keys())
      .sort(compareIds)
      .map((mod) => [mod.id, mod]),
  );
  const enabled = new Map(selected);
  const leftOut = new Map<string, string>();
  const diagnostics: Diagnostic[] = [];
  const dependents = dependentsOf(selected.values());

  function leaveOut({ id }: InstalledMod, reason: string): void {
    if (enabled.delete(id)) leftOut.set(id, reason);
  }

  function refuse(mod: InstalledMod, diagnostic: Diagnostic): void {
    diagnostics.push(diagnostic);
    leaveOut(mod, diagnostic.message);
  }

  function leaveOutDependents(ids: Iterable<string>): void {
    const gone = new Set(ids);
    for (const id of gone) {
      for (const { mod, need } of dependents.get(id) ?? []) {
        if (!enabled.has(mod.id)) continue;
        const message = `${mod.id} needs ${id}, which cannot load`;
        refuse(mod, need.node.diagnose({ code: "broken-dependency", message, hint: `mend ${id} first` }, "key"));
        gone.add(mod.id);
      }
    }
  }

  for (const mod of selected.values()) {
    const ownError = mod.diagnostics.find(isError);
    if (ownError) leaveOut(mod, ownError.message);
    const { sdk, needs } = mod.manifest;
    if (sdk && !isInRange(sdkVersion, sdk.value)) refuse(mod, sdk.node.diagnose(wrongSdk(mod, sdk.value, sdkVersion)));
    const unmet = needs.filter((need) => matching([need], selected).length === 0);
    for (const need of unmet.slice(0, MOST_FAULTS_PER_FILE)) refuse(mod, diagnoseNeed(mod, need, workshop, selection));
  }

  for (const group of stronglyConnected(selected.values(), (mod) => matching(mod.manifest.needs, selected))) {
    const cycle = diagnoseCycle(group);
    if (!cycle) continue;
    diagnostics.push(cycle);
    for (const mod of group) leaveOut(mod, cycle.message);
  }
  leaveOutDependents(leftOut.keys());

  // A required mod's conflicts count even when it has other faults, because the host must fix them all.
  const counts = ({ id }: InstalledMod) => enabled.has(id) || selection.required.has(id);
  for (const mod of selected.values()) {
    for (const conflict of mod.manifest.conflicts) {
      const [other] = matching([conflict], selected);
      if (!other || other === mod || !counts(mod) || !counts(other)) continue;
      const loser = selection.required.has(mod.id) && !selection.required.has(other.id) ? other : mod;
      const message = `${mod.id} conflicts with ${other.id} ${other.manifest.version}`;
      const hint = "enable only one of them: add the other to exclude in server.toml, or take it out of mods";
      refuse(loser, conflict.node.diagnose({ code: "conflict", message, hint }, "key"));
      leaveOutDependents([loser.id]);
    }
  }

  for (const mod of enabled.values()) {
    for (const want of mod.manifest.wants) {
      const other = enabled.get(want.id);
      if (!other || accepts(want.range, other)) continue;
      diagnostics.push(want.node.diagnose({ ...wrongVersion(mod, "wants", want, other), severity: "warning" }));
    }
  }
  return { enabled, leftOut, diagnostics };
}

function diagnoseNeed(mod: InstalledMod, need: Relation, workshop: Workshop, { refused }: ModSelection): Diagnostic {
  const { id, range, node } = need;
  const other = workshop.get(id);
  if (!other) {
    const others = workshop.ids.filter((installed) => installed !== mod.id);
    const message = `${mod.id} needs ${id} ${range}, which is not installed`;
    return node.diagnose({ code: "missing-dependency", message, hint: didYouMean(id, others, installHint(id)) }, "key");
  }
  const reason = refused.get(id);
  if (reason === undefined) return node.diagnose(wrongVersion(mod, "needs", need, other));
  const message = `${mod.id} needs ${id}, which is not enabled: ${reason}`;
  const hint = `${reason === EXCLUDED ? `take ${id} out of exclude` : "choose that gamemode"}, or do without ${mod.id}`;
  return node.diagnose({ code: "disabled-dependency", message, hint }, "key");
}

function wrongVersion(mod: InstalledMod, verb: string, { id, range }: Relation, other: InstalledMod): Fault {
  const message = `${mod.id} ${verb} ${id} ${range}, but ${other.manifest.version} is installed`;
  return { code: "wrong-version", message, hint: `install a version of ${id} in that range, or widen the range` };
}

function wrongSdk({ id }: InstalledMod, range: string, version: string): Fault {
  const message = `${id} is written for the SDK ${range}, but this is ${version}`;
  return {
    code: "wrong-sdk",
    message,
    hint: "use a release of Modyard in that range, or a version of the mod for this one",
  };
}

/** Reports the shortest cycle from the group's first mod back to itself, if there is one. */
function diagnoseCycle(group: InstalledMod[]): Diagnostic | undefined {
  const [first] = group.sort(compareIds);
  if (!first) return undefined;
  const members = new Map(group.map((mod) => [mod.id, mod]));
  const reachedFrom = new Map<InstalledMod, InstalledMod>();
  const queue = [first];
  for (const mod of queue) {
    for (const next of matching(mod.manifest.needs, members)) {
      if (reachedFrom.has(next)) continue;
      reachedFrom.set(next, mod);
      queue.push(next);
    }
  }
  if (!reachedFrom.has(first)) return undefined;
  const backwards = [first.id];
  for (let mod = reachedFrom.get(first); mod && mod !== first; mod = reachedFrom.get(mod)) backwards.push(mod.id);
  const path = [first.id, ...backwards.reverse()];
  const message = `these mods need each other in a circle: ${path.join(" -> ")}`;
  const hint = "move one of these needs to [wants], or move what they share into a mod of its own";
  const need = first.manifest.needs.find(({ id }) => id === path[1]);
  return need?.node.diagnose({ code: "dependency-cycle", message, hint }, "key");
}

/**
 * Turns `unneeded-mod` warnings into errors, for the commands that check a mod. A mod that names something of a mod
 * that it does not need fails where it is installed alone. A session can still start, so the loader only warns.
 */
export function promoteDependencyWarnings(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.map((each) => (each.code === "unneeded-mod" ? { ...each, severity: "error" } : each));
}
