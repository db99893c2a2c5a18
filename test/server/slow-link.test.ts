import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { NodePeer } from "../../host/node-peer/node-peer.ts";
import { listen } from "../../host/server/http/listen.ts";
import { openMetrics } from "../../host/server/http/metrics.ts";
import { LinkWindow, WINDOW } from "../../host/server/peers/link-window.ts";
import { Profiler } from "../../host/server/profiler.ts";
import { replay } from "../../host/server/recording/replay.ts";
import { HostSession } from "../../host/server/session.ts";
import { labelMod, ticksShown } from "../support/links.ts";
import { script } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";
import { SOON } from "./support.ts";

describe("a link's window", () => {
  /** Keeps a link as full as its window allows for a minute. Gives the share of it that was used, and its last queue. */
  function fill(window: LinkWindow, bytesPerMs: number, emptyMs: number) {
    const receipts = [];
    let [sent, read, freeAt] = [0, 0, 0];
    for (let now = 0; now < 60_000; now += 50) {
      while (receipts[0]?.at <= now) {
        const { at, askedAt, upTo, unread } = receipts.shift();
        read = upTo;
        window.measured(unread, at - askedAt);
      }
      for (let room = Math.floor(window.bytes - (sent - read)); room > 0; room -= window.bytesPerReceipt) {
        const bytes = Math.min(room, window.bytesPerReceipt);
        sent += bytes;
        freeAt = Math.max(freeAt, now) + bytes / bytesPerMs;
        receipts.push({ at: freeAt + emptyMs, askedAt: now, upTo: sent, unread: sent - read });
      }
    }
    return { used: read / (60_000 * bytesPerMs), queueMs: freeAt - 60_000 };
  }

  test.each([
    [60, 20],
    [600, 1],
    [600, 300],
    [2000, 40],
  ])("fills a link of %i KB a second and %i ms, and keeps its queue short", (bytesPerMs, emptyMs) => {
    const { used, queueMs } = fill(new LinkWindow(), bytesPerMs, emptyMs);
    expect(used).toBeGreaterThan(0.9);
    expect(queueMs).toBeLessThan(400);
  });

  test("follows a link that becomes slower, longer and faster", () => {
    const window = new LinkWindow();
    fill(window, 100_000, 1);
    expect(window.bytes).toBe(WINDOW.most);
    expect(fill(window, 100, 1).queueMs).toBeLessThan(400);
    expect(fill(window, 600, 400).used).toBeGreaterThan(0.8);
    expect(fill(window, 3000, 10).used).toBeGreaterThan(0.9);
  });
});

/** A session with real sockets, which the test steps. */
async function hosted(mods, options = {}) {
  const logs = [];
  const workshop = workshopWith(...mods);
  const config = { limits: { call_ms: 1000, cpu_ms: 16, burst_ms: 5000 } };
  const session = await HostSession.open({ workshop, config, onLog: (entry) => logs.push(entry), ...options });
  const listener = await listen(session, { ...session.loaded.config.network, port: 0, banFile: null }, { env: {} });
  onTestFinished(() => listener.close().then(() => session.close()));
  async function enter(name: string, port = listener.port) {
    const chat = [];
    const onNotice = (notice) => notice.type === "chat" && chat.push(notice.text);
    const peer = await NodePeer.join(`http://127.0.0.1:${port}/`, { name, onNotice });
    onTestFinished(() => peer.leave());
    return Object.assign(peer, { chat });
  }
  return { session, workshop, port: listener.port, logs, enter };
}

