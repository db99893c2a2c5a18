import { defaultFields } from "../../../../sdk/fields.ts";
import { ONE, UNTURNED } from "../../../../sdk/vectors.ts";
import type { Archetype } from "../../../content/content.ts";
import { LevelGround } from "../../../content/ground/level-ground.ts";
import { LevelTerrain } from "../../../content/ground/level-terrain.ts";
import { Character } from "../../../physics/character.ts";
import { Instance } from "../../../physics/instance.ts";
import { Physics } from "../../../physics/physics.ts";
import { AVATAR } from "../../../world/forms.ts";

const SIDE = 16;
const STEPS = 4;
const CRATE: Archetype = {
  ...AVATAR,
  form: { kind: "shape", shape: { kind: "box", size: ONE }, color: 0 },
  solid: true,
  body: "dynamic",
};
const { gravityScale, continuous, group, ignoreGroups } = defaultFields(true);
const LOOSE = { dynamic: true, solid: true, meetsMap: true, gravityScale, continuous, group, ignoreGroups };

/**
 * Loads a level in a physics world that is then thrown away. Rapier's WebAssembly is compiled a function at a time, as each
 * is first called, and the tick that loaded the first real level would otherwise take 40 ms for that.
 */
export function warmUpLevelLoading(): void {
  const area = [0, 0, SIDE, SIDE] as const;
  const surfaces = [0, 1].map((height) => ({ name: "", height, color: 0 }));
  const cells = new Uint8Array(SIDE * SIDE).map((_, cell) => (cell % 7 === 6 ? 2 : 1));
  const terrain = new LevelTerrain({ area, columns: SIDE, rows: SIDE, cellSize: 1, bottom: -1, surfaces }, cells);
  const ground = new LevelGround({ kind: "levels", bounds: terrain.measure(), levels: [{ id: "", area }] });
  const physics = new Physics([], ground);
  const walker = new Character(physics, 0, [0.5, 0, 0.5]);
  const crate = new Instance(physics, 0, CRATE, LOOSE, [1.3, 0.5, 0.5, ...UNTURNED, ...ONE], 0);
  for (let step = 0; step < STEPS; step++) {
    ground.set("", step > 0 && step < STEPS - 1 ? terrain : null);
    physics.step();
    walker.settle();
    walker.walk({ x: 1, z: 0, jump: false }, 1);
  }
  crate.remove();
  walker.remove();
  physics.free();
}
