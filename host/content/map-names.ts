import { GREYBOX } from "./names.ts";

export const MAPS_FOLDER = "maps";
/** Endless flat ground. It has no file. */
export const FLAT_MAP = fullMapName(GREYBOX, "flat");

export function mapPath(name: string): string {
  return `${MAPS_FOLDER}/${name}.json`;
}

export function fullMapName(mod: string, name: string): string {
  return `${mod}/map/${name}`;
}
