import type { Config } from "../content/config.ts";
import type { Content } from "../content/content.ts";
import type { Diagnostic } from "../formats/diagnostic.ts";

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
}

/** Loads a workshop in a disposable process. Rejects with a `ContentError` when no session could start from it. */
export declare function load(request: LoadRequest): Promise<Loaded>;
