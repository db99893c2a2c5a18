import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { DrawClock, poseOf, TICK_MS, Track } from "../../host/peer/interpolation.ts";
import { Mirror } from "../../host/peer/mirror.ts";
import { loadPhysics, Prediction } from "../../host/peer/prediction.ts";
import { PushedBodies } from "../../host/peer/pushed-bodies.ts";
import { ownFeetOnSeat } from "../../host/peer/riding.ts";
import { Walker } from "../../host/peer/walker.ts";
import { HostSession } from "../../host/server/session.ts";
import { ByteWriter } from "../../host/wire/bytes.ts";
import { writePeerMessage } from "../../host/wire/peer-messages.ts";
import { vec, yawOf } from "../../sdk/vectors.ts";
import { glbOf } from "../support/glb.ts";
import { mod, writeFiles } from "../support/workshop.ts";

/** 150 ms there and back. */
const DELAY_TICKS = { up: 4, down: 5 };
const STRIDE = 5 / 60;

// Each course has a stretch of the x axis to itself.
const COURSES = mod(
  "test:courses",
  `[declares]\nroles = ["gamemode"]
   [[declares.archetype]]\nid = "box"\nshape = { kind = "box", size = [1, 1, 1] }
   [[declares.archetype]]\nid = "hoist"\nscene = "hoist.glb"
   [[declares.archetype]]\nid = "crate"\nshape = { kind = "box", size = [1, 1, 1] }\nbody = "dynamic"\nmass = 10
   [[declares.archetype]]\nid = "cart"\nshape = { kind = "box", size = [1, 1, 1] }\ncontact = true`,
  `import { Entity } from "modyard/sdk";
   const box = (id, position, scale) => Entity.ensure(id, "box", { position, scale });
   export function init() {
     box("wall", [100, 1.5, 3], [40, 3, 1]);
     for (let step = 1; step < 5; step++) box("step" + step, [200, 0.15 * step, 2 + step], [4, 0.3 * step, step < 4 ? 1 : 1.5]);
     box("ferry", [300, 1, 0], [30, 0.4, 40]);
     box("lift", [400, 3, 0], [8, 0.4, 8]);
     Entity.ensure("hoist", "hoist", { position: [500, 0, 0] });
     box("turntable", [600, 1, 0], [12, 0.4, 12]);
     Entity.ensure("crate", "crate", { position: [700, 0.5, 3] });
     Entity.ensure("jammed", "crate", { position: [800, 0.5, 3] });
     box("stop", [806, 1.5, 4], [20, 3, 1]);
     Entity.ensure("cart", "cart", { position: [900, 0.5, 0] });
     Entity.ensure("press", "hoist", { position: [1000, 1, -7] });
     box("anvil", [1006, 1.5, 1], [20, 3, 1]);
   }
   export function on_join({ player }) { player.frozen = player.id.startsWith("at-1100"); }
   let [rider, angle] = [null, 0];
   export function on_contact({ entity, other }) {
     if (other.kind === "player" && !other.player.seat) (rider = other.player).sit(entity, [0, 0.5, -0.4]);
   }
   export function on_tick({ tick }) {
     const swing = 2 * Math.sin(tick / 50);
     Entity.byId("ferry").position = [300 + swing, 1, 0];
     Entity.byId("lift").position = [400, 3 + swing, 0];
     Entity.byId("hoist").part("deck").position = [swing, 3 + swing, 0];
     Entity.byId("turntable").yaw = tick / 60;
     Entity.byId("press").position = [1000, 1, -6 + 2 * Math.sin(tick / 25)];
     if (!rider?.connected) return;
     // 12 m/s, round a circle of 12 m.
     angle += 1 / 60;
     Entity.byId("cart").position = [912 - 12 * Math.cos(angle), 0.5, 12 * Math.sin(angle)];
     Entity.byId("cart").yaw = angle;
   }`,
  { "hoist.glb": glbOf([{ name: "frame", children: [{ name: "deck", box: [12, 0.4, 12] }] }]) },
);

const workshop = mkdtempSync(join(tmpdir(), "modyard-test-"));
let session: HostSession;
beforeAll(async () => {
  writeFiles(workshop, COURSES);
  await loadPhysics();
  session = await HostSession.open({ workshop, seed: 1, onLog: () => {} });
});
afterAll(async () => {
  await session?.close();
  rmSync(workshop, { recursive: true });
});

