import { expect, test } from "vitest";
import { box, script, sessionOf, takeLogs } from "../../support/session.ts";
import { mod } from "../../support/workshop.ts";

const hooksOn = (...events: string[]) => events.map((event) => `[[hooks]]\nevent = "${event}"\n`).join("");
const ASKS = '[asks]\nmoderate = "To keep order"\n';
const granted = (id: string) => ({ config: { grants: [{ mod: id, moderate: true }] } });

const GAME = mod(
  "t:game",
  `${box("lever", [1, 1, 1], "interact = true")}[[declares.action]]\nid = "dash"\nkey = "q"\n[[declares.command]]\nid = "home"`,
  script(`export function on_start() { Entity.ensure("lever", "lever", { position: [0, 1.5, 2] }); }
    export function on_join({ player }) { console.log("join", player.name); }
    export function on_interact() { console.log("interact"); }
    export function on_action({ pressed }) { console.log("action", pressed); }
    export function on_chat({ text, command }) { console.log("chat", command, text); }`),
);

test("a moderator can change chat, and deny chat, commands and joins, and the player is told why", async () => {
  const code = `export function on_before({ name, data, deny }) {
      if (name === "join" && data.name === "eve") deny("Not you.");
      if (name === "command" && data.args[0] === "far") deny(\`No /\${data.command} of \${data.mod}.\`);
      if (name === "chat" && data.text === "spam") deny("No spam.");
      else if (name === "chat") data.text = data.text.replace("darn", "d\\nrn") + " from " + Player.byId(data.player).name;
    }
    export function on_after({ name, by, allowed }) { if (!allowed) console.log("denied", name, by); }`;
  const session = await sessionOf(
    [GAME, mod("t:mod", ASKS + hooksOn("chat", "command", "join"), script(code))],
    granted("t:mod"),
  );
  const [ada, bob] = [await session.join("ada"), await session.join("bob")];
  await expect(session.join("eve")).rejects.toThrow("t:mod keeps you out of this session: Not you.");
  for (const line of ["darn", "spam", "/home far", "/home near"]) await ada.chat(line);
  expect(ada.messages).toEqual(["ada: d rn from ada", "No spam.", "No /home of t:game."]);
  expect(bob.messages).toEqual(["ada: d rn from ada"]);
  const logs = (id: string) => session.logs.filter(({ mod }) => mod === id).map(({ message }) => message);
  expect(logs("t:game")).toEqual(["join ada", "join bob", "chat null d rn from ada", "chat home near"]);
  expect(logs("t:mod")).toEqual(["denied join null", "denied chat null", "denied command null"]);
  expect(logs("")).toEqual([expect.stringContaining("eve is disconnected")]);
});

test("without the grant, a mod hooks only the presses and keys of mods that it needs or wants", async () => {
  const hooks = hooksOn("chat", "command", "join", "interact", "action");
  const code = script("export function on_before({ name, data }) { console.log(name, Object.keys(data).join()); }");
  const session = await sessionOf(
    [
      GAME,
      mod("t:friend", `${ASKS}[wants]\n"t:game" = "*"\n${hooks}`, code),
      mod("t:stranger", ASKS + hooks, code),
      mod("t:trusted", ASKS + hooksOn("interact"), code),
    ],
    granted("t:trusted"),
  );
  const ada = await session.join("ada");
  await ada.use([0, 1.5, 2]);
  await ada.act("dash");
  await ada.chat("hello");
  await ada.chat("/home");
  expect(session.logs.filter(({ mod }) => mod !== "t:game").map(({ mod, message }) => `${mod} ${message}`)).toEqual([
    "t:friend interact player,entity",
    "t:trusted interact player,entity",
    "t:friend action player,mod,action",
  ]);
});

test("a denied press or key reaches no mod, and a denied key has no release", async () => {
  const code = script(
    'export function on_before(event) { event.deny(event.name === "action" ? "Stunned!" : undefined); }',
  );
  const session = await sessionOf([
    GAME,
    mod("t:stun", `[needs]\n"t:game" = "*"\n${hooksOn("interact", "action")}`, code),
  ]);
  const ada = await session.join("ada");
  await ada.use([0, 1.5, 2]);
  await ada.act("dash");
  expect([takeLogs(session), ada.messages]).toEqual([["join ada"], ["Stunned!"]]);
});

test("a mod can kick only with the grant, and the player may come back", async () => {
  const code = script(`export function on_chat({ player, text }) {
    if (text === settings.word) { console.log(mods.may("moderate"), mods.may("move_players")); player.kick("Bye.\\u001b[2J"); }
  }`);
  const kicker = (id: string) => mod(`t:${id}`, `${ASKS}[settings]\nword = { default = "${id}" }`, code);
  const session = await sessionOf([kicker("yes"), kicker("no")], granted("t:yes"));
  const ada = await session.join("ada");
  await ada.chat("no");
  expect(takeLogs(session)).toEqual(["false false", expect.stringMatching(/modyard grant t:no .*server\.ts:2/)]);
  expect(ada.refusal).toBeNull();
  await ada.chat("yes");
  expect(ada.refusal).toContain("t:yes removed you from the session: Bye.");
  expect(takeLogs(session).join()).toMatch(/^true false,ada is disconnected[^\p{Cc}]*$/u);
  expect((await session.join("ada")).id).toBe(ada.id);
});
