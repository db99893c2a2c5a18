import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Box3, Matrix4, Quaternion, Vector3 } from "three";
import { expect, test } from "vitest";
import { readScene } from "../../../host/formats/gltf/read-scene.ts";
import { corpusOf } from "../../support/corpus.ts";

for (const { name, path, expected } of corpusOf("gltf")) {
  test(`${name} reads as three.js draws it`, async () => {
    const { scene, diagnostics } = await readScene({
      file: name,
      bytes: readFileSync(path),
      readReferenced: (other) => ({ path: other, bytes: readFileSync(join(dirname(path), other)) }),
    });
    expect(diagnostics).toEqual([]);
    expect(scene.triangles).toBe(expected.triangles);
    expect(scene.nodes.map((node) => node.name).filter(Boolean)).toEqual(expected.nodeNames);
    expectNear(scene.bounds, expected.bbox, 1e-6);
    expectNear(scene.drawnBounds, expected.posedBbox ?? expected.bbox, 1e-6);
    const solid = "triangleBbox" in expected ? expected.triangleBbox : (expected.posedBbox ?? expected.bbox);
    expectNear(collisionBounds(scene), solid, expected.instancedTriangles ? 1e-3 : 1e-6);
  });
}

function expectNear(actual, expected, tolerance) {
  if (expected === null) return expect(actual).toBeNull();
  const wanted = [...expected.min, ...expected.max];
  const size = Math.max(1, ...wanted.map(Math.abs));
  [...actual.min, ...actual.max].forEach((value, at) => {
    expect(Math.abs(value - wanted[at])).toBeLessThan(size * tolerance);
  });
}

function collisionBounds(scene) {
  const box = new Box3();
  const matrices = [];
  for (const { parent, position, rotation, scale, mesh } of scene.nodes) {
    const matrix = new Matrix4().compose(new Vector3(...position), new Quaternion(...rotation), new Vector3(...scale));
    matrices.push(parent < 0 ? matrix : matrix.premultiply(matrices[parent]));
    const { positions, indices = [] } = scene.meshes[mesh] ?? {};
    for (const index of indices) box.expandByPoint(new Vector3().fromArray(positions, index * 3).applyMatrix4(matrix));
  }
  return box.isEmpty() ? null : { min: box.min.toArray(), max: box.max.toArray() };
}
