import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { savedCalls } from "../../host/features/services/saved-forms.ts";
import { startHost } from "../../host/index.ts";
import { SaveFile } from "../../host/saves/save-file.ts";
import { HostSession } from "../../host/server/session.ts";
import { replaySession, startSession } from "../../host/testing/index.ts";
import { childOf } from "../support/processes.ts";
import { script, sessionOf, takeLogs } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

const NAMES = ["echo", "slow", "throws", "large", "odd", "missing", "secret"];
/** Asks for what the host signals, and logs each reply. */
const asker = (id = "a:asker", more = "") =>
  mod(
    id,
    `[declares]\nservices = ${JSON.stringify(NAMES)}`,
    script(`
      export function on_signal({ from, name, data, reply }) {
        if (name === "ask") for (let i = 0; i < (data.times ?? 1); i++) mods.request("host", data.service, data.data);
        if (name === "replies") reply(state.replies ?? []);
        if (name === "who") reply(from);
        if (name === "throw") throw new Error("no");
      }
      export function on_reply({ from, name, ok, value, error }) {
        (state.replies ??= []).push(from + " " + name + " " + (ok ? JSON.stringify(value) : error));
      }
      ${more}`),
  );
const grant = (id = "a:asker") => ({ mod: id, services: NAMES.filter((name) => name !== "secret") });
const config = { grants: [grant()] };
const ask = (session, service: string, data = null, times = 1) =>
  session.signal("ask", { service, data, times }, { to: "a:asker" });
const repliesIn = (session, id = "a:asker") => session.request(id, "replies");

/** A service whose calls the test answers. */
function slowService() {
  const answers = [];
  return { answers, slow: vi.fn(() => new Promise((resolve) => answers.push(resolve))) };
}

test("every request to a service ends in one reply, and a replay needs no service", async () => {
  const [workshop, record] = [workshopWith(asker()), join(folderWith(), "play.rec")];
  const secret = vi.fn();
  const services = {
    echo: async (data, caller) => ({ data, ...caller }),
    slow: () => new Promise(() => {}),
    throws: () => Promise.reject(new Error("cannot open /srv/scores.db\n\u001b[31m")),
    large: () => "x".repeat(17 * 1024),
    odd: (data) => [undefined, 1n, new Date(), { toJSON: () => 1 }][data],
    secret,
  };
  const session = await startSession({ workshop, record, config, services });
  for (const name of NAMES) if (name !== "odd") ask(session, name, "hi");
  for (const kind of [0, 1, 2, 3]) ask(session, "odd", kind);
  await session.step(2);
  expect((await repliesIn(session)).sort()).toEqual([
    'host echo {"data":"hi","mod":"a:asker"}',
    ...["host large failed", "host missing absent", "host odd failed", "host odd failed", "host odd failed"],
    ...["host odd null", "host secret absent", "host throws failed"],
  ]);
  expect(secret).not.toHaveBeenCalled();
  expect(takeLogs(session)).toEqual(
    expect.arrayContaining([
      'error: The service "throws" failed on a request of a:asker: cannot open /srv/scores.db\\n\\u001b[31m',
      expect.stringMatching(/"odd" failed .* is the BigInt 1n,/),
      expect.stringMatching(/"large" failed .* over its limit of 16 KB/),
      expect.stringMatching(/"secret", which it is not granted; .* modyard grant a:asker/),
      expect.stringMatching(/"missing", which this host does not have/),
    ]),
  );
  await session.step(600);
  expect((await repliesIn(session)).slice(9)).toEqual(["host slow unanswered"]);
  ask(session, "shop");
  await session.step();
  expect(takeLogs(session).at(-1)).toMatch(/does not declare the service "shop".*a\/asker\/server.ts:3/);
  await session.close();
  expect(await replaySession(record, { workshop })).toMatchObject({ ticks: session.tick, differences: [] });
});

