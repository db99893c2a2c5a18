import { CONTENT_LIMITS } from "./content-limits.ts";

export const GREYBOX = "modyard:greybox";
export const FREEROAM = "modyard:freeroam";
export const MANIFEST = "mod.toml";
/** What `modyard types` puts in a mod for editors. The host reads neither. */
export const GENERATED = ".modyard";
export const TSCONFIG = "tsconfig.json";

export const NAME_RULE = `a name of up to ${CONTENT_LIMITS.nameLength} lower-case letters, digits, "-" and "_"`;

export function isName(text: string): boolean {
  return text.length <= CONTENT_LIMITS.nameLength && /^[a-z0-9][a-z0-9_-]*$/.test(text);
}

export function isModId(text: string): boolean {
  const parts = text.split(":");
  return parts.length === 2 && parts.every(isName);
}

/** The valid name that is most like `text`. */
export function suggestName(text: string): string {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().slice(0, CONTENT_LIMITS.nameLength);
  return plain.replace(/[^a-z0-9_]+/g, "-").replace(/^[-_]+|-$/g, "") || "name";
}

/** What operating systems and tools leave in folders. None of it belongs to a mod. */
export function isIgnored(name: string): boolean {
  return /^(\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|__MACOSX|\.git|node_modules)$/i.test(name);
}

/** By code unit, so that an order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
