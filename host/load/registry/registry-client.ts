import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type Diagnostic, diagnoseFile, type Fault, FaultError } from "../../formats/diagnostic.ts";
import { megabytes } from "../../formats/wording.ts";
import { tryParseJson } from "../../runtime/attempt.ts";
import { ContentError } from "../content-error.ts";
import { SHARING_LIMITS } from "../sharing/sharing-limits.ts";
import { BundledMods } from "./bundled-mods.ts";
import { download, type Request } from "./download.ts";
import type { NpmConfig } from "./npm-libraries.ts";
import { chooseRegistry, readNpmSettings, shownRegistry } from "./npm-settings.ts";
import { packageNameOf } from "./package-metadata.ts";
import { type Packument, type Published, readPackument } from "./packument.ts";
import { badAnswer, isTemporary, type RequestError, requestFault, retryAfter } from "./registry-faults.ts";
import { REGISTRY_LIMITS } from "./registry-limits.ts";

export interface RegistryOptions {
  /** In place of the registries in npm's settings. */
  readonly registry?: string | undefined;
}

const METADATA = { bytes: REGISTRY_LIMITS.metadataBytes, seconds: REGISTRY_LIMITS.metadataSeconds };
const PACKAGE = { bytes: SHARING_LIMITS.archiveBytes, seconds: REGISTRY_LIMITS.packageSeconds };

/** Calls `use` with a client. Whatever it still has under way afterwards is cancelled. */
export async function withRegistry<Result>(
  { registry }: RegistryOptions,
  use: (client: RegistryClient) => Promise<Result>,
): Promise<Result> {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  return use(new RegistryClient(await readNpmSettings(), registry, closing.signal)).finally(() => closing.abort());
}

/** Reads from the registries that npm's settings choose, with their credentials. Each method rejects with a `ContentError`. */
export class RegistryClient {
  readonly settings: NpmConfig;
  readonly bundled = new BundledMods();
  readonly #override: string | undefined;
  readonly #closed: AbortSignal;
  readonly #waiting: (() => void)[] = [];
  #running = 0;
  #metadataBytes = 0;

  constructor(settings: NpmConfig, override: string | undefined, closed: AbortSignal) {
    this.settings = settings;
    this.#override = override;
    this.#closed = closed;
  }

  /** The registry of this mod, or the default one. */
  registryOf(id?: string): URL {
    return chooseRegistry(this.settings, this.#override, id && packageNameOf(id));
  }

  /** Places a fault at the registry of this mod, or at the default one. */
  diagnose(id: string | undefined, fault: Fault): Diagnostic {
    return diagnoseFile(shownRegistry(this.registryOf(id)), fault);
  }

  /** Null if the registry has no such package, or hides it from this user. It is not asked for a bundled mod. */
  async packument(id: string): Promise<Packument | null> {
    if (this.bundled.has(id)) {
      const { source } = await this.bundled.packageOf(id);
      return { versions: [source], tags: new Map([["latest", source.version]]) };
    }
    const [registry, what] = [this.registryOf(id), packageNameOf(id)];
    const bytes = await this.#get({ registry, url: new URL(what.replace("/", "%2f"), registry), what, ...METADATA });
    this.#metadataBytes += bytes?.length ?? 0;
    if (this.#metadataBytes > REGISTRY_LIMITS.allMetadataBytes) {
      const fault = badAnswer(`sent over ${megabytes(REGISTRY_LIMITS.allMetadataBytes)} of metadata in all`);
      throw new ContentError([this.diagnose(id, fault)]);
    }
    const packument = bytes && readPackument(id, tryParseJson(bytes.toString()));
    if (packument !== undefined) return packument;
    throw new ContentError([this.diagnose(id, badAnswer(`sent something else than the metadata of ${what}`))]);
  }

  /** The package's bytes, not yet checked against any hash. */
  async tarball({ id, version, tarball }: Published): Promise<Buffer> {
    const [registry, name] = [this.registryOf(id), packageNameOf(id)];
    const what = `${name}@${version}`;
    // Metadata must not send a request to another host, nor a token over plain HTTP, so only its path is taken.
    const url = new URL(`${name}/-/${name.split("/")[1]}-${version}.tgz`, registry);
    const stated = URL.canParse(tarball) ? new URL(tarball) : undefined;
    if (stated?.host === registry.host) Object.assign(url, { pathname: stated.pathname, search: stated.search });
    const bytes = await this.#get({ registry, url, what, ...PACKAGE });
    if (bytes) return bytes;
    throw new ContentError([this.diagnose(id, badAnswer(`lists ${what}, but answered 404 when asked for it`))]);
  }

  /** One page of results, as the default registry sent it. */
  async search(query: Readonly<Record<"text" | "size" | "from", string>>): Promise<unknown> {
    const registry = this.registryOf();
    const url = new URL(`-/v1/search?${new URLSearchParams(query)}`, registry);
    const bytes = await this.#get({ registry, url, what: "a search", ...METADATA });
    if (bytes) return tryParseJson(bytes.toString());
    throw new ContentError([this.diagnose(undefined, badAnswer("has no search: it answered 404"))]);
  }

  /** Null for a 404. A request's time limit starts when its turn has come. */
  async #get(request: Request): Promise<Buffer | null> {
    if (this.#running++ >= REGISTRY_LIMITS.requestsAtOnce) await new Promise<void>((go) => this.#waiting.push(go));
    try {
      return await this.#getWithRetries(request);
    } catch (error) {
      const registry = shownRegistry(request.registry);
      const fault =
        error instanceof FaultError ? error.fault : requestFault(error as RequestError, registry, request.what);
      throw new ContentError([diagnoseFile(registry, fault)]);
    } finally {
      this.#running--;
      this.#waiting.shift()?.();
    }
  }

  async #getWithRetries(request: Request): Promise<Buffer | null> {
    const { offline, retry } = this.settings.flat;
    if (offline) {
      const message = `${request.what} must come from the registry, and npm's settings say offline`;
      throw new FaultError({ code: "registry-unreachable", message, hint: 'take "offline" out of them' });
    }
    for (let retries = 0; ; retries++) {
      try {
        return await download(this.settings, request, this.#closed);
      } catch (thrown) {
        const error = thrown as RequestError;
        if (error.statusCode === 404) return null;
        const seconds = Math.max(retryAfter(error), 2 ** retries / 2);
        const mayRetry = retries < Math.min(retry.retries, REGISTRY_LIMITS.retries);
        if (!mayRetry || !isTemporary(error) || seconds > REGISTRY_LIMITS.retryAfterSeconds) throw error;
        await sleep(seconds * 1000, null, { signal: this.#closed });
      }
    }
  }
}
