import { relative } from "node:path";
import type { LoadRequest } from "../../host/load/load.ts";
import { loadWorkshop } from "../../host/load/workshop/load-workshop.ts";
import { type Files, workshopWith } from "./workshop.ts";

export const GAMEMODE = '[declares]\nroles = ["gamemode"]\n';

/** A `[[declares.archetype]]`: a unit box, unless `lines` give it a scene or a shape. */
export function archetype(id: string, lines = "") {
  const form = /^(scene|shape) /m.test(lines) ? "" : 'shape = { kind = "box", size = [1, 1, 1] }\n';
  return `[[declares.archetype]]\nid = "${id}"\n${form}${lines}\n`;
}

/** Loads these mods in this process. */
export function loadMods(mods: Files[], request: LoadRequest = {}) {
  return loadFolder(workshopWith(...mods), request);
}

export async function loadFolder(workshop: string, request: LoadRequest = {}) {
  const reading = await loadWorkshop({ workshop, ...request });
  const { diagnostics, loaded } = reading;
  return {
    ...reading,
    content: loaded?.content,
    codes: diagnostics.map(({ code }) => code),
    /** Each diagnostic as "code author/mod/file:line:column". */
    places: diagnostics.map(({ code, file, line, column }) => `${code} ${relative(workshop, file)}:${line}:${column}`),
    /** The enabled mods in load order, less the built-in ones; undefined when the start is refused. */
    order: loaded?.content.mods.map(({ id }) => id).filter((id) => !id.startsWith("modyard:")),
    modOf: (id: string) => loaded?.content.mods.find((mod) => mod.id === id),
  };
}
