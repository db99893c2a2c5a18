import { type BufferGeometry, IcosahedronGeometry, RingGeometry, SphereGeometry, Vector3 } from "three";
import { GOAL, PITCH } from "../../workshop/games/football/sizes.ts";
import { block, matte, type Paint, type Part, post } from "./kit.ts";

const WHITE = matte("white", "#f8f8f4");
const BLACK = matte("black", "#232838");
const LAWN = matte("lawn", "#3f9e4d");
const MOWN = matte("mown", "#52b45c");
const CONCRETE = matte("concrete", "#c3c7cf");
const LAMP: Paint = { name: "lamp", color: "#fffbe0", roughness: 0.5, glow: "#fff3b0" };
const ENDS = [
  { name: "red", side: -1, paint: matte("red", "#f0503c") },
  { name: "blue", side: 1, paint: matte("blue", "#3d8bfd") },
];
const SIDES = [-1, 1];

/** 1 m across, with a patch at each corner of an icosahedron. */
export function ball(): Part[] {
  const corners = new IcosahedronGeometry().getAttribute("position");
  const all = Array.from({ length: corners.count }, (_, at) => new Vector3().fromBufferAttribute(corners, at));
  const patches = all
    .filter((corner, at) => all.findIndex((other) => other.distanceTo(corner) < 0.01) === at)
    .map((corner) => new SphereGeometry(0.505, 5, 3, 0, 2 * Math.PI, 0, 0.36).rotateX(Math.PI / 2).lookAt(corner));
  return [
    {
      name: "ball",
      forms: [
        [WHITE, new SphereGeometry(0.495, 20, 14)],
        [BLACK, ...patches],
      ],
    },
  ];
}

/** Only the look of the ground: the script puts up the walls. */
export function stadium(): Part[] {
  const { width, length } = PITCH;
  const strip = (at: number) => block([width, 0.04, length / 12], [0, 0, ((at - 5.5) * length) / 12]);
  const lines = [
    block([width, 0.06, 0.14], [0, 0, 0]),
    new RingGeometry(3.4, 3.54, 40).rotateX(-Math.PI / 2).translate(0, 0.03, 0),
    ...SIDES.flatMap((end) => [
      block([12, 0.06, 0.14], [0, 0, end * (length / 2 - 5)]),
      block([width, 0.06, 0.14], [0, 0, (end * length) / 2]),
      ...SIDES.map((side) => block([0.14, 0.06, 5], [side * 6, 0, end * (length / 2 - 2.5)])),
    ]),
  ];
  const atCorners = (make: () => BufferGeometry) =>
    SIDES.flatMap((x) => SIDES.map((z) => make().translate(x * (width / 2 + 2), 0, z * (length / 2 + 2))));
  const terraces = SIDES.flatMap((side) =>
    [1, 2, 3, 4].map((row) => block([1.2, row * 0.8, length], [side * (width / 2 + 1 + row * 1.2), row * 0.4, 0])),
  );
  const grounds: Part = {
    name: "grounds",
    forms: [
      [LAWN, ...[0, 2, 4, 6, 8, 10].map(strip)],
      [MOWN, ...[1, 3, 5, 7, 9, 11].map(strip)],
      [WHITE, ...lines],
      [CONCRETE, ...terraces, ...atCorners(() => post([0.25, 0.15], 0, 10))],
      [LAMP, ...atCorners(() => block([1.6, 1, 1.6], [0, 10.4, 0], 0.2))],
    ],
  };
  return [grounds, ...ENDS.map(half)];
}

/** A team's boards, seats and goal. */
function half({ name, side: end, paint }: (typeof ENDS)[number]): Part {
  const [line, wing] = [PITCH.length / 2, (PITCH.width - GOAL.width) / 2];
  const steps = (span: number) => Array.from({ length: span * 2 + 1 }, (_, at) => at / 2);
  const [middle, back] = [end * (line + GOAL.depth / 2), end * (line + GOAL.depth)];
  const painted = SIDES.flatMap((side) => [
    block([0.3, 1.1, line + 0.3], [side * (PITCH.width / 2 + 0.15), 0.55, end * (line / 2 + 0.15)], 0.05),
    block([wing, 1.1, 0.3], [(side * (GOAL.width + wing)) / 2, 0.55, end * (line + 0.15)], 0.05),
    block([0.26, GOAL.height, 0.4], [(side * GOAL.width) / 2, GOAL.height / 2, end * (line + 0.15)], 0.05),
    ...[1, 2, 3, 4].map((row) =>
      block([0.6, 0.25, line - 2], [side * (PITCH.width / 2 + 1.1 + row * 1.2), row * 0.8 + 0.12, (end * line) / 2]),
    ),
  ]);
  const net = [
    ...steps(GOAL.width).flatMap((x) => [
      block([0.03, GOAL.height, 0.03], [x - GOAL.width / 2, GOAL.height / 2, back]),
      block([0.03, 0.03, GOAL.depth], [x - GOAL.width / 2, GOAL.height, middle]),
    ]),
    ...steps(GOAL.height).flatMap((y) => [
      block([GOAL.width, 0.03, 0.03], [0, y, back]),
      ...SIDES.map((side) => block([0.03, 0.03, GOAL.depth], [(side * GOAL.width) / 2, y, middle])),
    ]),
  ];
  const bar = block([GOAL.width + 0.26, 0.26, 0.4], [0, GOAL.height + 0.1, end * (line + 0.15)], 0.05);
  return {
    name,
    forms: [
      [paint, ...painted, bar],
      [WHITE, ...net],
    ],
  };
}
