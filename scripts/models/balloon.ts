import { CatmullRomCurve3, TubeGeometry, Vector3 } from "three";
import { type Paint, type Part, turned } from "./kit.ts";

const RUBBER: Paint = { name: "rubber", color: "#e5252f", roughness: 0.18 };
const KNOT: Paint = { name: "knot", color: "#ffc93c", roughness: 0.35 };
const TWINE: Paint = { name: "twine", color: "#f4efe4", roughness: 0.9 };

const RADIUS = 0.35;
const NECK = -0.46;
const RINGS = 19;

/** Widest at the origin. */
export function balloon(): Part[] {
  const outline = Array.from({ length: RINGS + 1 }, (_, ring): [number, number] => {
    const angle = Math.PI * (ring / RINGS - 0.5);
    const below = Math.min(0, Math.sin(angle));
    const y = below < 0 ? -NECK * below : (RADIUS + 0.02) * Math.sin(angle);
    return [RADIUS * Math.cos(angle) * (1 - 0.42 * below ** 2), y];
  });
  // Turned a little, so that a ray along an axis meets a face and not the seam between two.
  const skin = turned(outline, 24).rotateY(0.09);
  const knot = turned(
    [
      [0, -0.1],
      [0.065, -0.11],
      [0.08, -0.09],
      [0.035, -0.04],
      [0.05, -0.02],
      [0.045, 0.005],
      [0, 0.02],
    ],
    12,
  );
  const curls = Array.from(
    { length: 7 },
    (_, at) => new Vector3(0.025 * Math.sin(at * 1.7), -0.075 * at, 0.012 * Math.sin(at * 2.3)),
  );
  const string = new TubeGeometry(new CatmullRomCurve3(curls), 18, 0.006, 4);
  return [
    {
      name: "balloon",
      forms: [[RUBBER, skin]],
      children: [
        { name: "cap", position: [0, NECK, 0], forms: [[KNOT, knot]] },
        { name: "string", position: [0, NECK - 0.09, 0], forms: [[TWINE, string]] },
      ],
    },
  ];
}