/** A link to a port on loopback. After `narrow`, what the host sends passes only when `carry` lets it. */
async function linkTo(port: number) {
  let [isNarrow, queued, toPeer] = [false, Buffer.alloc(0), undefined];
  const server = createServer((peer) => {
    const host = connect(port, "127.0.0.1");
    peer.pipe(host);
    host.on("data", (bytes) => {
      if (isNarrow) [queued, toPeer] = [Buffer.concat([queued, bytes]), peer];
      else peer.write(bytes);
    });
    for (const end of [peer, host]) end.on("error", () => {}).on("close", () => [peer.destroy(), host.destroy()]);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  function carry(bytes: number) {
    toPeer?.write(queued.subarray(0, bytes));
    queued = queued.subarray(bytes);
  }
  const widen = () => {
    isNarrow = false;
    carry(Infinity);
  };
  return { port: server.address().port, carry, widen, narrow: () => (isNarrow = true), queued: () => queued.length };
}

test("a flood of labels costs a player on a slow link no chat, names its mod, and leaves a replay the same", async () => {
  const record = join(folderWith({}), "session.rec");
  const mods = [labelMod("test:flood", 500, { until: 600 }), labelMod("test:calm", 3)];
  const { session, workshop, port, logs, enter } = await hosted(mods, { record });
  const link = await linkTo(port);
  const [slow, fast] = [await enter("slow", link.port), await enter("fast")];
  const lines = [];
  let longestQueue = 0;
  link.narrow();
  while (session.tick < 600) {
    if (session.tick % 60 === 0) fast.send({ type: "chat", text: lines[lines.push(`at ${session.tick}`) - 1] });
    await fast.sync();
    await session.step(3, false);
    link.carry(30_000);
    longestQueue = Math.max(longestQueue, link.queued());
  }
  link.widen();
  const caughtUp = async () => {
    await session.step(3, false);
    return [slow, fast].map(({ mirror }) => Math.min(...ticksShown(mirror, "test:flood")));
  };
  await expect.poll(caughtUp, SOON).toEqual([600, 600]);

  expect(slow.chat).toEqual(lines);
  expect(longestQueue).toBeLessThan(WINDOW.most + 100_000);
  expect(fast.bytesReceived).toBeGreaterThan(1.5 * slow.bytesReceived);
  expect(logs.filter(({ level }) => level === "warn").map(({ mod }) => mod)).toEqual(["test:flood"]);
  await session.close();
  expect((await replay(record, { workshop })).differences).toEqual([]);
});

test("a link keeps its budget when the world is built anew", async () => {
  const { session, port, enter } = await hosted([labelMod("test:signs", 2000, { until: 3 })]);
  const link = await linkTo(port);
  const ada = await enter("ada", link.port);
  link.narrow();
  await session.step(6, false);
  await session.step(3, false);
  await session.step(3, false);
  const [seat] = session.seats.values();
  const { send } = seat;
  let sent = 0;
  seat.send = (packet) => {
    sent += packet.length;
    return send(packet);
  };
  await session.reload(session.loaded, { force: true });
  await session.step(0, true);
  expect(sent).toBeGreaterThan(0);
  expect(sent).toBeLessThan(WINDOW.first);
  link.widen();
  const signs = () => session.step(3, false).then(() => ticksShown(ada.mirror, "test:signs").length);
  await expect.poll(signs, SOON).toBe(2000);
});

test("the bytes of a mod's HUDs are in its metric and its profile", async () => {
  const code = `export function on_tick({ tick }) {
    for (const player of Player.all()) player.showHud("big", { items: Array(20).fill({ text: String(tick).padEnd(400, ".") }) });
  }`;
  const { session, enter } = await hosted([mod("test:hud", "", script(code))]);
  const [metrics, profiler] = [await openMetrics(), new Profiler(session)];
  metrics.watch("default", session, profiler);
  const ada = await enter("ada");
  for (let sends = 0; sends < 20; sends++) await session.step(3, false).then(() => ada.sync());
  await profiler.sample();
  const counted = Number(/mod_wire_bytes_total\{.*"test:hud"\} (\d+)/.exec(await metrics.render())[1]);
  expect(counted).toBeGreaterThan(50_000);
  expect(counted / ada.bytesReceived).toBeCloseTo(1, 1);
  expect(profiler.profile.mods.find(({ id }) => id === "test:hud").wireBytes).toEqual([counted]);
});
