import { expect, test } from "vitest";
import { MAX_JOINTS } from "../../../sdk/joint-settings.ts";
import { vec } from "../../../sdk/vectors.ts";
import { labOf, near } from "../../support/lab.ts";
import { takeLogs } from "../../support/session.ts";
import { jointMod } from "./support.ts";

async function jointLab(...args) {
  const lab = await labOf(jointMod(), ...args);
  return { ...lab, read: (id, property = "position") => lab.run(`return $("${id}").${property}`) };
}

test.each([0, 9000, -99_000])("each kind holds as it says, at x = %i", async (x) => {
  const { session, run, read } = await jointLab();
  const add = (id, z, options) =>
    run(`const x = ${x}; joints.add("${id}", { a: put("${id}", "crate", [x, 10, ${z}]), ${options} })`);
  await add("fixed", 0, 'kind: "fixed", anchor: [x + 2, 10, 0]');
  await add("hinge", 10, 'kind: "hinge", anchor: [x - 2, 10, 10], axis: [0, 0, 5], limits: [-0.5, 0]');
  await add("slider", 20, 'kind: "slider", axis: [1, 1, 0], limits: [-Math.SQRT2, 1]');
  await add("ball", 30, 'kind: "ball", anchor: [x, 10, 32]');
  await add("rope", 40, 'kind: "rope", anchor: [x, 11, 40], length: 3');
  await add("spring", 50, 'kind: "spring", anchor: [x, 12, 50]');
  await add(
    "stiff",
    60,
    'kind: "spring", anchor: [[x, 10.5, 60], [x, 12, 60]], length: 1, stiffness: 981, damping: 50',
  );
  await session.step(360);
  expect(await read("fixed")).toEqual(near([x, 10, 0], 1));
  expect(await read("hinge")).toEqual(near([x - 2 + 2 * Math.cos(0.5), 10 - 2 * Math.sin(0.5), 10], 1));
  expect(await read("slider")).toEqual(near([x - 1, 9, 20], 1));
  expect(vec.distance(await read("ball"), [x, 10, 32])).toBeCloseTo(2, 1);
  expect(await read("rope")).toEqual(near([x, 8, 40], 1));
  expect(await read("spring")).toEqual(near([x, 9.8, 50], 1));
  expect(await read("stiff")).toEqual(near([x, 10.49, 60], 1));

  await run('joints.remove("fixed"); joints.remove("unknown")');
  await session.step(120);
  expect((await read("fixed"))[1]).toBeCloseTo(0.5, 1);
  expect(takeLogs(session)).toEqual([]);
});

test("a motor keeps a speed, reaches a target, is as weak as its force, and can change in each tick", async () => {
  const { session, run, read } = await jointLab();
  await run(
    'put("d", "crate", [1, 5, 0]); kept.door = (motor, limits) => joints.add("d", { kind: "hinge", a: $("d"), anchor: [0, 5, 0], motor, limits })',
  );
  await run("kept.door({ speed: 0.02 })");
  await session.step(299);
  expect(await read("d", "yaw")).toBeCloseTo(0.1, 2);
  await run("kept.door({ target: -1 })");
  await session.step(120);
  expect(await read("d", "yaw")).toBeCloseTo(-1, 2);
  await run("kept.everyTick = () => kept.door({ speed: 1 + Math.random() }, [-2, 0.7])");
  await session.step(120);
  expect(await read("d", "yaw")).toBeCloseTo(0.7, 1);
  await run('kept.everyTick = null; kept.door(); $("d").velocity = [-1, 0, -1]');
  await session.step(20);
  expect(await read("d", "yaw")).toBeGreaterThan(0.9);

  const lift = (id, z, force) =>
    run(
      `joints.add("${id}", { kind: "slider", a: put("${id}", "crate", [0, 5, ${z}]), axis: [0, 1, 0], motor: { target: 2, force: ${force} } })`,
    );
  await lift("strong", 10, 30);
  await lift("weak", 20, 5);
  await session.step(240);
  expect([await read("strong"), await read("weak")]).toEqual([near([0, 7, 10]), near([0, 0.5, 20], 1)]);
  expect(takeLogs(session)).toEqual([]);
});

