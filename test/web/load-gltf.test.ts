import { expect, test } from "vitest";
import { fileIndexOf } from "../../host/web/content/gltf/adapt-nodes.ts";
import { GltfLoading } from "../../host/web/content/load-gltf.ts";
import { read } from "../formats/gltf/support.ts";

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
