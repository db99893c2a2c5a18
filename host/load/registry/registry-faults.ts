import type { Fault } from "../../formats/diagnostic.ts";

/** Why a request failed. It has a status if the registry answered. */
export interface RequestError extends Error {
  readonly code?: string;
  readonly type?: string;
  readonly statusCode?: number;
  readonly retryAfter?: string | null;
}

const CHECK_SETTINGS = "check the network, and npm's registry and proxy settings; then run this again";

/** Whether the same request may go better later. These are the statuses that npm itself retries. */
export function isTemporary(error: RequestError): boolean {
  const { statusCode: status, code = "" } = error;
  if (status !== undefined) return [408, 420, 429].includes(status) || status >= 500;
  return isTimeout(error) || /^(ECONNRESET|ECONNREFUSED|EPIPE|EAI_AGAIN)$/.test(code);
}

/** The seconds that an answer's Retry-After asks for, which it gives as a number or a date. */
export function retryAfter(error: RequestError): number {
  const value = error.retryAfter?.trim() ?? "";
  const seconds = /^\d+$/.test(value) ? Number(value) : Math.ceil((Date.parse(value) - Date.now()) / 1000);
  return Math.max(seconds || 0, 0);
}

/** Words a failed request for `what`. It does not quote the error's message, whose address may have a password in it. */
export function requestFault(error: RequestError, registry: string, what: string): Fault {
  const { statusCode: status } = error;
  const answered = `answered ${status} when asked for ${what}`;
  if (status === 401 || status === 403) {
    const hint = `log in with "npm login --registry ${registry}", as a user who may read it`;
    return { code: "registry-denied", message: `the registry refuses access: it ${answered}`, hint };
  }
  if (status === 429) {
    const wait = retryAfter(error);
    const hint = `run this again ${wait > 0 ? `in ${wait} s` : "later"}`;
    return { code: "registry-busy", message: `the registry has had too many requests: it ${answered}`, hint };
  }
  if (status !== undefined) return badAnswer(answered);
  const message = isTimeout(error)
    ? `the registry was too slow in sending ${what}`
    : `the registry cannot be reached for ${what} (${error.code ?? error.name})`;
  return { code: "registry-unreachable", message, hint: CHECK_SETTINGS };
}

/** `what` completes "the registry …". */
export function badAnswer(what: string): Fault {
  const hint = "check that this is the address of an npm registry, or run this again later";
  return { code: "bad-registry-answer", message: `the registry ${what}`, hint };
}

function isTimeout({ name, code = "", type = "" }: RequestError): boolean {
  return name === "AbortError" || /TIMEOUT|TIMEDOUT/.test(code) || type.endsWith("timeout");
}
