import type { Diagnostic } from "../../formats/diagnostic.ts";
import type { TomlNode } from "../../formats/toml/toml-node.ts";
import type { LimitsByMod } from "../config.ts";
import type { Content, Script } from "../content.ts";
import type { ManifestTable } from "../manifest/manifest-table.ts";
import type { LoadableMods } from "../order/loadable-mods.ts";
import type { ModSelection } from "../order/select-mods.ts";
import type { ServerConfigFile } from "../read-choices.ts";
import type { ModFilter } from "../read-config.ts";
import type { InstalledMod, LoadMonitor, Workshop } from "../workshop.ts";
import type { Explainable } from "./explanation.ts";
import type { FeatureState } from "./feature-state.ts";
import type { HostOnlyFiles, ModAssets, ModFiles } from "./mod-files.ts";
import type { DraftRequest, Loaded, ModSummary } from "./request.ts";

/** A feature's part in loading a workshop. The stages run in this order, and each runs for every step in turn. */
export interface LoadStep {
  /** The feature's keys in mod.toml. */
  readonly tables?: readonly ManifestTable[];
  readonly hostOnlyFiles?: HostOnlyFiles;

  /** Runs before mods are selected, and may change `load.modFilter`. */
  choose?(load: LoadState): void;
  /**
   * Reads the files of one mod that peers need. They count for the mod's hash, and `pack` checks them. What it puts in
   * `files.state` is reused by later loads until a file changes, so it must depend on nothing but that mod.
   */
  readFiles?(files: ModFiles): Promise<void>;
  /** Reads a mod's host-only files. If the session exceeds a limit, it returns the limit, such as "9 MB". */
  readHostFiles?(mod: InstalledMod, context: ReadContext): string | undefined;
  /** Runs for each mod whose script has been bundled. `entry` is the script's path within the mod. */
  readScript?(mod: InstalledMod, entry: string, script: Script, context: ReadContext): Promise<void>;
  /**
   * Resolves names between the mods that can load. To leave a mod out, it adds an error to that mod's diagnostics and
   * returns false. The loadable mods are then found and linked again.
   */
  link?(loadable: LoadableMods, load: LoadState): boolean;
  /** Adds the feature's part to `load.content`. */
  build?(load: BuildState): void | Promise<void>;
  /** Runs after every step's `build`, and only if a session can start. */
  finish?(load: BuildState): void;

  /** The bare names of the maps that the feature finds in a mod. It must open no file. */
  mapNames?(mod: InstalledMod): readonly string[];
  /** For `pack` and `install`, which read mods but neither link nor build: faults that would otherwise be missed. */
  validate?(mods: readonly InstalledMod[], context: ReadContext): readonly Diagnostic[];
  /**
   * For a mod's generated typings: lines that add members to the SDK's `Declarations`. `dependencies` has the mods that it
   * needs or wants, by id; one that is not installed or has errors is undefined.
   */
  typings?(own: ReadMod, dependencies: ReadonlyMap<string, ReadMod | undefined>): readonly string[];
  /** What `modyard explain` can show of the feature. It is called after `build`, even if no session can start. */
  explain?(load: BuildState): readonly Explainable[];
  /** Imports the code that the step loads on demand, to fill the compile cache. */
  preload?(): Promise<unknown>;
}

/** A mod whose files have been read. */
export interface ReadMod {
  readonly mod: InstalledMod;
  readonly assets: ModAssets;
}

/** The state of reading some mods' files. */
export interface ReadContext {
  readonly workshop: Workshop;
  readonly monitor: LoadMonitor;
  readonly limits: LimitsByMod;
  /** By mod id. */
  readonly assets: Map<string, ModAssets>;
  /** The steps' own state. */
  readonly state: FeatureState;
  /** State that lasts from one load to the next. Null if there will be no next. */
  readonly memo: FeatureState | null;
  /** Whether the session passed a limit, so that some mods were not read. */
  isPartial: boolean;
}

/** The state of one load. */
export interface LoadState extends ReadContext {
  readonly steps: readonly LoadStep[];
  readonly request: DraftRequest;
  readonly choices: ServerConfigFile;
  /** Decides which mods are selected. */
  modFilter: ModFilter;
}

/** Which mods load. */
export interface Resolution {
  readonly selection: ModSelection;
  readonly loadable: LoadableMods;
  /** Undefined unless exactly one gamemode is enabled. */
  readonly gamemode: string | undefined;
}

/** The state of one load, once it is known which mods load. */
export interface BuildState extends LoadState, Resolution {
  /** A step replaces this with a copy that has its part. The parts of later steps are still missing. */
  content: Omit<Content, "gamemode">;
  /** By an archetype's full name: the tables that set its keys, each with its mod's id. A later one outranks an earlier. */
  readonly archetypeTables: ReadonlyMap<string, readonly { readonly mod: string; readonly node: TomlNode }[]>;
  /** The bytes that can be served, by hash. */
  readonly files: Map<string, Uint8Array>;
  /** Faults that do not leave a mod out, and so are not among any mod's own diagnostics. */
  readonly diagnostics: (readonly Diagnostic[])[];
  /** A step sets this when no session can start. */
  isRefused: boolean;
}

export interface LoadResult {
  /** Null when no session could start. */
  readonly loaded: Loaded | null;
  /** In the order of their files and lines. */
  readonly diagnostics: readonly Diagnostic[];
  /** The steps' own state, even if no session could start. */
  readonly state: FeatureState;
  /** The enabled mods in load order; then those left out and, if `everyMod`, the disabled ones, by id. */
  describeMods(everyMod: boolean): ModSummary[];
  /** Null if the load ended before any mod was read. */
  listExplainable(): Explainable[] | null;
}

export interface Loader {
  readonly monitor: LoadMonitor;
  readonly steps: readonly LoadStep[];
  openWorkshop(root: string): Workshop;
  load(request: DraftRequest): Promise<LoadResult>;
}

/** What a feature's job in the loader process is given, after its request. */
export interface JobLoader extends Loader {
  /** Keeps what it reads for the process's next load. That takes time, so a job that loads once should not use it. */
  readonly withMemo: Loader;
}
