import { folderName } from "../../../content/names.ts";
import { Assignments, inPatchOrder } from "../../../content/patches/assignments.ts";
import type { InstalledMod } from "../../../content/workshop.ts";
import { FaultLog } from "../../../formats/fault-log.ts";
import { quote } from "../../../formats/wording.ts";
import { checkEntry } from "./check-entry.ts";
import { DataNode, NO_LINKS } from "./data-node.ts";
import type { DataEntry, Entries } from "./entry.ts";
import { KINDS } from "./kinds.ts";
import { Linker, type Reference } from "./linker.ts";
import { type EntryDraft, openDraft, readEntryFields } from "./read-fields.ts";
import type { ModData } from "./read-mod-data.ts";
import { type Key, type LinkContext, Scope } from "./scope.ts";

export interface LinkedData {
  /** Complete only if no log has an error. */
  readonly entries: Entries;
  /** By mod id. */
  readonly logs: ReadonlyMap<string, FaultLog>;
  readonly uses: readonly Reference[];
}

interface LinkedDraft extends EntryDraft {
  readonly linker: Linker;
  /** The parsed id of a plain entry, if it is valid. */
  readonly key: Key | undefined;
}

/** Reads the entries of these mods, applies their patches, and resolves the names in them. */
export function linkData(data: ReadonlyMap<string, ModData>, context: LinkContext): LinkedData {
  const scope = new Scope(context);
  const entries: Entries = { spawner: new Map(), rule: new Map(), category: new Map() };
  const logs = new Map<string, FaultLog>();
  const drafts = [...context.mods.values()].flatMap((mod) => {
    const [own, log] = [data.get(mod.id), new FaultLog("the mod's data has")];
    if (own) logs.set(mod.id, log);
    return own ? openDrafts(mod, own, log, scope) : [];
  });

  // Entries under a mod's own name are declared first, so that a duplicate key is blamed on the other mod.
  const declared = new Map<EntryDraft, DataEntry>();
  const isOwn = ({ key, node }: LinkedDraft) => key?.mod === node.origin.mod;
  for (const draft of [...drafts.filter(isOwn), ...drafts.filter((other) => !isOwn(other))]) {
    const entry = declare(draft, entries, scope);
    if (!entry || !draft.key) continue;
    declared.set(draft, entry);
    scope.declare(draft.kind, draft.key.mod, draft.key.path);
  }

  const faulty = new Set<DataEntry>();
  for (const draft of inPatchOrder(drafts)) {
    const { linker, node, kind, pass } = draft;
    const id = draft.fields.get("id");
    const errorsBefore = node.origin.log.counts.error;
    const entry = pass === "plain" ? declared.get(draft) : entries[kind].get((id && linker.entry(kind, id)) ?? "");
    const assignments = readEntryFields(draft, linker.isSkipped ? NO_LINKS : linker);
    if (!entry || linker.isSkipped) continue;
    entry.assignments.add(assignments);
    if (node.origin.log.counts.error > errorsBefore) faulty.add(entry);
  }
  for (const entry of declared.values()) {
    checkEntry(entry, faulty.has(entry));
    entry.assignments.warnOfConflicts(quote(entry.id), context.mods);
  }
  return { entries, logs, uses: drafts.flatMap(({ linker }) => (linker.isSkipped ? [] : linker.uses)) };
}

function openDrafts(mod: InstalledMod, data: ModData, log: FaultLog, scope: Scope): LinkedDraft[] {
  return data.entries.flatMap(({ kind, pass, source, value }) => {
    const draft = openDraft(kind, pass, new DataNode({ mod: mod.id, source, log }, `a ${KINDS[kind].noun}`, value));
    if (!draft) return [];
    const linker = new Linker(scope, mod, pass !== "plain");
    const id = draft.fields.get("id") ?? draft.node.lacks("id", `"${folderName(mod.id)}:${KINDS[kind].path}"`);
    return { ...draft, linker, key: id && pass === "plain" ? linker.newKey(kind, id) : undefined };
  });
}

function declare({ kind, key: parts, fields }: LinkedDraft, entries: Entries, scope: Scope): DataEntry | undefined {
  const node = fields.get("id");
  if (!parts || !node) return undefined;
  const { mod } = node.origin;
  const [key, id] = [`${parts.mod}:${parts.path}`, `${scope.nameOf(parts.mod)}:${parts.path}`];
  const patchHint = 'to change that one, end the name of this file in ".update.ron"';
  const first = entries[kind].get(key)?.node;
  if (first) {
    const { file, line } = first.origin.source.locate(first.value.start);
    const message = `the ${KINDS[kind].noun} ${quote(id)} is declared already, at ${file}:${line}`;
    return node.report({ code: "duplicate-id", message, hint: `give this one another id; or, ${patchHint}` });
  }
  if (parts.mod !== mod) {
    const message = `${mod} declares ${quote(id)} under the name of ${parts.mod}, which may come to use that key itself`;
    node.warn("foreign-id", message, `write "${folderName(mod)}:${parts.path}"`);
  }
  const entry: DataEntry = { kind, key, id, mod, node, assignments: new Assignments() };
  entries[kind].set(key, entry);
  return entry;
}
