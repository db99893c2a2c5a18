import { CONTENT_LIMITS } from "./content-limits.ts";

export const GREYBOX = "modyard:greybox";
export const FREEROAM = "modyard:freeroam";
export const MANIFEST = "mod.toml";
/** What `modyard types` puts in a mod for editors. The host reads neither. */
export const GENERATED = ".modyard";
export const TSCONFIG = "tsconfig.json";

export const NODE_MODULES = "node_modules";

export const MAPS_FOLDER = "maps";
/** The name of the map that is endless flat ground. It has no file. */
export const FLAT_MAP = fullMapName(GREYBOX, "flat");

export function mapPath(name: string): string {
  return `${MAPS_FOLDER}/${name}.json`;
}

export function fullMapName(mod: string, name: string): string {
  return `${mod}/map/${name}`;
}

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

/** Whether a file or folder was left by an operating system or a tool, and so is not part of a mod. */
export function isIgnored(name: string): boolean {
  return isSystemFile(name) || /^(\.git|node_modules)$/i.test(name);
}

const SYSTEM_FILES = [
  // macOS. A folder's icon is a file whose name ends in a carriage return, which is U+F00D on a Windows disk.
  /^(\.DS_Store|\._.*|__MACOSX|Icon[\r\uf00d])$/i,
  // Windows, and Synology's file servers.
  /^((eh)?Thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|@eaDir)$/i,
  // Windows' alternate data streams, which WSL copies as files. The colon is U+F03A on a Windows disk.
  /[:\uf03a](Zone\.Identifier|SmartScreen|encryptable|mshield|sec\.endpointdlp|com\.(apple|dropbox)\..+)([:\uf03a]\$DATA)?$/i,
];

/** Whether the operating system made this file, rather than a user. */
export function isSystemFile(name: string): boolean {
  return SYSTEM_FILES.some((pattern) => pattern.test(name));
}

/** Compares by code unit, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** The part of a mod's id after the author. */
export function folderName(id: string): string {
  return id.slice(id.indexOf(":") + 1);
}
