import { ALWAYS_IN_RAPIER } from "../../../host/physics/culling/culler.ts";
import { simulationsOf } from "../../sandbox/support.ts";
import { box, script } from "../../support/session.ts";
import { mod } from "../../support/workshop.ts";

/** Code after which solids that no player is near are culled. */
export const FILL_RAPIER = `for (let at = 0; at < ${ALWAYS_IN_RAPIER}; at++) Entity.spawn("slab", { position: [at * 2, 0, -500] });`;

const ALWAYS = { kind: "all", of: [] };

/** Its script logs what it hears, and runs `kept.onSpawn` and `kept.onArrive`, and whatever is typed after /farm. */
export function farm(manifest = "", files = {}) {
  const code = `
    const kept = {};
    export function on_chat({ text }) { new Function("Entity", "kept", text)(Entity, kept); }
    export function on_spawn({ entity, by }) { console.log("spawn", entity.origin?.spawner, entity.origin?.rule, by); kept.onSpawn?.(entity); }
    export function on_despawn({ entity, target }) { console.log("despawn", entity.origin?.rule, target); }
    export function on_arrive({ entity, blockedBy }) { console.log("arrive", blockedBy); kept.onArrive?.(entity); }
    export function on_contact({ other, edge }) { if (other.kind !== "map") console.log(edge); }`;
  const archetypes = [box("sheep", [0.6, 1, 1]), box("goat", [0.4, 0.6, 0.4]), box("slab", [1, 1, 1])].join("");
  return mod("t:farm", `[[declares.command]]\nid = "farm"\n${archetypes}${manifest}`, script(code), files);
}

/** A rule as the loader gives it, with nothing in the way unless `more` says so. */
export function ruleOf(name = "sheep", more = {}) {
  return {
    ...{ key: `t:farm:${name}`, id: `farm:${name}`, mod: "t:farm", archetype: `t:farm/archetype/${name}`, category: 0 },
    ...{ weight: 1, condition: ALWAYS, perRegion: 9999, categoryPerRegion: 9999, minDistance: 0, maxDistance: 200 },
    ...more,
  };
}

export function spawnerOf(name = "field", more = {}) {
  return {
    ...{ key: `t:farm:${name}`, id: `farm:${name}`, mod: "t:farm", region: regionOf([10, 0, 10], [29, 3, 29]) },
    ...{ rules: [0], maxAlive: 4, cadence: 10, attemptsPerEval: 4, respawnDelay: 0, catchUpMax: 2, leash: 1000 },
    ...{ enabled: true, ...more },
  };
}

export function regionOf(min, max) {
  return { min, max };
}

/** Gives a function that starts these mods in this process, with the spawners and rules that it is given, and one player. */
export async function worldsOf(mods = [farm()], config = {}) {
  const begin = await simulationsOf(mods, config);
  return (spawners = [], rules = [ruleOf()], { at = [0, 0, 0], ...start } = {}) => {
    const content = { ...begin.content, population: { spawners, rules, categories: [] } };
    const peers = at ? [{ peer: 0, id: "ada", name: "ada" }] : [];
    const running = begin({ content, peers, clock: () => 0, ...start });
    const { simulation, host } = running;
    const { world } = host;
    const { table } = world;
    const place = (position, peer = 0) => running.step(0, { kind: "place", peer, position });
    if (at) place(at);
    let heard = 0;
    return {
      ...running,
      world,
      place,
      report: (index = 0) => simulation.systems.spawners.report()[index],
      /** Those alive, oldest first. */
      creatures: () =>
        [...table.slots()]
          .filter((slot) => table.isAlive(slot) && table.read(slot).origin)
          .map((slot) => ({ slot, ...table.read(slot).origin, position: table.position(slot) })),
      kill: (slot) => world.despawn(slot, host.named("t:farm").index),
      /** Has the farm run this code in the next tick. */
      run: (code) => host.named("t:farm").receive(["chat", 0, code, "farm"], -1),
      /** What the farm has logged since the last call. */
      heard() {
        const all = running.logsOf("t:farm");
        const news = all.slice(heard);
        heard = all.length;
        return news.map((line) => line.trim());
      },
      saved() {
        simulation.checkpoint();
        return running.records();
      },
    };
  };
}

/** A map's file, from rows of levels. In `cells` g is grass, s is sand and a full stop is a hole. */
export function terrain(heights, more = {}) {
  const cells = heights.map((row) => "g".repeat(row.length));
  return { "maps/land.json": JSON.stringify({ legend: { g: "grass", s: "sand" }, cells, heights, ...more }) };
}

export const ON_LAND = { session: { map: "t:farm/map/land" } };
