import { expect, test } from "vitest";
import { box, script, sessionOf } from "../support/session.ts";
import { mod } from "../support/workshop.ts";
import { disabledIn, FORGE, logsOf } from "./support.ts";

/** For a script: takes hold of its shared page, which the SDK keeps to itself, while it spawns something. */
const GRAB = `
  function pageOf(entity) {
    let found;
    const proto = Object.getPrototypeOf(Float64Array.prototype);
    const { set } = proto;
    proto.set = function (...args) { found = this.buffer; return set.apply(this, args); };
    const spawned = entity();
    proto.set = set;
    return [found, spawned];
  }`;

test("a mod finds no files, network, process, real clock, shared memory or other mod, and its garbage harms nothing", async () => {
  const probe = `${GRAB}
    const report = (name, work) => { try { console.log(name, work()); } catch (error) { console.log(name, error.name); } };
    export function on_tick({ tick }) {
      if (tick !== 60) return;
      const names = "process Buffer WebAssembly Intl Atomics SharedArrayBuffer WeakRef FinalizationRegistry performance Temporal XMLHttpRequest WebSocket guest script $0 planted";
      report("globals", () => names.split(" ").filter((name) => Function("return typeof " + name)() !== "undefined"));
      report("fetch", () => fetch("x"));
      report("require", () => Function("return require('node:fs')")());
      report("escape", () => console.log.constructor("return typeof process")());
      report("now", () => [Date.now(), +new Date(), +new (new Date(0).constructor)(), +new (class extends Date {})(), +Reflect.construct(Date, []), Date.parse(Date())]);
      report("zone", () => new Date(0).getTimezoneOffset());
      const [page] = pageOf(() => Entity.spawn("thing"));
      report("shared", () => [page.constructor.name, typeof page.slice, typeof page.grow, new Uint8Array(page).slice().buffer instanceof ArrayBuffer]);
      report("resizable", () => new (new Uint8Array(1).buffer.constructor)(1, { maxByteLength: 1e9 }));
      report("callers", () => Function(\`
        const found = [];
        Error.prepareStackTrace = (_, frames) => frames.flatMap((frame) => [frame.getFunction(), frame.getThis()]);
        function valueOf() { found.push(...new Error().stack, valueOf.caller); return 0; }
        new Date({ valueOf });
        new ArrayBuffer({ valueOf });
        delete Error.prepareStackTrace;
        return found.filter((each) => each?.name === "Date" || each?.name === "ArrayBuffer" || each?.host);\`)());
      report("prototype", () => ({}).planted);
    }`;
  const vandal = `${GRAB}
    let page;
    export function init() {
      [page] = pageOf(() => Entity.spawn("thing", { position: [1, 2, 3] }).setId("scribbled"));
      globalThis.planted = Object.prototype.planted = 1;
    }
    export function on_tick({ tick }) {
      if (tick > 3) return;
      new Float64Array(page, 0, 10240).fill([NaN, Infinity, 1e300][tick - 1]);
      new Uint8Array(page, 81920).fill(255);
    }`;
  const careless = `
    const refused = (work) => { try { work(); return false; } catch { return true; } };
    let old;
    export function init() { old = Entity.spawn("thing"); old.despawn(); }
    export function on_tick({ tick }) {
      if (tick !== 5) return;
      const thing = Entity.spawn("thing").setId("heir");
      const polluting = JSON.parse('{"__proto__":{"planted":1}}');
      console.log([
        () => { thing.position = [NaN, 0, 0]; },
        () => { thing.position = [1e30, 0, 0]; },
        () => { thing.scale = Infinity; },
        () => { thing.rotation = [0, 0, 0, 0]; },
        () => { old.position = [7, 7, 7]; },
        () => { Object.create(Entity.prototype).position = [7, 7, 7]; },
        () => { new Entity({ uid: 1 }).despawn(); },
        () => { thing.data = polluting; },
        () => { state.x = polluting; },
        () => storage.set("x", polluting),
        () => signals.send("x", polluting),
      ].map(refused).join());
      storage.set("__proto__", 1);
      timers.after("__proto__", 1);
    }`;
  const odd = `${FORGE}
    export function on_tick({ tick }) {
      const deep = "[".repeat(2e5) + "]".repeat(2e5);
      if (tick === 1) forge(deep);
      if (tick === 2) forge([["state", '{"a":' + deep + "}"], ["publish", deep], ["state", '{"__proto__":{"planted":1}}'], ["constructor"], ["__proto__"]]);
      if (tick === 3) forge('[["signal",null,"x",' + deep + '],["timer","x",1,false,{"__proto__":{"planted":1}}]]');
      if (tick === 4) forge("not JSON");
      if (tick !== 5) return;
      const cycle = {};
      cycle.cycle = cycle;
      let nested = [];
      for (let depth = 0; depth < 1e5; depth++) nested = [nested];
      const asked = [deep, "x".repeat(2e7), '["gone",' + deep + "]", undefined, 1n, cycle, nested, () => {}, new Uint8Array(1e6), new Proxy({}, {})];
      const refusals = asked.filter((query) => {
        JSON.stringify = () => query;
        try { mods.has("t:odd"); } catch { return true; } finally { JSON.stringify = stringify; }
      });
      console.log("refused", refusals.length, "of", asked.length, "then", mods.has("t:odd"), Object.keys(state).length);
    }`;
  const thing = box("thing", [1, 1, 1]);
  const scripts = { probe, vandal, careless, odd };
  const session = await sessionOf(
    Object.entries(scripts).map(([name, code]) => mod(`t:${name}`, thing, script(code))),
    { config: { limits: { call_ms: 5000 } } },
  );
  await session.step(60);
  expect(logsOf(session, "t:probe")).toEqual([
    "globals []",
    "fetch ReferenceError",
    "require ReferenceError",
    "escape undefined",
    `now [${Array(6)
      .fill(Date.UTC(2000, 0, 1, 0, 0, 1))
      .join(", ")}]`,
    "zone 0",
    'shared ["Object", "undefined", "undefined", true]',
    "resizable TypeError",
    "callers []",
    "prototype undefined",
  ]);
  expect(logsOf(session, "t:vandal")).toEqual([expect.stringMatching(/not a transform/)]);
  expect(logsOf(session, "t:careless")).toEqual([Array(11).fill(true).join()]);
  expect(logsOf(session, "t:odd").at(-1)).toBe("refused 10 of 10 then true 0");
  const named = (await session.entities()).filter(({ id }) => id !== "").map(({ id, position }) => [id, position]);
  expect(named).toEqual([
    ["scribbled", [1, 2, 3]],
    ["heir", [0, 0, 0]],
  ]);
  expect(disabledIn(session)).toEqual([]);
});