test("the host signals mods and asks them, as the sender host", async () => {
  const mute = mod("a:mute", "", "export function on_signal({ from, name, data }) { console.log(from, name, data); }");
  const session = await sessionOf([asker(), mute]);
  session.signal("news", 7);
  session.signal("private", null, { to: "a:asker" });
  expect(await session.request("a:asker", "who")).toBe("host");
  expect(takeLogs(session, "a:mute")).toEqual(["host news 7"]);
  await expect(session.request("a:asker", "throw")).rejects.toMatchObject({ code: "failed" });
  await expect(session.request("a:mute", "who")).rejects.toMatchObject({ code: "unanswered" });
  await expect(session.request("a:gone", "who")).rejects.toThrow('a:gone did not answer "who": it is not running.');
  await expect(session.request("asker", "who")).rejects.toThrow('looks like "author:mod"');
  expect(() => session.signal("news", new Map())).toThrow("JSON cannot hold");
  await session.close();
  expect(() => session.signal("news")).toThrow("closed");
  await expect(startSession({ services: { shop: 1 } })).rejects.toThrow('the service "shop" must be a function');
  await expect(startSession({ services: { "My Shop"() {} } })).rejects.toThrow("lower-case letters");
});

test("a mod's flood of requests is refused, and another mod's are answered", async () => {
  const { slow } = slowService();
  const echo = vi.fn(() => 1);
  const grants = [grant(), grant("b:calm")];
  const session = await sessionOf([asker(), asker("b:calm")], { config: { grants }, services: { slow, echo } });
  for (let round = 0; round < 3; round++) {
    ask(session, "echo", null, 90);
    await session.step(2);
  }
  expect(echo).toHaveBeenCalledTimes(120);
  await session.step(60);
  ask(session, "slow", null, 1000);
  session.signal("ask", { service: "echo" }, { to: "b:calm" });
  await session.step(2);
  expect(slow).toHaveBeenCalledTimes(100);
  expect(await repliesIn(session, "b:calm")).toEqual(["host echo 1"]);
  expect(takeLogs(session)).toEqual([expect.stringContaining('so some get "busy"')]);
});

test("a request that waits at a reload, a disable or a save ends in a reply, and is not made again", async () => {
  const [workshop, save] = [workshopWith(asker()), join(folderWith(), "world.db")];
  const { slow, answers } = slowService();
  const first = await startSession({ workshop, save, config, services: { slow } });
  for (const data of [0, 1, 2, 3]) ask(first, "slow", data);
  await first.step();
  await first.reload();
  answers[0]("after a reload");
  await first.step(2);
  await first.command("disable a:asker");
  answers[1]("while disabled");
  await first.step(2);
  await first.command("enable a:asker");
  await first.step(2);
  answers[2]("at the close");
  await new Promise(setImmediate);
  await first.close();

  const file = new SaveFile(save, false);
  const [, , record] = file.read().find(([kind, key]) => kind === "mod" && key === "a:asker");
  file.close();
  expect(savedCalls.parse(JSON.parse(Buffer.from(record).toString()).services).waiting).toHaveLength(1);
  const second = await sessionOf([], { workshop, save, config, services: { slow } });
  await second.step(2);
  expect(await repliesIn(second)).toEqual(
    ['"after a reload"', '"while disabled"', '"at the close"', "failed"].map((end) => `host slow ${end}`),
  );
  expect(slow).toHaveBeenCalledTimes(4);
});

test("a request that is over 10 s old fails when an enable or a rollback brings it back", async () => {
  const [{ slow }, logs] = [slowService(), []];
  const session = await HostSession.open({
    ...{ workshop: workshopWith(asker()), config, services: { slow } },
    ...{ lockstep: true, onLog: ({ message }) => logs.push(message) },
  });
  onTestFinished(() => session.close());
  // Unlike the harness, a real host takes no step between a command and the next tick.
  async function replies() {
    await session.step(2, false);
    const answer = session.messenger.request("a:asker", "replies");
    await session.step(2, false);
    return answer;
  }
  ask(session.messenger, "slow");
  await session.step(3, false);
  await session.disable("a:asker");
  await session.reload(session.loaded, { force: true });
  await session.step(900, false);
  await session.enable("a:asker");
  expect(await replies()).toEqual(["host slow failed"]);

  ask(session.messenger, "slow");
  await session.step(3, false);
  const { undo } = await session.rollback({ to: "10s" });
  await session.step(900, false);
  await session.rollback({ to: undo });
  expect(await replies()).toEqual(["host slow failed", "host slow failed"]);
  expect(logs.join()).not.toContain("got no answer");
});

