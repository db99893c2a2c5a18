import { gunzipSync } from "node:zlib";
import { FaultError } from "../../formats/diagnostic.ts";
import { megabytes } from "../../formats/wording.ts";
import { readSdkVersion } from "../../runtime/package-paths.ts";
import { loadNpm, type NpmConfig, type NpmResponse } from "./npm-libraries.ts";
import { badAnswer, type RequestError } from "./registry-faults.ts";
import { REGISTRY_LIMITS } from "./registry-limits.ts";

export interface Request {
  readonly registry: URL;
  readonly url: URL;
  /** For messages. */
  readonly what: string;
  /** The most that the answer may have, both as it is sent and decompressed. */
  readonly bytes: number;
  readonly seconds: number;
}

/**
 * Tries a request once, and follows its redirects. It does not use npm-registry-fetch for this, which reads an error's
 * body and decompresses with no limit. Rejects with a `RequestError` or a `FaultError`.
 */
export async function download(settings: NpmConfig, request: Request, cancelled: AbortSignal): Promise<Buffer> {
  const deadline = performance.now() + request.seconds * 1000;
  let { url } = request;
  for (let redirects = 0; redirects <= REGISTRY_LIMITS.redirects; redirects++) {
    cancelled.throwIfAborted();
    const ending = new AbortController();
    const end = () => ending.abort();
    const timer = setTimeout(end, Math.max(0, deadline - performance.now()));
    cancelled.addEventListener("abort", end);
    try {
      const response = await send(settings, request.registry, url, ending.signal);
      const { status, headers, body } = response;
      // Cancelling a request raises an error on its body, also when that is no longer read.
      body.on("error", () => {});
      if (status < 300) return await readBody(response, request);
      const location = status < 400 && headers.get("location");
      if (!location) {
        const failure = { statusCode: status, retryAfter: headers.get("retry-after") };
        throw Object.assign(new Error(`status ${status}`), failure) satisfies RequestError;
      }
      url = new URL(location, url);
    } finally {
      clearTimeout(timer);
      cancelled.removeEventListener("abort", end);
      end();
    }
  }
  throw new FaultError(badAnswer(`redirected over ${REGISTRY_LIMITS.redirects} times for ${request.what}`));
}

function send(settings: NpmConfig, registry: URL, url: URL, signal: AbortSignal): Promise<NpmResponse> {
  const [npm, { flat }] = [loadNpm(), settings];
  // A redirect must not take a login to another host or port, or from HTTPS to plain HTTP.
  const isRegistry = url.host === registry.host && [registry.protocol, "https:"].includes(url.protocol);
  const login = isRegistry ? npm.fetch.getAuth(url.href, { ...flat, registry: registry.href }) : undefined;
  const authorization = login?.token ? `Bearer ${login.token}` : login?.auth && `Basic ${login.auth}`;
  const { ca, localAddress, maxSockets, noProxy, strictSSL } = flat;
  return npm.request(url.href, {
    ...{ ca, localAddress, maxSockets, noProxy, strictSSL, signal },
    ...{ proxy: flat.httpsProxy || flat.proxy, cert: login?.cert || flat.cert, key: login?.key || flat.key },
    headers: {
      "user-agent": `modyard/${readSdkVersion()}`,
      "accept-encoding": "gzip",
      ...(authorization && { authorization }),
    },
    timeout: settings.isDefault("fetch-timeout") ? REGISTRY_LIMITS.silenceSeconds * 1000 : flat.timeout,
    compress: false,
    redirect: "manual",
  });
}

async function readBody({ headers, body }: NpmResponse, { what, bytes }: Request): Promise<Buffer> {
  const tooLarge = new FaultError(badAnswer(`sent over ${megabytes(bytes)} for ${what}`));
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > bytes) throw tooLarge;
  }
  const sent = Buffer.concat(chunks);
  if (!/^(x-)?gzip$/i.test(headers.get("content-encoding") ?? "")) return sent;
  try {
    return gunzipSync(sent, { maxOutputLength: bytes });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge : new FaultError(badAnswer(`sent damaged gzip for ${what}`));
  }
}
