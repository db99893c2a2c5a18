import { expect, test } from "vitest";
import { load } from "../../host/load/load.ts";
import { runLoader } from "../../host/load/process/run-loader.ts";
import { IMPORTS, mapText, town } from "../features/maps/objects/support.ts";
import { workshopWith } from "../support/workshop.ts";

const SCRIPT = `${IMPORTS}
defineMapObject("post", {
  fields: z.strictObject({ height: z.number() }),
  build: ({ fields }) => ({ collider: { shape: box({ size: [1, fields.height, 1] }) } }),
});
defineMapObject("broken", { build(): never { throw new Error("built"); } });`;

const post = (x, height) => ({ kind: "post", position: [x, 0], fields: { height } });
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

test("a session builds only its own map, while check and pack build the others too", async () => {
  const other = { "maps/other.json": mapText({ a: { kind: "broken", position: [0, 0] } }) };
  const workshop = workshopWith(town(SCRIPT, { a: post(0, 2), b: post(3, 2), c: post(6, 5) }, "", other));
  const loaded = await load({ workshop, map: "green" });
  expect(codesOf(loaded)).toEqual([]);
  const { archetypes, map } = loaded.content;
  const heights = map.props.map(({ archetype }) => archetypes[archetype].form.pieces[0].shape.size[1]);
  expect(heights).toEqual([2, 2, 5]);

  await expect(load({ workshop, map: "other" })).rejects.toThrow(/built/);
  expect(codesOf(await runLoader("check", { workshop, map: "green" }))).toContain("build-failed");
  expect(codesOf(await runLoader("checkMapsAlone", { workshop, mod: "a:town" }))).toEqual(["build-failed"]);
});
