// npm's own libraries, which scripts/build/npm-libraries.ts bundles. Only tar ships types.
import { createRequire } from "node:module";
import type { Header, Parser, Pax } from "tar";
import { distFile } from "../../runtime/package-paths.ts";

/** npm's settings in the form that its libraries take. There are many more, which are only passed on. */
export interface NpmOptions extends Readonly<Record<string, unknown>> {
  readonly registry: string;
  readonly cache: string;
  readonly access: string | null;
  readonly dryRun: boolean;
  readonly offline: boolean;
  readonly silent: boolean;
  readonly timeout: number;
  readonly retry: { readonly retries: number };
}

export interface NpmConfig {
  readonly flat: NpmOptions;
  load(): Promise<void>;
  isDefault(key: string): boolean;
}

export interface NpmResponse {
  readonly status: number;
  readonly headers: { get(name: string): string | null };
  readonly body: AsyncIterable<Buffer> & NodeJS.EventEmitter;
}

interface Npm {
  readonly Config: new (options: object) => NpmConfig;
  readonly definitions: object;
  readonly fetch: {
    pickRegistry(name: string, options: NpmOptions): string;
    getAuth(url: string, options: NpmOptions): Record<"token" | "auth" | "cert" | "key", string | null>;
  };
  request(url: string, options: object): Promise<NpmResponse>;
  readonly cacache: {
    readonly get: { byDigest(cache: string, integrity: string): Promise<Buffer> };
    put(cache: string, key: string, bytes: Uint8Array): Promise<unknown>;
    readonly rm: { content(cache: string, integrity: string): Promise<unknown> };
  };
}

export function loadNpm(): Npm {
  return createRequire(import.meta.url)(distFile("npm.cjs"));
}

export function loadTar(): { Header: typeof Header; Parser: typeof Parser; Pax: typeof Pax } {
  return createRequire(import.meta.url)(distFile("tar.cjs"));
}
