import { isDeepStrictEqual } from "node:util";
import { type Diagnostic, isError } from "../formats/diagnostic.ts";
import { ContentError } from "../load/content-error.ts";
import type { Loaded } from "../load/load.ts";
import type { StartFailure } from "../simulation/link.ts";
import type { Listener } from "./http/listen.ts";
import { fingerprintOf } from "./recording/file-recorder.ts";
import type { ReloadOptions } from "./reload-world.ts";
import { diagnoseRun } from "./runner/diagnose-run.ts";
import type { HostSession } from "./session.ts";

export interface ReloadOutcome {
  /** The ids of the mods that are now new, gone or different. */
  readonly edited: readonly string[];
  /** The mods in `edited` that are new to the session, and those that have left it. */
  readonly added: readonly string[];
  readonly removed: readonly string[];
  readonly rebuilt: boolean;
  /** Some or all of the old version still runs, because of the errors among `diagnostics`. */
  readonly held: boolean;
  /** The ids of the mods whose new version could not start. */
  readonly failed: readonly string[];
  /** `[network]` or `physics` was edited, which a running host does not follow. */
  readonly needsRestart: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

/** Takes a session and its peers to a new load of the workshop, or as near to it as is safe. */
export async function applyReload(
  { session, listener }: { readonly session: HostSession; readonly listener: Pick<Listener, "announce"> },
  next: Loaded | ContentError,
  options: Omit<ReloadOptions, "onlyScripts"> = {},
): Promise<ReloadOutcome> {
  if (next instanceof ContentError) {
    const unchanged = { edited: [], added: [], removed: [], rebuilt: false };
    return { ...unchanged, held: true, failed: [], needsRestart: false, diagnostics: next.diagnostics };
  }
  const before = session.loaded;
  const { network } = before.config;
  const lacks =
    ({ content }: Loaded) =>
    (mod: string) =>
      !content.mods.some(({ id }) => id === mod);
  // A mod that was broken from the start blocks no reload, since it has no old version to lose.
  const onlyScripts = session.loaded.content.mods.some(({ id }) => next.leftOut.includes(id));
  const { edited, rebuilt, failures } = await session.reload(next, { ...options, onlyScripts });
  if (rebuilt) listener.announce(session.loaded);
  return {
    edited,
    added: edited.filter(lacks(before)),
    removed: edited.filter(lacks(session.loaded)),
    rebuilt,
    held: onlyScripts || failures.length > 0,
    failed: failures.map(({ mod }) => mod),
    needsRestart: !isDeepStrictEqual(next.config.network, network) || next.config.session.physics !== session.physics,
    diagnostics: [...failures.map((failure) => diagnoseStart(failure, before, next)), ...next.diagnostics],
  };
}

/** If only the patches of a mod that cannot start have changed, the hint names the mods that make them. */
function diagnoseStart({ mod: id, problem }: StartFailure, before: Loaded, next: Loaded): Diagnostic {
  const [old, mod] = [before, next].map(({ content }) => content.mods.find((each) => each.id === id));
  const diagnostic = diagnoseRun("start-failed", mod, problem);
  if (!old || !mod || fingerprintOf(old) !== fingerprintOf(mod)) return diagnostic;
  const patchers = Object.keys({ ...old.patchedBy, ...mod.patchedBy });
  const edited = patchers.filter((patcher) => old.patchedBy?.[patcher] !== mod.patchedBy?.[patcher]).join(" and ");
  const hint = `${id} was not edited, but its patches from ${edited} have changed: mend or undo that change`;
  return edited === "" ? diagnostic : { ...diagnostic, hint };
}

/** For `catch`: returns a `ContentError`, which is a normal outcome of a reload, and rethrows any other error. */
export function keepContentError(error: unknown): ContentError {
  if (error instanceof ContentError) return error;
  throw error;
}

export function errorsOf({ diagnostics }: Pick<Loaded, "diagnostics">): Diagnostic[] {
  return diagnostics.filter(isError);
}
