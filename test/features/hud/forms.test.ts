import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ENGINE_RECORDS } from "../../../host/checkpoints/saved-forms.ts";
import { joinSession, type Peer } from "../../../host/node-peer/index.ts";
import { NodePeer } from "../../../host/node-peer/node-peer.ts";
import { replaySession } from "../../../host/testing/index.ts";
import { ByteWriter } from "../../../host/wire/bytes.ts";
import { writePeerMessage } from "../../../host/wire/peer-messages.ts";
import { simulationsOf } from "../../sandbox/support.ts";
import { script, sessionOf, takeLogs } from "../../support/session.ts";
import { folderWith, mod, workshopWith } from "../../support/workshop.ts";

const FORM = mod(
  "a:form",
  "",
  script(`
  const show = (player, max) => player.showPanel("hero", { title: "Hero", items: [
    { row: [{ input: "name", label: "Name", maxLength: 12 }, { checkbox: "brave", label: "Brave" }] },
    { slider: "height", label: "Height", min: 0.1, max, step: 0.1, value: 0.3 },
    { select: "kind", label: "Kind", options: ["elf", { value: "orc", label: "An orc" }] },
    { input: "title", label: "Title", value: "Sir", disabled: true },
    { button: "ok", label: "OK" },
  ] });
  export function on_join({ player }) { show(player, 2); }
  export function on_chat({ player }) { show(player, 1); }
  export function on_ui({ button, values }) { console.log(button, JSON.stringify(values)); }`),
);
const DEFAULTS = { name: "", brave: false, height: 0.3, kind: "elf", title: "Sir" };
const clicked = (values = {}) => `ok ${JSON.stringify({ ...DEFAULTS, ...values })}`;
const REFUSED = [
  [{ name: "thirteen long" }, "can have 12 characters"],
  [{ name: 5 }, "must be a string"],
  [{ brave: "yes" }, "true or false"],
  [{ height: 2.1 }, "from 0.1 to 2"],
  [{ height: 0.33 }, "steps of 0.1"],
  [{ kind: "An orc" }, 'one of "elf", "orc"'],
  [{ title: "King" }, "disabled"],
  [{ nmae: "" }, 'no field "nmae"'],
];

test("a click brings every field's value, also after a reload, and a replay repeats it", async () => {
  const [workshop, record] = [workshopWith(FORM), join(folderWith(), "play.rec")];
  const session = await sessionOf([], { workshop, record });
  const ada = await session.join("ada");
  expect(ada.viewText("hero")).toBe("Hero\nName Brave\nHeight\nKind\nTitle\nOK");
  await ada.click("hero", "ok");
  await ada.click("hero", "ok", { name: " <b>é\n\u202e</b>", brave: true, height: 0.1 + 0.7, kind: "orc" });
  for (const [values, why] of REFUSED) await expect(ada.click("hero", "ok", values)).rejects.toThrow(why);
  await session.reload();
  await ada.click("hero", "ok", { height: 2 });
  await ada.click("hero", null);
  const expected = [
    clicked(),
    clicked({ name: "<b>é </b>", brave: true, height: 0.8, kind: "orc" }),
    clicked({ height: 2 }),
    "null {}",
  ];
  expect(takeLogs(session, "a:form")).toEqual(expected);
  await session.close();
  const { logs } = await replaySession(record, { workshop });
  expect(logs.filter(({ mod }) => mod === "a:form").map(({ message }) => message)).toEqual(expected);
});

test("the host delivers no value that the panel does not allow, even one that it allowed a tick ago", async () => {
  const session = await sessionOf(FORM);
  const told: string[] = [];
  const peer = await NodePeer.join(session.url, {
    name: "eve",
    onNotice: (notice) => notice.type === "say" && told.push(notice.text),
  });
  onTestFinished(() => peer.leave());
  const settle = async () => {
    await peer.sync();
    await session.step(3);
    await peer.sync();
  };
  await settle();
  const click = { type: "ui", mod: "a:form", view: "hero", button: "ok" } as const;
  peer.send(...REFUSED.map(([values]) => ({ ...click, values })), click, { type: "chat", text: "shrink it" });
  await settle();
  peer.send({ ...click, values: { height: 1.5 } });
  await settle();
  expect(takeLogs(session, "a:form")).toEqual([clicked()]);
  expect(told).toEqual(Array(REFUSED.length + 1).fill(expect.stringContaining("the panel has just changed")));
});

