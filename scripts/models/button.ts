import { faceted, type Paint, type Part, turned } from "./kit.ts";

const STEEL: Paint = { name: "steel", color: "#56637a", roughness: 0.55, metallic: 0.2 };
const TRIM: Paint = { name: "trim", color: "#ffc93c", roughness: 0.45 };
const PLASTIC: Paint = { name: "plastic", color: "#e5252f", roughness: 0.25 };

const HEIGHT = 1.1;

/** Stands on the origin. The knob is no child of the post, so that each can be coloured alone. */
export function button(): Part[] {
  const post = turned(
    [
      [0, 0],
      [0.3, 0],
      [0.3, 0.08],
      [0.17, 0.18],
      [0.14, 0.86],
      [0.26, 0.98],
      [0.26, 1.02],
      [0, 1.02],
    ],
    8,
  );
  const collar = turned(
    [
      [0, 1.02],
      [0.28, 1.02],
      [0.28, 1.07],
      [0.25, HEIGHT],
      [0, HEIGHT],
    ],
    8,
  );
  const knob = turned(
    [
      [0, -0.02],
      [0.19, -0.02],
      [0.2, 0.02],
      [0.195, 0.07],
      [0.16, 0.12],
      [0.09, 0.155],
      [0, 0.165],
    ],
    20,
  );
  return [
    {
      name: "post",
      forms: [
        [STEEL, faceted(post)],
        [TRIM, faceted(collar)],
      ],
    },
    { name: "knob", position: [0, HEIGHT, 0], forms: [[PLASTIC, knob]] },
  ];
}
