import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { bundledWorkshop } from "../../host/runtime/package-paths.ts";
import { runClock } from "../../host/server/clock.ts";
import { playRecording } from "../../host/server/recording/play-recording.ts";
import { ReplayLoader } from "../../host/server/recording/replay-loader.ts";
import { HostSession } from "../../host/server/session.ts";
import { replaySession } from "../../host/testing/index.ts";
import { ByteWriter } from "../../host/wire/bytes.ts";
import { writePeerMessage } from "../../host/wire/peer-messages.ts";
import { box } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

const SCRIPT = `import { Entity, timers } from "modyard/sdk";
const say = (what) => console.log(what);
export function init() {
  timers.after("bell", 100 / 60);
  Entity.spawn("crate").lifetime = 50 / 60;
}
export function on_timer({ name }) { say(name); }
export function on_despawn() { say("gone"); }
export function on_chat({ text }) { say(text); }
export function on_signal({ name }) { say(name); timers.after("echo", 10 / 60); }`;

async function open(options = {}) {
  const logs = [];
  const workshop = options.workshop ?? workshopWith(mod("a:bell", box("crate", [1, 1, 1]), SCRIPT));
  const onLog = ({ mod, message, tick }) => mod && logs.push([message, tick]);
  const session = await HostSession.open({ workshop, onLog, ...options });
  onTestFinished(() => session.close());
  return { session, logs, workshop };
}

function play(session) {
  const [stop, steps] = [new AbortController(), []];
  const running = runClock(session, (ticks) => void steps.push(ticks), stop.signal);
  const end = () => stop.abort() ?? running;
  onTestFinished(end);
  return { steps, end };
}

function chat(session, peer, text) {
  const out = new ByteWriter();
  writePeerMessage(out, { type: "chat", text });
  session.input({ kind: "messages", peer, bytes: out.subarray() });
}

const until = (condition) => vi.waitUntil(condition, { timeout: 30_000 });

test("a session with no work sleeps, wakes for what is due or comes in, and replays exactly", async () => {
  const record = join(folderWith(), "idle.rec");
  const { session, logs, workshop } = await open({ record });
  const { steps, end } = play(session);
  await until(() => logs.length === 2);
  expect(logs).toEqual([
    ["gone", 51],
    ["bell", 100],
  ]);
  expect(Math.max(...steps)).toBeGreaterThan(20);

  await until(() => session.quietTicks === 300);
  const before = session.tick;
  session.messenger.signal("knock");
  await until(() => logs.length === 4);
  const [, tick] = logs[2];
  expect([tick - before < 300, logs[3]]).toEqual([true, ["echo", tick + 10]]);
  await end();
  await session.close();
  expect((await replaySession(record, { workshop })).differences).toEqual([]);
});

test("the bundled session has no work until a player comes", async () => {
  const { session } = await open({ workshop: bundledWorkshop });
  for (let seconds = 0; session.quietTicks < 300; seconds++) {
    expect(seconds).toBeLessThan(120);
    await session.step(60, false);
  }
  session.join({ id: "0abc", name: "ada", send() {} });
  expect(session.quietTicks).toBe(0);
  await session.step(60, false);
  expect(session.quietTicks).toBe(0);
});

test("a session does not sleep past the checkpoint that saves a mod's change", async () => {
  const script = `import { storage } from "modyard/sdk";
export function on_signal({ name }) { storage.set(name, 1); }`;
  const { session } = await open({ workshop: workshopWith(mod("a:bell", "", script)) });
  await session.step(129, false);
  expect(session.quietTicks).toBe(300);
  session.messenger.signal("paid");
  await session.step(1, false);
  expect(session.quietTicks).toBe(50);
  await session.step(50, false);
  expect(session.quietTicks).toBe(300);
});

test("in a step of several ticks, each message belongs to the tick in whose time it came", async () => {
  const record = join(folderWith(), "chat.rec");
  const workshop = workshopWith({ ...mod("a:bell", box("crate", [1, 1, 1]), SCRIPT), ...mod("a:other", "", "") });
  const { session, logs } = await open({ record, workshop });
  const { peer } = session.join({ id: "0abc", name: "ada", send() {} });
  await session.step(3, false);
  const starts = ["a", "b", "c"].map((text) => {
    chat(session, peer, text);
    return performance.now();
  });
  await session.step(3, false, starts.slice(0, 2));
  expect(logs).toEqual([
    ["a", 4],
    ["b", 5],
    ["c", 6],
  ]);
  await session.close();
  const replay = await replaySession(record, { workshop });
  expect([replay.differences, replay.logs.map(({ message, tick }) => [message, tick])]).toEqual([[], logs]);

  // Bisect stops a mod's script at a tick, which splits the step.
  for (const tick of [4, 5]) {
    const heard = [];
    await playRecording(record, {
      loader: new ReplayLoader(workshop),
      changes: { updates: new Map() },
      silence: { mod: "a:other", tick },
      onLog: ({ message, tick }) => heard.push([message, tick]),
    });
    expect(heard).toEqual(logs);
  }
});