test("a disabled field that the mod keeps changing does not get clicks refused", async () => {
  const source = script(`export function on_tick({ tick }) {
    const items = [{ input: "clock", label: "Clock", value: String(tick), disabled: true }, { button: "ok", label: "OK" }];
    for (const player of Player.all()) player.showPanel("p", { title: "", items });
  }
  export function on_ui({ values }) { console.log(values.clock); }`);
  const session = await sessionOf(mod("a:clock", "", source));
  const peer = await NodePeer.join(session.url, { name: "ada" });
  onTestFinished(() => peer.leave());
  await session.stepUntil(() => peer.findView("p"));
  const late = peer.findView("p");
  await session.step(6);
  await peer.sync();
  peer.mirror.views.set("a:clock/p", late);
  peer.click("p", "ok");
  await peer.sync();
  await session.step(1);
  expect(takeLogs(session, "a:clock")).toEqual([String(session.tick - 1)]);
});

test("an open form fits the stored form, and is checked as before once it is restored", async () => {
  const begin = await simulationsOf([FORM]);
  const ada = { peer: 0, id: "ada", name: "ada" };
  const first = begin();
  first.step(3, { kind: "join", ...ada });
  first.simulation.checkpoint();
  const [, , bytes] = first.records().find(([kind]) => kind === "player");
  expect(ENGINE_RECORDS.player.parse(JSON.parse(Buffer.from(bytes).toString())).views).toHaveLength(1);

  const second = begin({ records: first.records(), peers: [ada] });
  const out = new ByteWriter();
  for (const height of [2.1, 2])
    writePeerMessage(out, { type: "ui", mod: "a:form", view: "hero", button: "ok", values: { height } });
  second.step(1, { kind: "messages", peer: 0, bytes: out.subarray() });
  expect(second.logsOf("a:form")).toEqual([clicked({ height: 2 })]);
});

test("a program reads a panel and fills it in", async () => {
  const session = await sessionOf(FORM);
  let peer: Peer | undefined;
  void joinSession(session.url).then((joined) => (peer = joined));
  await session.stepUntil(() => peer?.view("hero"));
  onTestFinished(() => peer.leave());
  expect(peer.view("hero").items[1]).toMatchObject({ slider: "height", max: 2 });
  peer.click("hero", "ok", { name: "Bot" });
  await session.stepUntil(() => session.logs.some(({ message }) => message === clicked({ name: "Bot" })));
});

test("a wrong field throws at the author's line, and the largest form can be sent", async () => {
  const input = (id, more = {}) => ({ input: id, label: "L", ...more });
  const long = (count) => Array.from({ length: count }, (_, index) => input(`${index}`, { maxLength: 499 }));
  const cases = [
    [[{ input: "a" }], 'the label of "a" must be a string'],
    [[input("")], "cannot be empty"],
    [[input("a", { maxlength: 3 })], 'no key "maxlength"'],
    [[input("a", { maxLength: 2, value: "abc" })], "can have 2 characters"],
    [[input("a"), { row: [{ checkbox: "a", label: "L" }] }], 'two fields of a panel have the id "a"'],
    [[{ slider: "a", label: "L", min: 5, max: 1 }], "max must be"],
    [[{ slider: "a", label: "L", step: 0 }], "step must be"],
    [[{ select: "a", label: "L", options: [] }], "has no options"],
    [[{ select: "a", label: "L", options: ["x"], value: "y" }], 'must be one of "x"'],
    [[input("a")], "a form is sent by a button"],
    [long(9), "lower a maxLength"],
  ];
  const source = script(`export function on_join({ player }) {
    const attempt = (show) => { try { show(); } catch (error) { console.log(error.message); } };
    for (const [items] of ${JSON.stringify(cases)}) attempt(() => player.showPanel("p", { title: "", items }));
    attempt(() => player.showHud("h", { items: [{ checkbox: "a", label: "L" }] }));
    player.showPanel("p", { title: "", items: [...${JSON.stringify(long(8))}, { button: "ok", label: "OK" }] });
  }
  export function on_ui({ values }) { console.log(Object.values(values).join("").length); }`);
  const session = await sessionOf(mod("a:wrong", "", source));
  const ada = await session.join("ada");
  await ada.click("p", "ok", Object.fromEntries(long(8).map(({ input }) => [input, "字".repeat(499)])));
  const expected = [...cases.map(([, why]) => why), "use showPanel()", "3992"];
  expect(takeLogs(session, "a:wrong")).toEqual(expected.map((text) => expect.stringContaining(text)));
});
