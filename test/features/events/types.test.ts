import { expect, test } from "vitest";
import { checkTypes } from "../../../host/load/typings/check-types.ts";
import { loadWorkshop } from "../../../host/load/workshop/load-workshop.ts";
import { mod, workshopWith } from "../../support/workshop.ts";
import { DAMAGE } from "./support.ts";

const API = `declare module "modyard/sdk" {
  interface ModApis { "t:game": { events: { damage: { player: string; amount: number } } } }
}
export {};`;
const MISTAKES = {
  "event.data.ammount = 1": 'did you mean "amount"?',
  'event.data.player = "x"': "only the fields that the event lists as changeable",
  'if (event.name === "damage") event.deny()': `did you mean "${DAMAGE}"?`,
  'events.propose("damage", { player: "x", amount: 1 })': `did you mean "${DAMAGE}"?`,
};

test("check finds a hook's wrong fields and names, and passes its right ones", async () => {
  const lines = ["event.data.amount /= event.data.player.length", ...Object.keys(MISTAKES)];
  const code = `import { type BeforeEvent, events } from "modyard/sdk"; export function on_before(event: BeforeEvent) {\n${lines.join(";\n")} }`;
  const workshop = workshopWith(
    mod("t:game", '[[declares.event]]\nid = "damage"\nchangeable = ["amount"]', undefined, { "api.d.ts": API }),
    mod("t:a", `[needs]\n"t:game" = "*"\n[[hooks]]\nevent = "${DAMAGE}"`, code),
  );
  const check = async (mods, reader) => [...(await checkTypes(mods, reader)).values()].flat();
  const { diagnostics } = await loadWorkshop({ workshop }, { check });
  expect(diagnostics.map(({ severity, line, hint }) => [severity, line, hint])).toEqual(
    Object.values(MISTAKES).map((hint, at) => ["error", at + 3, expect.stringContaining(hint)]),
  );
});
