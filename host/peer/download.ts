import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { isRecord } from "../../sdk/checks.ts";
import type { ModListing } from "../content/content.ts";
import { tryParseJson } from "../runtime/attempt.ts";
import { type Offer, PROTOCOL_VERSION, Route } from "../wire/handshake.ts";
import { JoinRefused } from "./join-refused.ts";

/** How to reach a host over HTTP. */
export interface HostAccess {
  /** The address of its page. Routes are relative to it, so it may be behind a proxy. */
  readonly address: string | URL;
  readonly password?: string | undefined;
  readonly signal?: AbortSignal | undefined;
  /** A request that makes no progress for this long fails. Left out, there is no limit. */
  readonly stallMs?: number | undefined;
}

/** Where a peer keeps files by their hash. Only verified bytes are put in it. */
export interface FileStore {
  has(hash: string): Promise<boolean>;
  put(hash: string, bytes: Uint8Array<ArrayBuffer>): Promise<void>;
}

export interface WantedFile {
  /** What to call it in an error. */
  readonly name: string;
  readonly hash: string;
  /** Null when the offer does not say. */
  readonly size: number | null;
}

/** Counts the bytes of the files that the store lacked. */
export interface Progress {
  readonly done: number;
  readonly total: number;
}

/** The session has a password, and none or a wrong one was given. */
export class PasswordNeeded extends JoinRefused {}

/** The address is that of a fleet's lobby, and not of one session. */
export class IsLobby extends JoinRefused {}

const AT_ONCE = 6;
const MAX_UNSIZED_BYTES = 256 * 2 ** 20;

/** Rejects with a `JoinRefused` when trying again unchanged is pointless, and with a plain error when it is not. */
export async function fetchOffer(host: HostAccess): Promise<Offer> {
  return checkOffer(await fetchJson(host, Route.offer, "The session's description"));
}

/** Rejects as `fetchOffer` does. */
export async function fetchJson(host: HostAccess, route: string, name: string, method = "GET"): Promise<unknown> {
  const response = await get(host, route, method);
  const text = await readBody(host, response, MAX_UNSIZED_BYTES, name);
  const body = tryParseJson(new TextDecoder().decode(text));
  const reason = isRecord(body) && typeof body.reason === "string" ? body.reason : null;
  if (response.status === 401) throw new PasswordNeeded(reason ?? "This session needs a password.");
  if (reason && isRecord(body) && body.lobby === true) throw new IsLobby(reason);
  if (reason && [403, 409, 410].includes(response.status)) throw new JoinRefused(reason);
  const expected = route === Route.offer ? "a host" : "a fleet's lobby";
  if (!response.ok)
    throw new Error(reason ?? `${response.url} answered ${response.status}. Is ${expected} running there?`);
  return body;
}

/** Validates an offer. Hashes become paths and URLs, so their form must be checked. */
export function checkOffer(offer: unknown): Offer {
  if (!isRecord(offer) || typeof offer.protocol !== "number") {
    throw new JoinRefused("What answers at this address is not a Modyard host. Check the address and its port.");
  }
  if (offer.protocol !== PROTOCOL_VERSION) {
    const remedy = offer.protocol > PROTOCOL_VERSION ? "Update Modyard, or reload the page." : "The host must update.";
    throw new JoinRefused(
      `The host speaks version ${offer.protocol} of the protocol, and this peer version ${PROTOCOL_VERSION}. ${remedy}`,
    );
  }
  const { name, catalog, mods } = offer;
  if (typeof name === "string" && isHash(catalog) && Array.isArray(mods) && mods.every(isListing)) {
    return offer as unknown as Offer;
  }
  throw new JoinRefused("The host's description of its session is malformed. Ask whoever runs it to update Modyard.");
}

export function filesOf(mods: readonly ModListing[]): WantedFile[] {
  return mods.flatMap(({ id, files }) =>
    files.filter(({ baked }) => !baked).map(({ path, hash, size }) => ({ name: `${path} of ${id}`, hash, size })),
  );
}

export function catalogFile(offer: Offer): WantedFile {
  return { name: "The list of archetypes", hash: offer.catalog, size: null };
}

/** Locates the map objects' views. Only a peer that draws asks, since asking makes the host run them. */
export async function fetchViewsFile(host: HostAccess): Promise<WantedFile> {
  const name = "The look of the map's objects";
  // The host answers only once it has run the views.
  const response = await get({ ...host, stallMs: host.stallMs && host.stallMs * 10 }, Route.views);
  const body = tryParseJson(new TextDecoder().decode(await readBody(host, response, 4096, name)));
  if (response.ok && isRecord(body) && isHash(body.hash) && Number.isSafeInteger(body.size)) {
    return { name, hash: String(body.hash), size: Number(body.size) };
  }
  throw new Error(`${name} could not be downloaded: the host answered ${response.status}. Try again.`);
}

