import { expect, test } from "vitest";
import { flattenProps, restoreProps } from "../../host/load/flat-props.ts";
import { decodeValue, encodingOf } from "../../host/runtime/value-codec.ts";
import { STREET, town } from "../features/maps/objects/support.ts";
import { archetype, loadFolder } from "../support/loading.ts";
import { workshopWith } from "../support/workshop.ts";

async function loadTown() {
  const script = `${STREET}
    defineMapObject("cart", {
      fields: z.strictObject({ mass: z.number() }),
      build: ({ fields }) => ({
        body: { shape: cylinder({ radius: 1, height: 2 }), yaw: 1, mass: fields.mass },
        collider: [{ shape: box({ size: [1, 2, 3] }), offset: [4, 5, 6] }],
      }),
    });`;
  const props = {
    lamp: { kind: "lamppost", position: [-0.1, 0], yaw: 1, scale: 2 },
    rail: { kind: "fence", position: [0, 0], end: [0, 1, 3], seed: 2 ** 50 },
    twin: { kind: "lamppost", position: [3, 3] },
    bed: { kind: "flower-bed", position: [4, 2, 4], size: [3, 2] },
    ball: { kind: "sphere", position: [1, 1], radius: 2, color: "#f00" },
    crate: { kind: "crate", position: [5, 5] },
    light: { kind: "cart", position: [6, 6], fields: { mass: 1 } },
    heavy: { kind: "cart", position: [7, 7], fields: { mass: 9 } },
  };
  const { loaded } = await loadFolder(workshopWith(town(script, props, archetype("crate"))), { map: "green" });
  expect(loaded.content.map.props).toHaveLength(8);
  return loaded;
}

test("props and archetypes reach the next process as they were, and what they shared stays shared", async () => {
  const loaded = await loadTown();
  const { content } = restoreProps(decodeValue(encodingOf(flattenProps(loaded))));
  expect(content).toStrictEqual((decodeValue(encodingOf(loaded)) as typeof loaded).content);
  const [lamp, , twin] = content.map.props.map((prop) => content.archetypes[prop.archetype]);
  expect(twin.form).toBe(lamp.form);
});

test.each([
  ["ends too soon", { numbers: Float64Array.of(0, Infinity), values: [] }],
  ["has no numbers", { numbers: { length: Infinity, 0: 0, 1: Infinity }, values: [] }],
  ["too many keys", { numbers: Float64Array.of(1, -2, 0), values: [{ ...Array(1000).fill(0) }, "", null] }],
])("lists that would cost more than their length are refused: %s", async (message, flat) => {
  const loaded = await loadTown();
  expect(() => restoreProps({ ...loaded, flat })).toThrow(message);
});
