import type { Loaded } from "../load/load.ts";
import type { Rules } from "../sandbox/context.ts";
import type { StartFailure } from "../simulation/link.ts";
import { planReload, withScripts } from "./plan-reload.ts";
import type { WorldRunner } from "./runner/world-runner.ts";

export interface ReloadOptions {
  /** Builds the world again, and so restarts every mod, even if nothing has changed. */
  readonly force?: boolean;
  /** Takes only the scripts of mods that differ in nothing else. */
  readonly onlyScripts?: boolean;
  /** The ids of mods that begin anew. */
  readonly reset?: readonly string[];
  /** Called after the old version's last step, with the ids of the mods that are about to change. */
  began?(mods: readonly string[]): void;
}

export interface Reload {
  /** The ids of the mods that are now new, gone or different. */
  readonly edited: readonly string[];
  /** If true, peers need the new offer before the next step. */
  readonly rebuilt: boolean;
  /** The mods whose new version could not start. Their old version keeps running. */
  readonly failures: readonly StartFailure[];
}

/** Takes a running world from one load of its workshop to another, whose rules are `rules`. `loaded` is what runs afterwards. */
export async function reloadWorld(
  runner: WorldRunner,
  from: Loaded,
  to: Loaded,
  rules: Rules,
  { force, onlyScripts, reset = [], began }: ReloadOptions,
): Promise<Reload & { readonly loaded: Loaded }> {
  const { edited, scripts, rebuilds } = planReload(from, to);
  const revives = edited.some((id) => runner.disabled.has(id));
  if (onlyScripts || !(force || rebuilds || revives || reset.length > 0)) {
    const tried = scripts.filter(({ mod }) => !runner.disabled.has(mod));
    began?.(tried.map(({ mod }) => mod));
    const failures = await runner.swapScripts(tried);
    const taken = tried.filter(({ mod }) => !failures.some((failure) => failure.mod === mod));
    const { diagnostics, leftOut } = onlyScripts ? from : to;
    const loaded = { ...withScripts(from, taken), diagnostics, leftOut };
    return { edited: taken.map(({ mod }) => mod), rebuilt: false, failures, loaded };
  }
  began?.([...edited, ...reset]);
  const failures = await runner.rebuild({ content: to.content, rules }, edited, reset);
  if (failures.length > 0) return { edited: [], rebuilt: false, failures, loaded: from };
  return { edited, rebuilt: true, failures, loaded: { ...to, config: { ...to.config, network: from.config.network } } };
}
