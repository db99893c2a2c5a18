// With a `body` in place of a `collider`, physics moves it.
import { cylinder, defineMapObject } from "modyard/sdk";
import { PLANK } from "../parts.ts";

const shape = cylinder({ radius: 0.38, height: 0.95 });
const hoop = cylinder({ radius: 0.395, height: 0.07 });

defineMapObject("barrel", {
  icon: { glyph: "●", color: PLANK },
  help: "An empty barrel, which is not fixed down.",
  build: () => ({ body: { shape, offset: [0, 0.475, 0], mass: 15 } }),
  view: () => [
    { shape, offset: [0, 0.475, 0], color: PLANK },
    [0.2, 0.75].map((y) => ({ shape: hoop, offset: [0, y, 0], color: "#4a4f5a" })),
  ],
});
