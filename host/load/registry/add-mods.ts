import { resolve } from "node:path";
import validRange from "semver/ranges/valid.js";
import { diagnoseMissingWorkshop } from "../../content/find-mods.ts";
import { LONGEST_RANGE } from "../../content/manifest/versions.ts";
import { LOCK_FILE, stepPath } from "../../content/pending-change.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { quoteAll } from "../../formats/wording.ts";
import { ContentError } from "../content-error.ts";
import { type ChangeReport, changeWorkshop, type Prepared } from "../sharing/change-workshop.ts";
import { contentError, warningsOf } from "../sharing/errors.ts";
import type { Updates } from "../sharing/with-updates.ts";
import type { WorkshopChange } from "../sharing/workshop-change.ts";
import type { LockedMod } from "./lock-file.ts";
import type { Asks } from "./package-metadata.ts";
import { type Goal, newAsksOf, type Plan, planVersions } from "./plan-versions.ts";
import { warnOfPlan } from "./plan-warnings.ts";
import { type RegistryClient, type RegistryOptions, withRegistry } from "./registry-client.ts";
import { type ProgressOptions, stagePackages } from "./stage-packages.ts";
import { notReplaced, readWorkshopState, type WorkshopState } from "./workshop-state.ts";

export interface AddOptions extends RegistryOptions, ProgressOptions {
  /** Left out: ./workshop. */
  readonly workshop?: string | undefined;
}

interface Rehearser {
  /** The ids of the mods in the recording. */
  readonly recorded: ReadonlySet<string>;
  /** Plays the recording with these mods, and tells whether it passed. */
  passes(updates: Updates): Promise<boolean>;
}

interface UpdateReport extends ChangeReport {
  /** By mod id: what the new versions ask for, and the old ones did not. */
  readonly newAsks: Readonly<Record<string, Asks>>;
}

export function isRangeOrTag(typed: string): boolean {
  return typed.length <= LONGEST_RANGE && (validRange(typed) !== null || /^[a-z][\w.-]*$/i.test(typed));
}

/** Adds mods from a registry, with all that they need, or rejects with a `ContentError` and changes nothing. */
export function addMods(adding: Goal["adding"], options: AddOptions): Promise<ChangeReport> {
  return withRegistry(options, (client) =>
    changeWorkshop(options.workshop, async (change, root) => {
      const state = await readWorkshopState(root);
      const own = [...adding.keys()].filter((id) => state.mods.get(id)?.origin === "own");
      if (own.length > 0) throw contentError(root, ...own.map((id) => notReplaced(id, state)));
      return prepare(client, change, state, { adding, updating: new Set() }, options);
    }),
  );
}

/** Moves these added mods, or all of them, to their newest versions in range. After a failed rehearsal it reports no mods. */
export async function updateMods(
  ids: readonly string[],
  options: AddOptions & { readonly rehearser?: Rehearser | undefined },
): Promise<UpdateReport> {
  const { rehearser } = options;
  // A mistyped folder would otherwise have nothing to update, and pass.
  const missing = diagnoseMissingWorkshop(resolve(options.workshop ?? "workshop"));
  if (missing) throw new ContentError([missing]);
  const asks = new Map<string, Asks>();
  const report = await withRegistry(options, (client) =>
    changeWorkshop(options.workshop, async (change, root) => {
      const state = await readWorkshopState(root);
      const unknown = ids.filter((id) => !state.lock.has(id));
      if (unknown.length > 0) throw contentError(root, ...unknown.map((id) => notAdded(id, state)));
      const updating = new Set(ids.length > 0 ? ids : state.lock.keys());
      const { plan, ...prepared } = await prepare(client, change, state, { adding: new Map(), updating }, options);
      for (const id of plan.chosen.keys()) asks.set(id, newAsksOf(id, state, plan));
      return { ...prepared, approve: rehearser && (() => rehearse(rehearser, plan, prepared.added, change, root)) };
    }),
  );
  const asking = report.mods.map(({ id }) => [id, asks.get(id) ?? []] as const).filter(([, each]) => each.length > 0);
  return { ...report, newAsks: Object.fromEntries(asking) };
}

async function prepare(
  client: RegistryClient,
  change: WorkshopChange,
  state: WorkshopState,
  goal: Goal,
  options: ProgressOptions,
): Promise<Prepared & { plan: Plan }> {
  const plan = await planVersions(client, state, goal);
  const wanted = [...plan.chosen.values()].filter(({ source }) => source);
  const staged = await stagePackages(client, { change, state }, wanted, options);
  change.warnings.push(...warnOfPlan(client, state, goal, plan));

  const lock = new Map<string, LockedMod>(state.lock);
  for (const id of plan.removed) {
    change.remove(id);
    lock.delete(id);
  }
  for (const [id, { version, integrity }] of plan.chosen)
    lock.set(id, { ...lock.get(id), version, integrity: staged.get(id)?.integrity ?? integrity });
  for (const [id, typed] of goal.adding) {
    const locked = lock.get(id);
    if (!locked) throw contentError(state.root, notReplaced(id, state));
    // As with npm, a bare id or a dist-tag allows the versions that are compatible with the one that it got.
    const range = typed === undefined ? locked.range : validRange(typed) === null ? undefined : typed;
    lock.set(id, { ...locked, range: range ?? `^${locked.version}` });
  }
  return { plan, lock, added: new Map([...staged].map(([id, { shownAs }]) => [id, shownAs])), removed: plan.removed };
}

/** Rehearses the new versions of the recorded mods, and of what those now need. Any other mod would join the session. */
async function rehearse(
  rehearser: Rehearser,
  { chosen }: Plan,
  added: Prepared["added"],
  change: WorkshopChange,
  root: string,
): Promise<boolean> {
  const played = new Set(rehearser.recorded);
  for (const id of played) for (const need of Object.keys(chosen.get(id)?.needs ?? {})) played.add(need);
  const untried = [...added.keys()].filter((id) => !played.has(id));
  if (untried.length > 0) {
    const message = `the recording does not have ${quoteAll(untried, "and")}, so the rehearsal says nothing of that update`;
    change.warnings.push(
      ...warningsOf(root, { code: "not-rehearsed", message, hint: "record a session with every mod" }),
    );
  }
  const updates = [...added]
    .filter(([id]) => played.has(id))
    .map(
      ([id, name]) =>
        [id, { folder: stepPath(change.steps, "add", id), shownAs: `${name}/${id.replace(":", "/")}` }] as const,
    );
  return updates.length === 0 || rehearser.passes(new Map(updates));
}

function notAdded(id: string, { lock }: WorkshopState): Fault {
  const hint = didYouMean(id, [...lock.keys()], 'only a mod from "modyard add" can be updated');
  return { code: "unknown-mod", message: `${id} is not in ${LOCK_FILE}`, hint };
}
