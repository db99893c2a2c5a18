import { DEFAULT_LIMITS, type LimitsByMod } from "../../content/config.ts";
import { CONTENT_LIMITS } from "../../content/content-limits.ts";
import { FeatureState } from "../../content/loading/feature-state.ts";
import type { ReadContext } from "../../content/loading/load-step.ts";
import type { SharedScenes } from "../../content/loading/mod-files.ts";
import { readAssets } from "../../content/loading/read-assets.ts";
import type { InstalledMod, LoadMonitor, Workshop } from "../../content/workshop.ts";
import type { Fault } from "../../formats/diagnostic.ts";
import { megabytes } from "../../formats/wording.ts";
import type { ModScript } from "../../sandbox/bundle/compile-script.ts";
import { findScript } from "../../sandbox/bundle/find-script.ts";
import { LibraryReader } from "../../sandbox/bundle/read-libraries.ts";
import { readScript, type ScriptCache } from "../../sandbox/bundle/script-cache.ts";
import { STEPS } from "../features.ts";
import type { LoadMemo } from "./load-memo.ts";

/** Enough to keep the bundler's process busy while this one waits for it. */
const SCRIPTS_AT_ONCE = 16;

export function createReadContext(
  workshop: Workshop,
  monitor: LoadMonitor,
  limits: LimitsByMod = { limits: DEFAULT_LIMITS, modLimits: {} },
  memo: LoadMemo | null = null,
): ReadContext {
  const state = new FeatureState();
  return { workshop, monitor, limits, assets: new Map(), state, memo: memo?.state ?? null, isPartial: false };
}

/** Reads the files of the mods that a session selects, and keeps what it found by mod id. */
export class ModReader {
  readonly context: ReadContext;
  /** Only for mods that have a script; null when it does not bundle. */
  readonly scripts = new Map<string, ModScript | null>();
  readonly libraryReader: LibraryReader;
  readonly #cache: ScriptCache | null;
  readonly #memo: LoadMemo | null;
  readonly #sharedScenes: SharedScenes;
  #bytes = 0;
  #archetypes = 0;

  constructor(context: ReadContext, cache: ScriptCache | null = null, memo: LoadMemo | null = null) {
    this.context = context;
    this.libraryReader = new LibraryReader(context.workshop, context.monitor, cache);
    this.#cache = cache;
    this.#memo = memo;
    this.#sharedScenes = memo?.scenes() ?? new Map();
  }

  /** Stops as soon as the session passes a limit, and says which. The mods' own faults go to their diagnostics. */
  async read(selected: readonly InstalledMod[]): Promise<Fault | undefined> {
    const mods = selected.filter(({ id }) => !this.context.monitor.abandoned.has(id));
    for (const mod of mods) {
      const limit = await this.#readFiles(mod);
      if (!limit) continue;
      this.context.isPartial = true;
      const message = `with ${mod.id} the session passes the limit of ${limit}`;
      return { code: "session-too-large", message, hint: "enable fewer mods, with mods or exclude in server.toml" };
    }
    await this.libraryReader.read(mods);
    await this.#readScripts(mods);
    return undefined;
  }

  /** Returns the limit that the session passes with this mod, if any. */
  async #readFiles(mod: InstalledMod): Promise<string | undefined> {
    const read = () => readAssets(mod, STEPS, this.#sharedScenes, this.context.monitor);
    const assets = await (this.#memo?.assetsOf(mod, read) ?? read());
    this.context.assets.set(mod.id, assets);
    this.#archetypes += assets.archetypes.length;
    for (const { size } of assets.listing.files) this.#bytes += size;
    const passed = STEPS.map((step) => step.readHostFiles?.(mod, this.context)).find(Boolean);
    const { modsPerSession, archetypesPerSession, sessionBytes } = CONTENT_LIMITS;
    if (this.context.assets.size > modsPerSession) return `${modsPerSession} mods`;
    if (this.#archetypes > archetypesPerSession) return `${archetypesPerSession} archetypes`;
    return passed ?? (this.#bytes > sessionBytes ? megabytes(sessionBytes) : undefined);
  }

  async #readScripts(mods: readonly InstalledMod[]): Promise<void> {
    const { monitor } = this.context;
    const { libraries } = this.libraryReader;
    const scripted = mods.flatMap((mod) => {
      const entry = findScript(mod);
      return entry === undefined ? [] : [{ mod, entry }];
    });
    const workers = monitor.oneAtATime ? 1 : Math.min(SCRIPTS_AT_ONCE, scripted.length);
    const queue = scripted.values();
    const work = async () => {
      for (const { mod, entry } of queue) {
        monitor.nowReading(workers === 1 ? { mod: mod.id, file: mod.folder.shown(entry) } : null);
        this.scripts.set(mod.id, await readScript(mod, { path: entry, isLibrary: false }, libraries, this.#cache));
      }
    };
    await Promise.all(Array.from({ length: workers }, work));
    for (const { mod, entry } of scripted) {
      const script = this.scripts.get(mod.id)?.script;
      if (script) for (const step of STEPS) await step.readScript?.(mod, entry, script, this.context);
    }
    monitor.nowReading(null);
    this.#cache?.prune();
  }
}
