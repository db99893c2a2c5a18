import { CONTENT_LIMITS } from "../../../content/content-limits.ts";
import { readStoredText, writeStoredText } from "../../../content/stored-text.ts";
import type { Fault } from "../../../formats/diagnostic.ts";
import type { MapVersion } from "./map-file.ts";

const LIMIT = { bytes: CONTENT_LIMITS.mapBytes, hint: "remove some props, or split the map" };

export function readStoredMap(path: string): MapVersion | Fault {
  return readStoredText(path, LIMIT);
}

export function writeStoredMap(path: string, text: string, revision: string | null): MapVersion | Fault {
  return writeStoredText(path, text, revision, LIMIT);
}
