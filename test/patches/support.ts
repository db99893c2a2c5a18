import { glbOf } from "../support/glb.ts";
import { archetype } from "../support/loading.ts";
import { type Files, mod } from "../support/workshop.ts";

export const ZOMBIE = "ada:game/archetype/zombie";
export const needs = (id = "ada:game") => `[needs]\n"${id}" = "^1"\n`;
export const wants = (...ids: string[]) => `[wants]\n${ids.map((id) => `"${id}" = "^1"\n`).join("")}`;
export const patch = (lines: string, target = ZOMBIE) => `[[patches.archetype]]\ntarget = "${target}"\n${lines}\n`;
export const extend = (id: string, base = ZOMBIE, lines = "") =>
  `[[declares.archetype]]\nid = "${id}"\nextends = "${base}"\n${lines}\n`;
export const settings = (lines: string) => `[patches.settings."ada:game"]\n${lines}\n`;

/** A model with one box for each of these parts, side by side. */
export const modelOf = (...parts: string[]) =>
  glbOf(parts.map((name, at) => ({ name, box: [0.5, 1, 0.5], position: [at * 0.5, 0, 0] })));

/** A mod with the setting `day` and the archetype `zombie`, which is a unit box unless `lines` give it a form. */
export const game = (lines = "", script?: string, files: Files = {}) =>
  mod("ada:game", `${archetype("zombie", lines)}[settings.day]\ndefault = 600\nmin = 10\n`, script, {
    "zombie.glb": modelOf("head", "arm"),
    ...files,
  });

/** A mod that needs the game. `manifest` begins on line 5. */
export const addOn = (id: string, manifest: string, files: Files = {}) => mod(id, needs() + manifest, undefined, files);

/** A map's ground, 32 m wide. */
export const LAWN = { legend: { g: "grass" }, cells: Array(4).fill("gggg"), cellSize: 8 };
