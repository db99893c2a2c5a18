import type { Diagnostic } from "../../formats/diagnostic.ts";
import type { Config } from "../config.ts";
import type { Content } from "../content.ts";

export interface LoadRequest {
  /** The default is ./workshop if it exists, else the bundled workshop. */
  readonly workshop?: string | undefined;
  /** A server.toml's path, or its contents as an object. The default is the workshop's own, if it has one. */
  readonly config?: string | Readonly<Record<string, unknown>> | undefined;
  /** These override server.toml. */
  readonly mods?: readonly string[] | undefined;
  readonly map?: string | undefined;
  readonly seed?: number | undefined;
  readonly port?: number | undefined;
  readonly bind?: string | undefined;
  /** The names of the services that the host has. A mod that lacks the grant for another one gets no warning. */
  readonly offeredServices?: readonly string[] | undefined;
  /** By id: the absolute folders of mods that count as installed, in place of the workshop's own. */
  readonly overlay?: ReadonlyMap<string, string> | undefined;
}

export interface DraftRequest extends LoadRequest {
  /** Text to use instead of the chosen map's file. */
  readonly mapText?: string | undefined;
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

/** What a job answers when it cannot do what was asked. */
export interface JobRefusal {
  readonly diagnostics: readonly Diagnostic[];
}

export interface ModSummary {
  readonly id: string;
  /** Null when its manifest gives none. */
  readonly version: string | null;
  readonly kind: "mod" | "pack" | "gamemode";
  readonly description: string;
  readonly status: "enabled" | "disabled" | "broken";
  readonly reason: string;
}