/** Drops a player at `start`, waits until they stand, and follows `intent` for 200 frames of one tick each. */
async function play(start, intent, jitter = () => 0) {
  const { archetypes, scenes } = session.loaded.content;
  const [walker, clock, tracks] = [new Walker(), new DrawClock(), new Map()];
  const [up, down, corrections, frames] = [[], [], [], []];
  const note = (entity) => walker.prediction.note(entity);
  let time = -120;
  // A hair over a tick, so that rounding never gives one frame two ticks and the next none.
  const now = () => (time + 120) * (TICK_MS + 1e-6);
  const mirror = new Mirror(() => true, {
    added(entity) {
      tracks.set(entity, new Track(poseOf(entity)));
      note(entity);
    },
    changed(entity) {
      tracks.get(entity).add(mirror.tick, entity);
      note(entity);
    },
    removed: note,
    updated(tick) {
      clock.heard(tick, now());
      walker.reconcile(mirror.own, tick);
      if (time >= 0) corrections.push(walker.correction);
    },
  });
  walker.prediction = new Prediction(mirror.entities, {
    archetype: (name) => archetypes.find((archetype) => archetype.name === name),
    collisionScene: (index) => scenes[index].scene,
  });
  const seat = session.join({
    id: `at-${start}-${session.tick}`.replaceAll(",", "-"),
    name: "ada",
    send(packet) {
      down.push([time + DELAY_TICKS.down + jitter(time), packet.slice()]);
    },
  });
  session.input({ kind: "place", peer: seat.peer, position: start });

  const pushedBodies = new PushedBodies();
  let [sent, yaw] = [0, 0];
  for (; time < 200; time++) {
    while (up[0]?.[0] <= time) session.input({ kind: "messages", peer: seat.peer, bytes: up.shift()[1] });
    await session.step(1, false);
    while (down[0]?.[0] <= time) mirror.apply(down.shift()[1]);
    const wanted = { x: 0, z: 0, jump: false, yaw, pitch: 0, ...(time >= 0 && time < 150 ? intent(time) : {}) };
    for (const move of walker.advance(now(), () => wanted)) {
      const out = new ByteWriter();
      writePeerMessage(out, move);
      up.push([time + DELAY_TICKS.up + jitter(time), out.subarray()]);
      if (time >= 0) sent++;
    }
    const tick = clock.tickAt(now());
    yaw += walker.takeTurn(tick);
    const drawn = new Map([...tracks].map(([entity, track]) => [entity.uid, { entity, track, pose: poseOf(entity) }]));
    for (const { track, pose } of drawn.values()) track.read(tick, pose);
    const ridden = drawn.get(mirror.own?.seat?.uid);
    const walked = walker.feet(now(), tick);
    const feet = (ridden && ownFeetOnSeat(mirror.own, ridden)) ?? walked;
    pushedBodies.shift(walker.prediction, drawn, feet, tick, TICK_MS);
    const below = [...drawn.values()].find(
      ({ entity }) => /box$|crate$/.test(entity.archetype) && Math.abs(entity.position[0] - start[0]) < 5,
    );
    const pose = (ridden ?? below)?.pose ?? [0, 0, 0, 0, 0, 0, 1];
    const yawOnBox = Math.sin(yaw - yawOf(pose.slice(3, 7)));
    if (time >= 0) frames.push({ feet, walked, yaw, onBox: vec.sub(feet, pose.slice(0, 3)), yawOnBox });
  }
  session.leave(seat);
  walker.prediction.close();
  const largest = Math.max(0, ...corrections);
  if (process.env.MODYARD_FIGURES) console.log(expect.getState().currentTestName, largest.toFixed(4));
  return { largest, frames, sent, host: mirror.own.position };
}

const stepsOf = (points) => points.slice(1).map((point, index) => vec.sub(point, points[index]));
const longest = (vectors) => Math.max(...vectors.map(vec.length));

test("walking shows in the next frame and is even, however packets bunch", async () => {
  const { largest, frames, sent, host } = await play(
    [0, 0, 0],
    () => ({ z: 1 }),
    (time) => Math.abs(time * 7) % 4,
  );
  const steps = stepsOf(frames.map(({ feet }) => feet));
  for (const step of steps.slice(0, 149)) expect(step[2]).toBeCloseTo(STRIDE, 3);
  expect(largest).toBeLessThan(0.001);
  expect(vec.distance(frames.at(-1).feet, host)).toBeLessThan(0.001);
  // One more says that the player stands, and then there is nothing to say.
  expect(sent).toBe(151);
});

test.each([
  ["jumping", [50, 0, 0], { z: 1, jump: true }, ([, , z]) => z > 12],
  ["sliding along a wall", [100, 0, 0], { x: 0.7, z: 0.7 }, ([x, , z]) => x > 105 && z < 2.3],
  ["climbing stairs", [200, 0, 0], { z: 0.5 }, ([, y]) => y > 1.19],
])("%s is predicted to within a centimetre", async (_, start, intent, arrived) => {
  const { largest, frames, host } = await play(start, () => intent);
  expect(host).toSatisfy(arrived);
  expect(largest).toBeLessThan(0.01);
  expect(longest(stepsOf(frames.map(({ feet }) => feet)))).toBeLessThan(2 * STRIDE);
});

