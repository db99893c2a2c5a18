import type { ReadContext } from "../../../content/loading/load-step.ts";
import { folderName } from "../../../content/names.ts";
import { inLoadOrder, type ModsById } from "../../../content/order/load-order.ts";
import type { LoadableMods } from "../../../content/order/loadable-mods.ts";
import { dependentsOf } from "../../../content/order/select-mods.ts";
import { patchesState } from "../../../content/patches/patches-step.ts";
import type { InstalledMod } from "../../../content/workshop.ts";
import { isError } from "../../../formats/diagnostic.ts";
import { groupBy } from "../../../formats/multimap.ts";
import { type LinkedData, linkData } from "./link-data.ts";
import { brokenUse } from "./linker.ts";
import type { ModData } from "./read-mod-data.ts";
import { isCalled, type LinkContext } from "./scope.ts";

/** What the spawners step finds in one load. */
interface SpawnersState {
  /** By mod id, for the mods that have any. */
  readonly data: Map<string, ModData>;
  bytes: number;
  entries: number;
  /** The ids of the mods that linking has left out. */
  readonly failed: Set<string>;
  /** The enabled mods' linked data. Its logs hold only warnings, which are not among the mods' own diagnostics. */
  linked?: LinkedData;
}

export const spawnersState = (): SpawnersState => ({ data: new Map(), bytes: 0, entries: 0, failed: new Set() });

/** Links the enabled mods' spawn data. Returns false if some have errors, which it adds to their diagnostics. */
export function linkSpawnData({ enabled, leftOut }: LoadableMods, context: ReadContext): boolean {
  const state = context.state.get(spawnersState);
  const data = context.isPartial ? new Map() : state.data;
  const mods = data.size > 0 ? inLoadOrder(enabled) : enabled;
  const installed = context.workshop.ids;
  const absentArchetypes = context.state.get(patchesState).linked.absent;
  state.linked = linkData(data, {
    mods,
    installed,
    absentArchetypes,
    leftOut: new Set(leftOut.keys()),
    isKnown: () => true,
  });
  const failed = spreadFailures(state.linked, mods);
  for (const id of failed) {
    mods.get(id)?.diagnostics.push(...(state.linked.logs.get(id)?.diagnostics ?? []));
    state.failed.add(id);
  }
  return failed.length === 0;
}

/**
 * Checks the spawn data of `subjects`, which may never be loaded, and adds the faults to their diagnostics. `read` has
 * the mods whose files were read. A fault that may only result from another is not reported. With `ignoreUnreadMods`,
 * names from mods that were not read are not reported.
 */
export function checkUnloadedSpawnData(
  { workshop, state, isPartial }: ReadContext,
  read: readonly InstalledMod[],
  subjects: readonly InstalledMod[],
  { ignoreUnreadMods = false } = {},
): void {
  const { data } = state.get(spawnersState);
  if (isPartial || !subjects.some(({ id }) => data.has(id))) return;
  const mods = inLoadOrder(new Map(read.map((mod) => [mod.id, mod])));
  const byName = groupBy(read, ({ id }) => folderName(id));
  const faultyIn = (ending: RegExp) =>
    new Set(read.filter(({ diagnostics }) => diagnostics.some((each) => isError(each) && ending.test(each.file))));
  const [lacksDeclarations, lacksEntries] = [faultyIn(/\.toml$/), faultyIn(/\.ron$/i)];
  const isKnown: LinkContext["isKnown"] = (name, kind, { manifest: { needs, wants } }) => {
    const meant = (byName.get(folderName(name)) ?? []).filter(({ id }) => isCalled(id, name));
    const inPart = kind === "archetype" || kind === "block" ? lacksDeclarations : lacksEntries;
    const isUnread = [...needs, ...wants].some(({ id }) => isCalled(id, name) && !mods.has(id));
    return !isUnread && !meant.some((mod) => inPart.has(mod)) && (!ignoreUnreadMods || meant.length > 0);
  };
  const { logs } = linkData(data, { mods, installed: workshop.ids, leftOut: new Set(), isKnown });
  for (const mod of subjects) mod.diagnostics.push(...(logs.get(mod.id)?.diagnostics ?? []));
}

/** The ids of the mods with errors. Users of a failed mod fail at once, so a long chain needs only one round. */
function spreadFailures({ logs, uses }: LinkedData, mods: ModsById): string[] {
  const withErrors = () => [...logs].filter(([, log]) => log.hasErrors).map(([id]) => id);
  const gone = new Set(withErrors());
  if (gone.size === 0) return [];
  const [dependents, users] = [dependentsOf(mods.values()), groupBy(uses, ({ targetMod }) => targetMod)];
  for (const id of gone) {
    // `findLoadableMods` reports the mods that need this one.
    for (const { mod } of dependents.get(id) ?? []) gone.add(mod.id);
    for (const { node } of users.get(id) ?? []) {
      if (!gone.has(node.origin.mod)) node.report(brokenUse(id));
      gone.add(node.origin.mod);
    }
  }
  return withErrors();
}