test("an answer that is on its way when its mod is disabled comes when the mod is enabled", async () => {
  const session = await HostSession.open({
    ...{ workshop: workshopWith(asker()), config, services: { echo: () => "kept" } },
    ...{ lockstep: true, onLog: () => {} },
  });
  onTestFinished(() => session.close());
  ask(session.messenger, "echo");
  await session.step(1, false);
  await Promise.all(session.messenger.running);
  await session.step(0, false);
  await session.disable("a:asker");
  await session.step(900, false);
  await session.enable("a:asker");
  const replies = repliesIn(session.messenger);
  await session.step(2, false);
  expect(await replies).toEqual(['host echo "kept"']);
});

test("a signal to a mod that is not in the session is warned of once", async () => {
  const session = await sessionOf(asker());
  for (const _ of [1, 2]) session.signal("news", null, { to: "a:askr" });
  expect(takeLogs(session)).toEqual([expect.stringMatching(/^warn: .* for a:askr, .*did you mean "a:asker"/)]);
});

test("the same request after a reset is a new call", async () => {
  let calls = 0;
  const starter = asker("a:asker", 'export function init() { mods.request("host", "echo"); }');
  const session = await sessionOf(starter, { config, services: { echo: () => ++calls } });
  await session.step(2);
  await session.command("reset a:asker");
  await session.step(2);
  expect(await repliesIn(session)).toEqual(["host echo 2"]);
});

test.runIf(process.platform === "linux")("a crash neither calls a service twice nor loses an answer", async () => {
  // The request in on_start changes the numbers of those that the recovery repeats.
  const workshop = workshopWith(asker("a:asker", 'export function on_start() { mods.request("host", "missing"); }'));
  const record = join(folderWith(), "play.rec");
  const { slow, answers } = slowService();
  let count = 0;
  const session = await startSession({ workshop, record, config, services: { slow, echo: () => ++count } });
  ask(session, "slow", "before the checkpoint");
  await session.step(65);
  ask(session, "echo", "same", 2);
  ask(session, "slow", "after it");
  await session.step(5);
  for (const answer of answers) {
    process.kill(childOf(process.pid, "simulation"), "SIGKILL");
    await session.step(2);
    answer(answers.indexOf(answer));
    await session.step(2);
  }
  const replies = (await repliesIn(session)).filter((line) => !line.includes("missing"));
  expect(replies).toEqual(["host echo 1", "host echo 2", "host slow 0", "host slow 1"]);
  expect([count, slow.mock.calls.length]).toEqual([2, 2]);
  await session.close();
  expect(await replaySession(record, { workshop })).toMatchObject({ ticks: session.tick, differences: [] });
});

test("a declared service is an ask until it is granted, and a warning only where the host has it", async () => {
  const manifest = '[declares]\nservices = ["shop", "mail"]\n';
  const workshop = workshopWith(
    mod("a:plain", manifest),
    mod("a:polite", `${manifest}[asks]\nservices = "To sell hats"`),
    mod("a:vague", '[asks]\nservices = "For something"'),
  );
  const grants = [{ mod: "a:polite", services: ["mail"] }];
  async function warnings(services) {
    const host = await startHost({ workshop, port: 0, config: { grants }, services });
    await host.close();
    return host.diagnostics.map(({ message }) => message);
  }
  expect(await warnings({})).toEqual(["this mod declares no service"]);
  expect(await warnings({ shop() {}, mail() {} })).toEqual([
    'a:plain asks for services, which lets it call "shop" and "mail" in the program that embeds the host. It gives no reason',
    'a:polite asks for services, which lets it call "shop" in the program that embeds the host. Its reason: "To sell hats"',
    "this mod declares no service",
  ]);
});
