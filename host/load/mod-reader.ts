import { DEFAULT_LIMITS } from "../content/config.ts";
import { CONTENT_LIMITS } from "../content/content-limits.ts";
import { type ModAssets, readAssets, type SharedScenes } from "../content/read-assets.ts";
import type { InstalledMod, Watch } from "../content/workshop.ts";
import type { ObjectKind } from "../features/maps/objects/built-prop.ts";
import { openEngine } from "../features/maps/objects/object-script.ts";
import type { LimitsByMod } from "../features/maps/objects/script-runner.ts";
import { DATA_LIMITS } from "../features/spawners/load/data-limits.ts";
import { type ModData, readModData } from "../features/spawners/load/read-mod-data.ts";
import type { Fault } from "../formats/diagnostic.ts";
import { megabytes } from "../formats/wording.ts";
import type { ModScript } from "../sandbox/bundle/compile-script.ts";
import { findScript } from "../sandbox/bundle/find-script.ts";
import { readScript } from "../sandbox/bundle/read-script.ts";
import type { ScriptCache } from "../sandbox/bundle/script-cache.ts";
import type { LoadMemo } from "./load-memo.ts";

/** Enough to keep the bundler's process busy while this one waits for it. */
const SCRIPTS_AT_ONCE = 16;

/** Reads the files of the mods that a session selects, and keeps what it found by mod id. */
export class ModReader {
  readonly assets = new Map<string, ModAssets>();
  /** Only for mods that have a script; null when it does not bundle. */
  readonly scripts = new Map<string, ModScript | null>();
  /** Only for mods whose script declares map objects. */
  readonly kinds = new Map<string, readonly ObjectKind[]>();
  /** Only for mods that have any. */
  readonly spawnData = new Map<string, ModData>();
  readonly #rules: LimitsByMod;
  readonly #watch: Watch;
  readonly #cache: ScriptCache | null;
  readonly #memo: LoadMemo | null;
  readonly #sharedScenes: SharedScenes;
  #bytes = 0;
  #archetypes = 0;
  #dataBytes = 0;
  #dataEntries = 0;

  constructor(
    watch: Watch,
    cache: ScriptCache | null = null,
    memo: LoadMemo | null = null,
    rules: LimitsByMod = { limits: DEFAULT_LIMITS, modLimits: {} },
  ) {
    this.#rules = rules;
    this.#watch = watch;
    this.#cache = cache;
    this.#memo = memo;
    this.#sharedScenes = memo?.scenes() ?? new Map();
  }

  /** Stops as soon as the session passes a limit, and says which. The mods' own faults go to their diagnostics. */
  async read(selected: readonly InstalledMod[]): Promise<Fault | undefined> {
    const mods = selected.filter(({ id }) => !this.#watch.abandoned.has(id));
    for (const mod of mods) {
      const read = () => readAssets(mod, this.#sharedScenes, this.#watch);
      const assets = await (this.#memo?.assetsOf(mod, read) ?? read());
      this.assets.set(mod.id, assets);
      this.#archetypes += assets.archetypes.length;
      for (const { size } of assets.listing.files) this.#bytes += size;
      this.#readSpawnData(mod);
      const excess = this.#excess();
      if (excess) {
        const message = `with ${mod.id} the session passes the limit of ${excess}`;
        return { code: "session-too-large", message, hint: "enable fewer mods, with mods or exclude in server.toml" };
      }
    }
    await this.#readScripts(mods);
    return undefined;
  }

  #readSpawnData(mod: InstalledMod): void {
    const data = readModData(mod, this.#watch);
    if (!data) return;
    this.spawnData.set(mod.id, data);
    this.#dataBytes += data.bytes;
    this.#dataEntries += data.entries.length;
  }

  #excess(): string | undefined {
    const { modsPerSession, archetypesPerSession, sessionBytes } = CONTENT_LIMITS;
    if (this.assets.size > modsPerSession) return `${modsPerSession} mods`;
    if (this.#archetypes > archetypesPerSession) return `${archetypesPerSession} archetypes`;
    const { entriesPerSession, bytesPerSession } = DATA_LIMITS;
    if (this.#dataEntries > entriesPerSession) return `${entriesPerSession} entries of spawn data`;
    if (this.#dataBytes > bytesPerSession) return `${megabytes(bytesPerSession)} of spawn data`;
    return this.#bytes > sessionBytes ? megabytes(sessionBytes) : undefined;
  }

  async #readScripts(mods: readonly InstalledMod[]): Promise<void> {
    const scripted = mods.flatMap((mod) => {
      const entry = findScript(mod);
      return entry === undefined ? [] : [{ mod, entry }];
    });
    const lanes = this.#watch.oneAtATime ? 1 : Math.min(SCRIPTS_AT_ONCE, scripted.length);
    const queue = scripted.values();
    const work = async () => {
      for (const { mod, entry } of queue) {
        this.#watch.reading(lanes === 1 ? { mod: mod.id, file: mod.folder.shown(entry) } : null);
        this.scripts.set(mod.id, await readScript(mod, entry, this.#cache));
      }
    };
    await Promise.all(Array.from({ length: lanes }, work));
    for (const { mod, entry } of scripted) await this.#readKinds(mod, entry);
    this.#watch.reading(null);
    this.#cache?.prune();
  }

  /** No other script runs in the loader. */
  async #readKinds(mod: InstalledMod, entry: string): Promise<void> {
    const { id } = mod;
    const [script, assets] = [this.scripts.get(id)?.script, this.assets.get(id)];
    if (!assets || !script?.code.includes("defineMapObject")) return;
    const { readKinds } = await import("../features/maps/objects/read-kinds.ts");
    const engine = await openEngine();
    this.#watch.reading({ mod: id, file: mod.folder.shown(entry) });
    const settings = Object.fromEntries([...mod.manifest.settings].map(([name, setting]) => [name, setting.default]));
    const setting = {
      mod: { id, script, settings, sounds: assets.sounds, images: assets.images },
      limits: this.#rules.modLimits[id] ?? this.#rules.limits,
      mods: new Set(this.assets.keys()),
      ground: null,
    };
    const read = () => readKinds(engine, mod, entry, setting);
    this.kinds.set(id, this.#memo?.kindsOf(mod, setting, read) ?? read());
  }
}
