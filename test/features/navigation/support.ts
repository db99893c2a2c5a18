import { expect } from "vitest";
import { vec } from "../../../sdk/vectors.ts";
import { simulationsOf } from "../../sandbox/support.ts";
import { box } from "../../support/session.ts";
import { mod } from "../../support/workshop.ts";

const ARCHETYPES = [
  box("slab", [1, 1, 1]),
  box("walker", [0.6, 1, 0.6]),
  box("crate", [0.6, 1, 0.6], 'body = "dynamic"'),
].join("");

/** It runs the code that it is sent. `wall(x, z, width, depth)` and `walker(id, x, z)` spawn on the flat map. */
export function yard(name = "yard", manifest = "", files = {}) {
  const code = `import { Entity, Player, findPath, joints } from "modyard/sdk";
    const kept = {};
    const wall = (x, z, width, depth, yaw = 0) => Entity.spawn("slab", { position: [x, 1.5, z], scale: [width, 3, depth], yaw });
    const walker = (id, x, z, kind = "walker") => Entity.spawn(kind, { position: [x, 0.5, z] }).setId(id);
    const names = { Entity, Player, findPath, joints, kept, wall, walker };
    export function on_chat({ text }) {
      const value = new Function(...Object.keys(names), text)(...Object.values(names));
      if (value !== undefined) console.log("=" + JSON.stringify(value));
    }
    export function on_tick() { kept.tick?.(); }
    export function on_arrive({ target, blockedBy }) { console.log(target, blockedBy); }`;
  return mod(`t:${name}`, `[[declares.command]]\nid = "${name}"\n${ARCHETYPES}${manifest}`, code, files);
}

/** Gives a function that starts these mods in this process, with the player "ada" out of the way. */
export async function yardsOf(mods = [yard()], config = {}) {
  const begin = await simulationsOf(mods, config);
  return (start = {}) => {
    const running = begin({ peers: [{ peer: 0, id: "ada", name: "ada" }], clock: () => 0, ...start });
    const { simulation, host, step } = running;
    const place = (position) => step(0, { kind: "place", peer: 0, position });
    place([-90, 0, -90]);
    const lines = [];
    const read = new Map();
    function heard() {
      for (const { id } of host.mods) {
        const all = running.logsOf(id);
        lines.push(...all.slice(read.get(id) ?? 0).map((line) => line.trim()));
        read.set(id, all.length);
      }
      return lines.splice(0);
    }
    /** Takes one tick, and gives what the code returns. */
    function run(code, name = "yard") {
      host.named(`t:${name}`).receive(["chat", 0, code, name], -1);
      step();
      const all = heard();
      lines.push(...all.filter((line) => !line.startsWith("=")));
      const answer = all.find((line) => line.startsWith("="));
      return answer && JSON.parse(answer.slice(1));
    }
    const at = (id) => simulation.entities().find((entity) => entity.id === id).position;
    /** Steps until so many lines are logged, and gives them with the course of one entity. */
    function follow(id, count = 1, within = 3000) {
      const [said, course] = [[], [at(id)]];
      while (said.push(...heard()) < count) {
        expect(course.length, `only ${said.length} arrived, and ${id} is at ${course.at(-1)}`).toBeLessThan(within);
        step();
        course.push(at(id));
      }
      return { said, course, end: course.at(-1) };
    }
    const path = (from, to, radius = 0.3) => run(`return findPath([${from}], [${to}], { radius: ${radius} })`);
    return {
      ...running,
      world: host.world,
      place,
      run,
      heard,
      at,
      follow,
      path,
      report: () => simulation.systems.navigation.report(),
    };
  };
}

export function lengthOf(corners) {
  return corners.reduce((sum, corner, at) => sum + vec.distance(corner, corners[at - 1] ?? corner), 0);
}

/** The distance from a point to a wall that is given as `[x, z, width, depth, yaw]`. */
export function gapTo([x, z, width, depth, yaw = 0], point) {
  const [a, b] = [point[0] - x, point[2] - z];
  const [along, across] = [a * Math.cos(yaw) - b * Math.sin(yaw), a * Math.sin(yaw) + b * Math.cos(yaw)];
  return Math.hypot(Math.max(0, Math.abs(along) - width / 2), Math.max(0, Math.abs(across) - depth / 2));
}

export const build = (walls) => walls.map((wall) => `wall(${wall});`).join("");

/** A pen of 8 m round the origin, with a gap in the middle of its side at z = -4. */
export const pen = (gap) => [
  [0, 4, 8, 0.2],
  [-4, 0, 0.2, 8],
  [4, 0, 0.2, 8],
  [-2 - gap / 4, -4, 4 - gap / 2, 0.2],
  [2 + gap / 4, -4, 4 - gap / 2, 0.2],
];
