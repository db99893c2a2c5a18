import type { Config } from "../content/config.ts";
import type { Archetype, Content, ModListing, SceneAsset } from "../content/content.ts";
import type { Diagnostic } from "../formats/diagnostic.ts";
import { ContentError } from "./content-error.ts";
import { runLoader } from "./process/run-loader.ts";

export interface LoadRequest {
  /** Left out: ./workshop, else the bundled one. */
  readonly workshop?: string | undefined;
  /** A server.toml's path, or its contents as an object. Left out: the workshop's own, if it has one. */
  readonly config?: string | Readonly<Record<string, unknown>> | undefined;
  /** These override server.toml. */
  readonly mods?: readonly string[] | undefined;
  readonly map?: string | undefined;
  readonly seed?: number | undefined;
  readonly port?: number | undefined;
  readonly bind?: string | undefined;
}

export interface Loaded {
  readonly content: Content;
  readonly config: Config;
  /** The bytes of every `ModFile`, by hash. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** Warnings, and the errors of mods that were left out. */
  readonly diagnostics: readonly Diagnostic[];
  /** The ids of the mods that would be enabled but cannot load. */
  readonly leftOut: readonly string[];
  /** The ids of the mods that were asked for by name, and of those that they need. */
  readonly required: readonly string[];
}

export interface PeerRequest {
  readonly workshop?: string | undefined;
  /** The ids of the host's mods. */
  readonly mods: readonly string[];
}

/** A peer's own copies of the host's mods. */
export interface PeerContent {
  /** Those that are installed, in the order asked for. One with faults lists the files that could be read. */
  readonly mods: readonly ModListing[];
  readonly archetypes: readonly Archetype[];
  readonly scenes: readonly SceneAsset[];
  /** The faults of those copies. A mod whose manifest gives no version is not among `mods`. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Loads a workshop in a disposable process. Rejects with a `ContentError` when no session could start from it. */
export async function load(request: LoadRequest): Promise<Loaded> {
  const outcome = await runLoader("load", request);
  if ("content" in outcome) return outcome;
  throw new ContentError(outcome.diagnostics);
}

/** Reads no script and no server.toml, and resolves no dependency. Rejects only if the workshop cannot be read at all. */
export async function loadForPeer(request: PeerRequest): Promise<PeerContent> {
  const outcome = await runLoader("peer", request);
  if ("mods" in outcome) return outcome;
  throw new ContentError(outcome.diagnostics);
}