/** Puts the files that the store lacks in it, each once. When it rejects, those that arrived whole stay there. */
export async function downloadFiles(
  host: HostAccess,
  files: readonly WantedFile[],
  store: FileStore,
  onProgress: (progress: Progress) => void = () => {},
): Promise<void> {
  const missing: WantedFile[] = [];
  await inParallel([...new Map(files.map((file) => [file.hash, file])).values()], async (file) => {
    if (!(await store.has(file.hash))) missing.push(file);
  });
  const total = missing.reduce((sum, { size }) => sum + (size ?? 0), 0);
  let done = 0;
  if (missing.length > 0) onProgress({ done, total });

  await inParallel(missing, async ({ name, hash, size }) => {
    const response = await get(host, Route.content + hash);
    if (!response.ok) {
      await response.body?.cancel();
      throw new Error(`${name} could not be downloaded: the host answered ${response.status}. Try again.`);
    }
    // Not crypto.subtle, which a page served over plain HTTP does not have.
    const digest = sha256.create();
    const bytes = await readBody(host, response, size ?? MAX_UNSIZED_BYTES, name, (chunk) => {
      digest.update(chunk);
      if (size !== null) done += chunk.length;
      onProgress({ done, total });
    });
    if (bytesToHex(digest.digest()) !== hash) {
      throw new JoinRefused(`${name} arrived damaged: it does not match its hash.`, [
        "If it happens again, something between you and the host is changing files.",
      ]);
    }
    await store.put(hash, bytes);
  });
}

/** Runs `ask` with a signal that also aborts after `ms`, with an error that has this message. */
export function withTimeout<T>(host: HostAccess, ms: number, message: string, ask: (host: HostAccess) => Promise<T>) {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(new Error(message)), ms);
  const signal = host.signal ? AbortSignal.any([host.signal, late.signal]) : late.signal;
  return ask({ ...host, signal }).finally(() => clearTimeout(timer));
}

async function get(host: HostAccess, route: string, method = "GET"): Promise<Response> {
  const { address, password, signal, stallMs } = host;
  const stalled = new AbortController();
  const timer = stallMs && setTimeout(() => stalled.abort(), stallMs);
  const url = new URL(`.${route}`, address);
  const headers = password ? { authorization: `Bearer ${encodeURIComponent(password)}` } : {};
  try {
    return await fetch(url, {
      method,
      headers,
      signal: signal ? AbortSignal.any([signal, stalled.signal]) : stalled.signal,
      redirect: "error",
    });
  } catch (cause) {
    signal?.throwIfAborted();
    const { code = "", message = "" } = ((cause as Error).cause ?? {}) as { code?: string; message?: string };
    if (/CERT|SSL|TLS|SIGNATURE/.test(code)) {
      const remedy =
        "Check that the address has the name on its certificate, and whether it begins with https or http.";
      throw new Error(`No secure connection to ${url.origin} could be made: ${message.trim()}. ${remedy}`, { cause });
    }
    throw new Error(`No host answers at ${url.origin}. Is it running, and is that its address?`, { cause });
  } finally {
    clearTimeout(timer);
  }
}

async function readBody(
  { stallMs }: HostAccess,
  response: Response,
  limit: number,
  name: string,
  onChunk?: (chunk: Uint8Array) => void,
): Promise<Uint8Array<ArrayBuffer>> {
  const reader = response.body?.getReader();
  const chunks: Uint8Array[] = [];
  const cutOff = (cause?: unknown): never => {
    throw new Error(`${name} was cut off on its way from the host. Try again.`, { cause });
  };
  let length = 0;
  let stalled = false;
  while (reader) {
    const timer =
      stallMs &&
      setTimeout(() => {
        stalled = true;
        reader.cancel().catch(() => {});
      }, stallMs);
    const { done, value } = await reader
      .read()
      .catch(cutOff)
      .finally(() => clearTimeout(timer));
    if (stalled) cutOff();
    if (done) break;
    length += value.length;
    if (length > limit) {
      await reader.cancel();
      throw new JoinRefused(`${name} is longer than the ${limit} bytes that it should be, so it was not kept.`);
    }
    chunks.push(value);
    onChunk?.(value);
  }
  const bytes = new Uint8Array(length);
  for (const chunk of chunks.toReversed()) {
    length -= chunk.length;
    bytes.set(chunk, length);
  }
  return bytes;
}

/** After a failure no new item is started, and the running ones finish before this rejects. */
async function inParallel<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  const failures: unknown[] = [];
  const queue = items.values();
  const worker = async (): Promise<void> => {
    for (const item of queue) {
      if (failures.length > 0) return;
      await work(item).catch((error: unknown) => failures.push(error));
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  if (failures.length > 0) throw failures[0];
}

export function isHash(value: unknown): boolean {
  return typeof value === "string" && /^[\da-f]{64}$/.test(value);
}

function isListing(mod: unknown): boolean {
  const isFile = (file: unknown): boolean =>
    isRecord(file) && typeof file.path === "string" && isHash(file.hash) && Number.isSafeInteger(file.size);
  if (!isRecord(mod) || ![mod.id, mod.version, mod.hash].every((text) => typeof text === "string")) return false;
  return Array.isArray(mod.files) && mod.files.every(isFile);
}