test("a lift goes to its target at a steady speed, and throws nothing", async () => {
  const { session, run, read } = await jointLab();
  await run(`const a = put("lift", "crate", [0, 5, 0]); put("load", "crate", [0, 6, 0]);
    kept.lift = (motor) => joints.add("lift", { kind: "slider", a, axis: [0, 1, 0], motor });
    kept.lift({ target: 0 })`);
  await run('kept.top = 0; kept.everyTick = () => { kept.top = Math.max(kept.top, $("load").position[1]); }');
  await run("kept.lift({ target: 3 })");
  await session.step(59);
  expect((await read("lift"))[1]).toBeCloseTo(6.5, 1);
  await session.step(180);
  expect([(await read("lift"))[1], await run("return kept.top")]).toEqual(near([8, 9], 1));
  await run("kept.lift({ target: 2.9, speed: 0.02 })");
  await session.step(179);
  expect((await read("lift"))[1]).toBeCloseTo(7.94, 2);
});

test("adding an id again keeps what has swung, unless the joint is another", async () => {
  const { session, run, read } = await jointLab();
  await run(
    'put("d", "crate", [1, 5, 0]); kept.add = (anchor, motor) => joints.add("d", { kind: "hinge", a: $("d"), anchor, motor })',
  );
  await run("kept.add([0, 5, 0], { target: 1 })");
  await session.step(120);
  await run('kept.add(vec.add($("d").position, vec.rotate([-1, 0, 0], $("d").rotation)), { target: 0 })');
  await session.step(120);
  expect(await read("d"), "an anchor that is worked out anew").toEqual(near([1, 5, 0]));
  await run("kept.add([2, 5, 0], { target: Math.PI / 2 })");
  await session.step(120);
  expect(await read("d"), "another anchor").toEqual(near([2, 5, 1]));
  await run('kept.add(); $("d").velocity = [0, 0, 0]');
  await run('$("d").position = [9, 5, 9]; kept.add()');
  await session.step(60);
  expect(await read("d"), "an end that was put elsewhere").toEqual(near([9, 5, 9]));
  await run('kept.add(); $("d").position = [9, 6, 9]');
  await session.step(60);
  expect(await read("d"), "an end that was moved after the call").toEqual(near([9, 5, 9]));
});

test("an end may be scripted, culled, attached, rescaled or without a collider, and takes its joints along when it goes", async () => {
  const { session, run, read } = await jointLab();
  await run('for (let n = 0; n < 300; n++) Entity.spawn("block", { position: [n * 3, 0, 500] })');
  await run('joints.add("a", { kind: "fixed", a: put("a", "crate", [0.3, 9, 0]), b: put("arm", "block", [0, 9, 0]) })');
  await run(
    'joints.add("b", { kind: "fixed", a: put("far", "block", [0, 60, 20]), b: put("b", "crate", [0, 9, 20]) })',
  );
  await run('joints.add("c", { kind: "rope", a: put("c", "crate", [0, 6, 40]), b: put("hook", "ghost", [0, 9, 40]) })');
  await run(
    'joints.add("e", { kind: "fixed", a: put("e", "crate", [0.3, 9.4, 0]), b: $("a") }); $("e").ignoreGroups = [1]; $("arm").group = 1',
  );
  await session.step(120);
  expect([await read("a"), await read("e")], "ends that overlap").toEqual([near([0.3, 9, 0]), near([0.3, 9.4, 0])]);

  await run(
    '$("arm").moveTo([6, 9, 0], { speed: 3 }); $("far").moveTo([0, 61, 20], { speed: 0.6 }); $("hook").attach($("a"), { offset: [0, 0, 40] }); $("hook").detach(); $("hook").position = [0, 12, 40]',
  );
  await session.step(60);
  expect(await read("a", "velocity")).toEqual(near([3, 0, 0], 1));
  await session.step(90);
  expect([await read("a"), await read("b")]).toEqual([near([6.3, 9, 0]), near([0, 10, 20])]);

  await run('$("a").scale = 2; $("b").attach($("far"), { offset: [0, -51, 0] })');
  await run('$("b").detach()');
  await session.step(240);
  expect([await read("a"), await read("b")]).toEqual([near([6.3, 9, 0]), near([0, 10, 20])]);
  expect(vec.distance(await read("c"), await read("hook"))).toBeLessThan(3.05);

  await run('$("far").despawn(); $("a").despawn()');
  await session.step(150);
  expect([(await read("b"))[1], (await read("e"))[1]]).toEqual(near([0.5, 0.5], 1));
  expect(takeLogs(session)).toEqual([]);
});

