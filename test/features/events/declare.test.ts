import { expect, test } from "vitest";
import { explainKey } from "../../../host/load/explain-job.ts";
import { createLoader } from "../../../host/load/workshop/load-workshop.ts";
import { loadMods } from "../../support/loading.ts";
import { mod, workshopWith } from "../../support/workshop.ts";
import { DAMAGE, game } from "./support.ts";

const BEFORE = "export function on_before() {}";
const NEEDS = '[needs]\n"t:game" = "*"\n';
const hook = (event: string) => `[[hooks]]\nevent = "${event}"\n`;

test.each([
  [NEEDS + hook("t:game/event/damge"), BEFORE, "error unknown-name", `did you mean "${DAMAGE}"?`],
  [NEEDS + hook("t:game/damage"), BEFORE, "error bad-name", `write "${DAMAGE}"`],
  [NEEDS + hook("damage"), BEFORE, "error unknown-name", `did you mean "${DAMAGE}"?`],
  [hook("damage"), BEFORE, "error unknown-name", 'in full: "author:mod/event/damage"'],
  [hook("chats"), BEFORE, "error unknown-name", 'did you mean "chat"?'],
  [hook(DAMAGE), BEFORE, "error unneeded-mod", 'add "t:game" = "*" below [needs] or [wants]'],
  [NEEDS + hook(DAMAGE) + hook(DAMAGE), BEFORE, "error duplicate-id", "remove one"],
  [NEEDS + hook(DAMAGE), "export function on_tick() {}", "warning missing-hook", "export one from server.ts"],
  [hook("chat"), BEFORE, "warning not-granted", 'add moderate = "the reason" below [asks]'],
  ["", BEFORE, "warning no-effect", "add [[hooks]]"],
  ["[asks]\nmoderate = true", BEFORE.slice(7), "error bad-value", "tell the host what it is for"],
])("%j is reported in the add-on's manifest, and the game still loads", async (manifest, script, fault, hint) => {
  const { diagnostics, loaded } = await loadMods([game(), mod("t:a", manifest, script)]);
  expect(diagnostics.map(({ severity, code }) => `${severity} ${code}`)).toEqual([fault]);
  expect(diagnostics[0]).toMatchObject({
    file: expect.stringMatching(/t\/a\/mod\.toml$/),
    hint: expect.stringContaining(hint),
  });
  expect(loaded.leftOut).toEqual(fault.startsWith("error") ? ["t:a"] : []);
});

test("a hook on a wanted mod that is absent is skipped", async () => {
  const { diagnostics, loaded } = await loadMods([mod("t:a", `[wants]\n"t:game" = "*"\n${hook(DAMAGE)}`, BEFORE)]);
  expect([diagnostics, loaded.content.events.flatMap(({ hooks }) => hooks)]).toEqual([[], []]);
});

test("explain lists an event's hooks in the order in which they run", async () => {
  const keys = { "t:a": "", "t:b": "priority = -1", "t:c": "priority = 7\nrequired = true" };
  const workshop = workshopWith(
    game(),
    ...Object.entries(keys).map(([id, more]) => mod(id, `${NEEDS}${hook("chat")}${hook(DAMAGE)}${more}`, BEFORE)),
  );
  const rowsOf = async (key: string) =>
    (await explainKey({ workshop, key }, createLoader())).entries[0].fields.map(({ name, text, setBy }) => [
      name,
      text,
      setBy.line,
    ]);
  expect(await rowsOf(DAMAGE)).toEqual([
    ["t:c", "priority 7, required", 8],
    ["t:a", "priority 0", 8],
    ["t:b", "priority -1", 8],
  ]);
  expect((await rowsOf("chat"))[0]).toEqual(["t:a", 'priority 0, lacks "moderate"', 6]);
});
