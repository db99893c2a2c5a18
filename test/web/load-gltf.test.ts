import { expect, test } from "vitest";
import { fileIndexOf } from "../../host/web/content/gltf/adapt-nodes.ts";
import { GltfLoading } from "../../host/web/content/load-gltf.ts";
import { read, TRIANGLE, triangle } from "../formats/gltf/support.ts";

test.each([
  ["no scene", {}, [1, 0, 2]],
  ["no default scene", { scenes: [{ nodes: [2] }, { nodes: [1] }] }, [2]],
  ["an empty scene", { scenes: [{}] }, []],
  ["several scenes", { scene: 1, scenes: [{ nodes: [2] }, { nodes: [1] }] }, [1, 0]],
])("of a file with %s, the player draws the nodes that the host reads", async (_, more, expected) => {
  const text = JSON.stringify({ asset: { version: "2.0" }, nodes: [{}, { children: [0] }, {}], ...more });
  const drawn = [];
  (await new GltfLoading().load(new Blob([text]), new Map())).scene.traverse((object) =>
    drawn.push(fileIndexOf(object)),
  );
  expect(drawn.slice(1)).toEqual(expected);
  expect((await read(text)).scene.nodes.map((node) => node.fileIndex)).toEqual(expected);
});

test("a morph target changes only the attributes that it has", async () => {
  const model = triangle((model, primitive) => {
    const values = model.accessor("VEC3", TRIANGLE);
    Object.assign(primitive.attributes, { NORMAL: values, COLOR_0: values });
    primitive.targets = [{ POSITION: values }, { NORMAL: values }, { COLOR_0: values }];
  });
  const { scene } = await new GltfLoading().load(new Blob([model.glb()]), new Map());
  const { position, normal, color } = scene.children[0].geometry.morphAttributes;
  expect([position, normal, color].map((targets) => targets.map(({ array }) => array.some(Boolean)))).toEqual([
    [true, false, false],
    [false, true, false],
    [false, false, true],
  ]);
});
