import { resolve } from "node:path";
import rcompare from "semver/functions/rcompare.js";
import { diagnoseMissingWorkshop } from "../../content/find-mods.ts";
import { compareText } from "../../content/names.ts";
import type { Diagnostic } from "../../formats/diagnostic.ts";
import { ContentError } from "../content-error.ts";
import type { AddOptions } from "./add-mods.ts";
import { warnOfMissingMods } from "./lock-file.ts";
import type { Asks } from "./package-metadata.ts";
import { newAsksOf, planVersions } from "./plan-versions.ts";
import { warnOfPlan } from "./plan-warnings.ts";
import { rankReleases } from "./rank-releases.ts";
import { withRegistry } from "./registry-client.ts";
import { readWorkshopState } from "./workshop-state.ts";

interface OutdatedMod {
  readonly id: string;
  /** The locked version. Null for a mod that is not installed. */
  readonly current: string | null;
  /** What `update` would take. Null for a mod that it would remove. */
  readonly wanted: string | null;
  /** The newest, whatever the ranges. */
  readonly latest: string | null;
  /** What `wanted` asks for, and `current` does not. */
  readonly newAsks: Asks;
}

/** The added mods that `update` would change, or that have a newer version out of range. Rejects with a `ContentError`. */
export function listOutdated(options: AddOptions): Promise<{ mods: OutdatedMod[]; diagnostics: Diagnostic[] }> {
  return withRegistry(options, async (client) => {
    const root = resolve(options.workshop ?? "workshop");
    const missing = diagnoseMissingWorkshop(root);
    if (missing) throw new ContentError([missing]);
    const state = await readWorkshopState(root);
    const goal = { adding: new Map(), updating: new Set(state.lock.keys()) };
    const plan = await planVersions(client, state, goal);
    const ids = [...new Set([...state.lock.keys(), ...plan.chosen.keys()])].sort(compareText);
    const mods = ids.flatMap((id) => {
      const [choice, packument] = [plan.chosen.get(id), plan.packuments.get(id)];
      const current = (state.mods.has(id) ? state.lock.get(id)?.version : null) ?? null;
      const wanted = choice?.version ?? (plan.removed.includes(id) ? null : current);
      const [newest] = rankReleases(packument?.versions ?? [], { latest: packument?.tags.get("latest") });
      const latest = newest?.version ?? null;
      if (wanted === current && !(latest && current && rcompare(latest, current) < 0)) return [];
      return { id, current, wanted, latest, newAsks: newAsksOf(id, state, plan) };
    });
    return { mods, diagnostics: [...warnOfMissingMods(root, state.mods), ...warnOfPlan(client, state, goal, plan)] };
  });
}
