import { isRecord } from "../../../sdk/checks.ts";
import { sha256 } from "../../content/sha256.ts";
import { tryParseJson } from "../../runtime/attempt.ts";
import { type Hello, MAX_OTHER_TOKENS, MIN_TOKEN_LENGTH, PROTOCOL_VERSION } from "../../wire/handshake.ts";

/** Why a peer cannot join or stay. All of it is sent to the peer. */
export interface JoinRefusal {
  readonly reason: string;
  readonly details?: readonly string[];
}

export const NOT_THE_PROTOCOL = "The peer sent something that is not Modyard's protocol";

const MAX_NAME_LENGTH = 32;
const MAX_FIELD_LENGTH = 4096;

/** Parses a peer's first message, and cleans the name in it. Never throws. */
export function readHello(text: string): Hello | JoinRefusal {
  const hello = tryParseJson(text);
  if (!isRecord(hello) || hello.type !== "hello" || typeof hello.protocol !== "number") {
    return { reason: `${NOT_THE_PROTOCOL}: its first message must be a hello.` };
  }
  // The version is checked first, since another version may have different fields.
  const { protocol, name, token, password = "", ticket = "", others = [], mods } = hello;
  if (protocol !== PROTOCOL_VERSION) {
    const remedy = protocol < PROTOCOL_VERSION ? "Update Modyard, or reload the page." : "The host must update.";
    return {
      reason: `The host speaks version ${PROTOCOL_VERSION} of the protocol, and this peer version ${protocol}. ${remedy}`,
    };
  }
  if (
    !isText(name) ||
    !isText(token) ||
    !isText(password) ||
    !isText(ticket) ||
    !Array.isArray(others) ||
    others.length > MAX_OTHER_TOKENS ||
    !others.every(isText) ||
    !Array.isArray(mods) ||
    !mods.every(isListing)
  ) {
    return { reason: `${NOT_THE_PROTOCOL}: its hello is malformed.` };
  }
  if (token.length < MIN_TOKEN_LENGTH) {
    return { reason: `The token is short enough to guess. Use at least ${MIN_TOKEN_LENGTH} random characters.` };
  }
  return { type: "hello", protocol, name: cleanName(name), token, others, password, mods, ...(ticket && { ticket }) };
}

/** Derives a player's public id from their secret token. */
export function playerIdOf(token: string): string {
  return sha256(token).slice(0, 20);
}

export function isPlayerId(text: string): boolean {
  return /^[\da-f]{20}$/.test(text);
}

/** Reduces a name to one short, visible line. Markup is kept, since names are always shown as plain text. */
export function cleanName(typed: string): string {
  const visible = typed
    .replace(/[\s\u2800\u3164\uffa0\u115f\u1160]+/g, " ")
    // The two joiners are part of how emoji and several scripts are spelled.
    .replace(/(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}]/gu, "")
    .normalize("NFC")
    .replace(/([\p{M}\p{Cf}]{4})[\p{M}\p{Cf}]+/gu, "$1")
    .replace(/ +/g, " ")
    .trim();
  const name = [...visible].slice(0, MAX_NAME_LENGTH).join("").trim();
  return /[^\p{M}\p{Cf} ]/u.test(name) ? name : "Player";
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value.length <= MAX_FIELD_LENGTH;
}

function isListing(mod: unknown): boolean {
  if (!isRecord(mod) || ![mod.id, mod.version, mod.hash].every(isText) || !Array.isArray(mod.files)) return false;
  return mod.files.every((file) => isRecord(file) && isText(file.path) && isText(file.hash));
}
