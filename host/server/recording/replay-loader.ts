import type { Content, Mod } from "../../content/content.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { type Loaded, load } from "../../load/load.ts";
import type { Updates } from "../../load/sharing/with-updates.ts";
import { withoutZod } from "../../sandbox/bundle/link-zod.ts";
import { fingerprintOf } from "./file-recorder.ts";
import { actionRemapper, bindingsOf } from "./rebind-inputs.ts";
import type { RecordedStart } from "./recorded-forms.ts";

/** How a replay's mods are meant to differ from the recording's. */
export interface ModChanges {
  /** Each replaces the recorded mod of its id, or is added to the session. */
  readonly updates: Updates;
  /** If given, all other mods are left out. */
  readonly only?: ReadonlySet<string> | undefined;
}

export interface ReplayContent extends Pick<Loaded, "content" | "files"> {
  /** The mods whose files are not the recorded ones, or that are not in the recording. */
  readonly edited: readonly string[];
  readonly remapActions: ReturnType<typeof actionRemapper>;
}

/** Loads the content for a recording's starts. The host's choices come from the recording, and only files from the workshop. */
export class ReplayLoader {
  readonly #workshop: string | undefined;
  readonly #unchanged = new Map<string, Promise<Loaded>>();

  constructor(workshop: string | undefined) {
    this.#workshop = workshop;
  }

  async load(start: RecordedStart, changes: ModChanges | undefined): Promise<ReplayContent> {
    const recorded = new Map(start.mods.map((mod) => [mod.id, mod]));
    const ids = [...recorded.keys()];
    const request = { workshop: this.#workshop, config: {}, map: start.map };
    const unchanged = await getOrCreate(this.#unchanged, `${start.map} ${ids}`, () => load({ ...request, mods: ids }));
    const { updates = new Map() as Updates, only } = changes ?? {};
    const wanted = [...new Set([...ids, ...updates.keys()])].filter((id) => only?.has(id) ?? true);
    const overlay = new Map([...updates].map(([id, { folder }]) => [id, folder]));
    const isUnchanged = updates.size === 0 && wanted.length === ids.length;
    const loaded = isUnchanged ? unchanged : await load({ ...request, mods: wanted, overlay });

    const defaults = new Map(unchanged.content.mods.map(({ id, settings }) => [id, settings]));
    const bind = bindingsOf(start, loaded.content.mods);
    const mods = loaded.content.mods.map((mod) => ({
      ...mod,
      ...bind(mod),
      folder: updates.get(mod.id)?.shownAs ?? mod.folder,
      settings: withHostSettings(mod.settings, recorded.get(mod.id)?.settings ?? {}, defaults.get(mod.id) ?? {}),
    }));
    const content: Content = { ...loaded.content, mods };
    // In version 1, a fingerprint covers zod's code as that release bundled it, so it never matches.
    const isUnknown = ({ id, script }: Mod): boolean =>
      !start.release && !updates.has(id) && script !== null && withoutZod(script.code) !== script.code;
    const differs = (mod: Mod): boolean => recorded.get(mod.id)?.fingerprint !== fingerprintOf(mod) && !isUnknown(mod);
    const edited = mods.filter(differs).map(({ id }) => id);
    return { content, files: loaded.files, edited, remapActions: actionRemapper(start.mods, mods) };
  }
}

/**
 * A recording has each setting's value, and not who chose it. A value counts as the host's if the unchanged workshop
 * gives another. The rest follow the changed mods' defaults and patches.
 */
function withHostSettings(
  now: Mod["settings"],
  recorded: Mod["settings"],
  unchanged: Mod["settings"],
): Mod["settings"] {
  const isKept = (name: string): boolean => typeof now[name] === typeof unchanged[name];
  const chosen = Object.entries(recorded).filter(([name, value]) => value !== unchanged[name] && isKept(name));
  return { ...now, ...Object.fromEntries(chosen) };
}