test("a wrong call throws with its remedy, and a mod joins only what it may change", async () => {
  const { session, run } = await labOf([jointMod(), jointMod("test:other")]);
  await run('put("theirs", "crate", [0, 0.5, 0])', "other");
  await run('put("a", "crate", [5, 0.5, 0]); put("s", "block", [9, 0.5, 0])');
  const errorOf = (options) =>
    run(
      `const a = $("a"); try { joints.add("j", { kind: "hinge", a, ${options} }) } catch (error) { return error.message }`,
    );
  for (const [options, message] of [
    ['kind: "weld"', 'must be one of "fixed", "hinge"'],
    ["a: player", "a joint's a must be an entity"],
    ["b: a", "two different entities"],
    ['a: $("s")', 'body = "dynamic", or use attach()'],
    ["b: Entity.find({ near: [0, 0.5, 0], within: 1 })[0]", "belongs to another mod"],
    ["anchor: [NaN, 0, 0]", "three finite numbers"],
    ["anchor: [5000, 0, 0]", "a point in the world, not an offset"],
    ["axis: [0, 0, 0]", "axis has no direction"],
    ["limits: [0, 90]", "the upper limit in radians must be a finite number from 0 to 3.14"],
    ["motor: {}", "either a speed or a target"],
    ["length: 2", "a hinge joint has no length; leave it out, or use a rope or a spring"],
    ['kind: "slider"', "a slider needs the direction"],
    ['kind: "rope"', "a rope needs something to hang from"],
    ["pivot: 1", 'there is no key "pivot"'],
  ])
    expect(await errorOf(options), options).toContain(message);

  await run(
    'kept.fill = (id, a) => { for (let n = 0; n < 1000; n++) joints.add(id + n, { kind: "ball", a }) }; kept.fill("j", $("a"))',
  );
  expect(await errorOf("")).toBe(`this mod has its limit of ${MAX_JOINTS} joints; call joints.remove() for some`);
  await run(
    'joints.add("j0", { kind: "fixed", a: $("a") }); joints.remove("j1"); joints.add("j", { kind: "ball", a: $("a") })',
  );
  await run('$("a").despawn(); kept.fill("k", put("b", "crate", [5, 0.5, 0]))');
  await run('joints.add("k0", { kind: "ball", a: $("theirs") })', "other");
  expect(takeLogs(session).filter((line) => line.startsWith("error"))).toEqual([]);
});

test("joints that cannot be satisfied leave the step running, and other mods' bodies in the world", async () => {
  const chaos = `
    const pick = (list) => list[Math.floor(Math.random() * list.length)];
    const signed = () => pick([0, 1e-9, 0.5, 3, 400]) * pick([1, -1]);
    sdk.chaos = () => {
      const ends = Array.from({ length: 30 }, (_, n) =>
        put("e" + n, pick(["crate", "crate", "anvil", "block"]), [signed(), Math.abs(signed()), signed()], { scale: pick([0, 0.01, 1, 9]) }));
      for (let n = 0; n < 100; n++) {
        const kind = pick(["fixed", "hinge", "slider", "ball", "rope", "spring"]);
        const motor = { ...pick([{ speed: pick([1000, -1000, 0]) }, { target: 3 }]), force: pick([undefined, 0, 1e9]) };
        const line = { axis: [signed(), 1e-5, signed()], limits: pick([undefined, [0, 0], [2, 3]]), motor };
        const length = pick([0, 1000, undefined]);
        const more = { hinge: line, slider: line, rope: { length }, spring: { length, stiffness: pick([0, 1e9]), damping: pick([0, 1e9]) } }[kind];
        try {
          joints.add("j" + n, { kind, a: pick(ends), b: pick([...ends, undefined]), anchor: [signed(), signed(), signed()], ...more });
        } catch (error) {
          if (!/two different|physics moves|is over/.test(error.message)) throw error;
        }
      }
      pick(ends).position = [pick([99999, -500]), 50, 0];
    };`;
  const { session, run } = await labOf([jointMod("test:lab", chaos), jointMod("test:other")], {
    config: { session: { tick_ms: 1000 } },
  });
  await run('put("aside", "crate", [-90000, 0.5, 90000]); put("amid", "crate", [0, 0.5, 1])', "other");
  for (let round = 0; round < 12; round++) {
    await run("chaos()");
    await session.step(30);
  }
  expect(takeLogs(session).filter((line) => line.startsWith("error"))).toEqual([]);
  expect(await run('return $("aside").position', "other")).toEqual(near([-90000, 0.5, 90000], 1));
  expect(await run('return vec.length($("amid").velocity)', "other")).toBeLessThanOrEqual(1000);
});
