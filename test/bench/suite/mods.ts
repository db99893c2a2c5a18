import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Files, mod, writeFiles } from "../../support/write-mods.ts";
import { HIGH, LOW, planMover, reachOf, SPACING } from "./scene.ts";

/** Budgets change no cost. These are wide so that a slow machine gives a slow figure, and no strike. */
export const LIMITS = { cpu_ms: 200, call_ms: 10_000, burst_ms: 60_000 };

export const box = (id: string, more = "") =>
  `[[declares.archetype]]\nid = "${id}"\nshape = { kind = "box", size = [1, 1, 1] }\n${more}\n`;

const LIVELY_HOOKS = `let touches = 0;
export function on_interact({ player }) { player.say("Touched " + touches + " times"); }
export function on_contact() { if (touches++ === 0) console.log("touched"); }`;

/** In the trial's own temporary folder, which goes when the trial ends. */
export function writeWorkshop(files: Files) {
  const workshop = mkdtempSync(join(tmpdir(), "workshop-"));
  writeFiles(workshop, files);
  return workshop;
}

/**
 * Mods that share the movers and the still boxes evenly. `traits` are further lines of the movers' archetypes. With `isLively`,
 * a twentieth of all in the movers' field take presses, and a twentieth report touches.
 */
export function sceneMods({ mods = 1, movers = 0, stills = 0, traits = "", isLively = false }): Files {
  const kinds = (id: string, more: string) =>
    box(id, more) +
    (isLively ? box(`${id}-press`, `${more}\ninteract = true`) + box(`${id}-touch`, `${more}\ncontact = true`) : "");
  const files = Array.from({ length: mods }, (_, index) => {
    const share = (count) => [index, index + 1].map((edge) => Math.round((count * edge) / mods));
    const script = `import { Entity, raycast } from "modyard/sdk";
${movers > 0 ? moverScript(movers, share(movers), isLively) : 'const kindOf = () => "";'}
${isLively ? LIVELY_HOOKS : ""}
${stillScript(stills, share(stills))}
export function init() {
  ${movers > 0 ? "spawnMovers();" : ""}
  spawnStills();
}
export function on_chat() {
  const [x, y, z] = Entity.find("${movers > 0 ? "mover" : "still"}")[0].position;
  console.log(raycast([x, y + 0.6, z], [0, -1, 0]).distance < 0.11 ? "solid" : "hollow");
}`;
    return mod(`bench:m${String(index).padStart(3, "0")}`, kinds("mover", traits) + kinds("still", ""), script);
  });
  return Object.assign({}, ...files);
}

/** What an author would write. It needs only `Entity`, so it also runs outside the sandbox. */
export function moverScript(count: number, [from, to] = [0, count], isLively = false) {
  return `const SPACING = ${SPACING}, LOW = ${LOW}, HIGH = ${HIGH}, REACH = ${reachOf(count)};
const kindOf = (index, x, z) =>
  !${isLively} || Math.max(Math.abs(x), Math.abs(z)) > REACH ? "" : index % 20 === 3 ? "-press" : index % 40 === 10 || index % 40 === 33 ? "-touch" : "";
${planMover}
const movers = [];
function spawnMovers() {
  for (let index = ${from}; index < ${to}; index++) {
    const [x, y, z, vx, vy, vz, cos, sin] = planMover(index, ${count});
    movers.push({ entity: Entity.spawn("mover" + kindOf(index, x, z), { position: [x, y, z] }), vx, vy, vz, cos, sin });
  }
}
export function on_tick({ dt }) {
  for (const mover of movers) {
    let [x, y, z] = mover.entity.position;
    x += mover.vx * dt;
    y += mover.vy * dt;
    z += mover.vz * dt;
    ${STEER}
    mover.entity.position = [x, y, z];
  }
}`;
}

export const STEER = `if (y < LOW || y > HIGH) { y = 2 * (y < LOW ? LOW : HIGH) - y; mover.vy = -mover.vy; }
    if (mover.sin === 0) {
      if (x < -REACH || x > REACH) { x = (x < 0 ? -2 : 2) * REACH - x; mover.vx = -mover.vx; }
      if (z < -REACH || z > REACH) { z = (z < 0 ? -2 : 2) * REACH - z; mover.vz = -mover.vz; }
    } else {
      const { vx, vz, cos, sin } = mover;
      mover.vx = vx * cos - vz * sin;
      mover.vz = vx * sin + vz * cos;
    }`;

/** On the ground, in a grid whose lanes cross at every multiple of the spacing. */
function stillScript(count: number, [from, to]: number[]) {
  const side = Math.ceil(Math.sqrt(count));
  return `function spawnStills() {
  const along = (place) => (place - ${side >> 1} + 0.5) * ${SPACING};
  for (let index = ${from}; index < ${to}; index++) {
    const [x, z] = [along(index % ${side}), along(Math.floor(index / ${side}))];
    Entity.spawn("still" + kindOf(index, x, z), { position: [x, 0.5, z] });
  }
}`;
}
