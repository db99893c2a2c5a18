import { PartIndex } from "../../formats/gltf/part-paths.ts";
import { readScene } from "../../formats/gltf/read-scene.ts";
import type { SceneSource } from "../../formats/gltf/scene.ts";
import type { Bounds } from "../../formats/vectors.ts";
import { type Inspection, listed } from "./inspection.ts";

export async function inspectScene(file: SceneSource): Promise<Inspection> {
  const { scene, diagnostics } = await readScene(file);
  if (!scene) return { diagnostics };
  const { bounds, drawnBounds, triangles, animations } = scene;
  const parts = new PartIndex(scene).paths();
  const clips = animations.map(({ name, seconds }) => `${name} (${short(seconds)} s)`);
  const lines = [
    `size:       ${drawnBounds ? describe(drawnBounds) : "no geometry"}`,
    `triangles:  ${triangles}`,
    ...listed("parts:", parts),
    ...listed("animations:", clips),
  ];
  return { diagnostics, report: { value: { bounds, drawnBounds, triangles, parts, animations }, lines } };
}

function describe({ min, max }: Bounds): string {
  const size = ([0, 1, 2] as const).map((axis) => short(max[axis] - min[axis]));
  return `${size.join(" x ")} m, from [${min.map(short).join(", ")}] to [${max.map(short).join(", ")}]`;
}

function short(value: number): number {
  return Number(value.toFixed(3));
}