test.each([
  ["a ferry", [300, 1.3, 0]],
  ["a lift", [400, 5.3, 0]],
])("standing on %s, the player is drawn still on it", async (_, start) => {
  const { frames } = await play(start, () => ({}));
  expect(longest(stepsOf(frames.map(({ feet }) => feet)))).toBeGreaterThan(0.03);
  expect(longest(frames.map(({ onBox }) => vec.sub(onBox, frames[0].onBox)))).toBeLessThan(0.01);
});

test("walking on a ferry is as even as on the ground", async () => {
  const { largest, frames } = await play([300, 1.3, 0], () => ({ z: 1 }));
  const steps = stepsOf(frames.map(({ onBox }) => onBox)).slice(0, 149);
  expect(longest(steps.map((step) => vec.sub(step, [0, 0, STRIDE])))).toBeLessThan(0.005);
  expect(largest).toBeLessThan(0.01);
});

test("a moving part of a scene carries the player smoothly too", async () => {
  const { largest, frames } = await play([500, 5.3, 0], () => ({}));
  const steps = stepsOf(frames.map(({ feet }) => feet));
  expect(longest(steps)).toBeGreaterThan(0.03);
  expect(longest(stepsOf(steps))).toBeLessThan(0.01);
  expect(largest).toBeLessThan(0.01);
});

const JITTER = (time) => Math.abs(time * 7) % 4;
const changesOf = (values) => values.slice(1).map((value, index) => value - values[index]);
const spread = (values) => Math.max(...values) - Math.min(...values);
function figure(name, value) {
  if (process.env.MODYARD_FIGURES) console.log(name, value.toFixed(4));
  return value;
}

test("a jump on a ferry is drawn straight up from its deck", async () => {
  const { frames } = await play([300, 1.3, 0], (time) => ({ jump: time % 70 === 10 }), JITTER);
  expect(spread(frames.map(({ onBox }) => onBox[1]))).toBeGreaterThan(1.1);
  // The ferry speeds up and slows down under the player, so only the steps are small, and not their sum.
  expect(figure("jump", Math.max(...changesOf(frames.map(({ onBox }) => onBox[0])).map(Math.abs)))).toBeLessThan(0.04);
});

test("a turntable turns the view evenly, and in step with its own drawing", async () => {
  const { frames } = await play([602, 1.3, 0], () => ({}), JITTER);
  for (const change of changesOf(frames.map(({ yaw }) => yaw))) expect(change).toBeCloseTo(1 / 60, 2);
  expect(figure("turntable", spread(frames.map(({ yawOnBox }) => yawOnBox)))).toBeLessThan(0.002);
});

test("a player who pushes a crate walks on evenly, with the crate drawn ahead", async () => {
  const { frames, host } = await play([700, 0, 0], () => ({ z: 1 }), JITTER);
  expect(host[2]).toBeGreaterThan(12);
  const steps = stepsOf(frames.map(({ feet }) => feet)).slice(0, 149);
  expect(figure("push", longest(steps.map((step) => vec.sub(step, [0, 0, STRIDE]))))).toBeLessThan(STRIDE / 4);
  const gaps = frames.slice(40).map(({ onBox }) => -onBox[2] - 0.8);
  expect(Math.min(...gaps)).toBeGreaterThan(-0.02);
  expect(Math.max(...gaps.slice(0, 100))).toBeLessThan(0.1);
});

test("a crate against a wall is not predicted to give way", async () => {
  const { frames, largest } = await play([800, 0, 0], () => ({ z: 1 }), JITTER);
  expect(Math.max(...frames.map(({ feet }) => feet[2]))).toBeLessThan(2.23);
  expect(largest).toBeLessThan(0.03);
});

test("a squeezed player is never drawn in the wall", async () => {
  const { frames } = await play([1000, 0, 0], () => ({ z: 0.3 }), JITTER);
  expect(Math.max(...frames.map(({ feet }) => feet[2]))).toBeLessThan(0.25);
});

test("a ride at 12 m/s round a bend is even, and the rider is drawn still on the seat", async () => {
  const { frames } = await play([900, 1.05, 0], () => ({ z: 1 }), JITTER);
  // The second is what is drawn when the seat is not sent to this player.
  for (const kind of ["feet", "walked"]) {
    const steps = stepsOf(frames.map((frame) => frame[kind]));
    expect(figure(`ride's ${kind}`, Math.max(...steps.map((step) => Math.abs(vec.length(step) - 0.2))))).toBeLessThan(
      0.005,
    );
  }
  expect(spread(frames.map(({ onBox }) => vec.length(onBox)))).toBeLessThan(1e-6);
  expect(figure("ride's heading", spread(frames.map(({ yawOnBox }) => yawOnBox)))).toBeLessThan(0.002);
});

test("a frozen player who holds the keys is never drawn moving", async () => {
  const { largest, frames } = await play([1100, 0, 0], () => ({ z: 1, jump: true }));
  expect(largest).toBeLessThan(0.001);
  expect(longest(stepsOf(frames.map(({ feet }) => feet)))).toBeLessThan(0.001);
});
