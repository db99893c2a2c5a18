import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runLoader } from "../../host/load/process/run-loader.ts";
import { town } from "../features/maps/objects/support.ts";
import { workshopWith } from "../support/workshop.ts";

const page = readFileSync(new URL("../../docs/map-objects.md", import.meta.url), "utf8");
const example = (language: string) => page.split(`\`\`\`${language}\n`)[1].split("```")[0];

test("the examples in docs/map-objects.md pass check, and fields are typed by their schema", async () => {
  const more = `import { Entity, say, type MapObjectViewProps } from "modyard/sdk";
    const none = z.strictObject({});
    function railView({ placement }: MapObjectViewProps<typeof none, MapObjectPlacement.Line>) {
      return [{ shape: box({ size: [placement.length, 1, 1] }), offset: [0, 1, 0] }];
    }
    defineMapObject("rail", { placement: MapObjectPlacement.Line, fields: none, build: () => ({ bounds: { size: [1, 1, 1] } }), view: railView });
    export function init() {
      const placed = findMapObject(Entity.find("a:town/object/lamp")[0], lamp);
      if (placed) say(placed.fields.tint);
      if (placed) Entity.byUid(placed.fields.tint);
    }`;
  const workshop = workshopWith(town(example("ts") + more, JSON.parse(example("json")).props));
  const { diagnostics } = await runLoader("check", { workshop, map: "green" });
  expect(diagnostics.map(({ message }) => message)).toEqual([
    expect.stringMatching(/'string' is not assignable.*'number'/),
  ]);
});
