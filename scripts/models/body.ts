import { CapsuleGeometry, CylinderGeometry, SphereGeometry, TorusGeometry } from "three";
import type { Vec3 } from "../../host/formats/vectors.ts";
import { block, type Motion, type Paint, type Part, turned } from "./kit.ts";

const SUIT: Paint = { name: "suit", color: "#3d8bfd", roughness: 0.5 };
const SHELL: Paint = { name: "shell", color: "#f2f4f7", roughness: 0.4 };
const JOINT: Paint = { name: "joint", color: "#3c4250", roughness: 0.7 };
const GLASS: Paint = { name: "glass", color: "#141a26", roughness: 0.15 };
const LIGHT: Paint = { name: "light", color: "#7ff3ff", roughness: 0.5, glow: "#4fd8ea" };

const WALK_SECONDS = 0.55;
const ROOT_MOTIONS = [
  sink("idle", 3, [0, 0.015, 0]),
  sink("walk", WALK_SECONDS, [0, 0.06, 0, 0.06, 0]),
  sink("sit", 0.3, [0.5, 0.5]),
];

/**
 * A robot 1.8 m tall with its feet at the origin, facing +z. `suit` has no children, so it is coloured alone. The nodes
 * that only animations move have no names, so they are not parts.
 */
export function body(): Part[] {
  const pair = <T>(make: (side: number) => T): T[] => [-1, 1].map(make);
  const torso = turned(
    [
      [0, 0.52],
      [0.17, 0.54],
      [0.255, 0.64],
      [0.28, 0.82],
      [0.265, 1.02],
      [0.2, 1.15],
      [0.1, 1.2],
      [0, 1.21],
    ],
    16,
  );
  const suit = [
    torso.scale(1, 1, 0.8),
    ...pair((side) => new SphereGeometry(0.095, 8, 6).translate(side * 0.27, 1.07, 0)),
    ...pair((side) => new CylinderGeometry(0.09, 0.09, 0.06, 10).rotateZ(Math.PI / 2).translate(side * 0.29, 1.44, 0)),
    new SphereGeometry(0.045, 8, 6).translate(0, 1.755, 0),
  ];
  const shell = [
    block([0.54, 0.42, 0.44], [0, 1.44, 0], 0.07),
    block([0.24, 0.18, 0.08], [0, 0.92, 0.205], 0.025),
    block([0.32, 0.38, 0.16], [0, 0.9, -0.24], 0.04),
  ];
  const joints = [
    new CylinderGeometry(0.09, 0.1, 0.08, 10).translate(0, 1.21, 0),
    new CylinderGeometry(0.012, 0.012, 0.1, 6).translate(0, 1.68, 0),
    ...[-0.06, 0, 0.06].map((x) => block([0.03, 0.08, 0.02], [x, 0.92, 0.242])),
  ];
  const face = [
    ...pair((side) => block([0.06, 0.1, 0.04], [side * 0.1, 0.025, 0.015], 0.017)),
    new TorusGeometry(0.05, 0.009, 4, 6, 2).rotateZ(-Math.PI / 2 - 1).translate(0, -0.025, 0.03),
  ];
  const parts: Part[] = [
    {
      name: "shell",
      forms: [
        [SHELL, ...shell],
        [JOINT, ...joints],
      ],
      children: [...pair(arm), ...pair(leg)],
    },
    { name: "suit", forms: [[SUIT, ...suit]] },
    {
      name: "visor",
      position: [0, 1.44, 0.21],
      forms: [
        [GLASS, block([0.4, 0.27, 0.06], [0, 0, 0], 0.025)],
        [LIGHT, ...face],
      ],
    },
  ];
  return [{ name: "", forms: [], children: parts, motions: ROOT_MOTIONS }];
}

/** `side` is 1 for the left. */
function arm(side: number): Part {
  const raised = (angle: number): Vec3 => [0, 0, side * angle];
  const wave = turn("wave", 1.5, [2.2, 2.7, 2.1, 2.7, 2.1, 2.7, 2.2].map(raised));
  return {
    name: "",
    position: [side * 0.285, 1.07, 0],
    forms: [
      [
        SHELL,
        new CapsuleGeometry(0.06, 0.28, 3, 8).rotateZ(side * 0.2).translate(side * 0.035, -0.17, 0),
        new SphereGeometry(0.08, 8, 6).translate(side * 0.08, -0.39, 0),
      ],
    ],
    motions: [
      turn("idle", 3, [0, 0.08, 0].map(raised)),
      stride(-side * 0.85),
      turn("jump", 0.3, [0.8, 1.5].map(raised)),
      hold("sit", [-0.95, 0, 0]),
      ...(side < 0 ? [wave] : []),
    ],
  };
}

function leg(side: number): Part {
  return {
    name: "",
    // A 32-bit float holds this height exactly, so the soles are at exactly 0.
    position: [side * 0.135, 0.625, 0],
    forms: [
      [
        SHELL,
        new CylinderGeometry(0.085, 0.07, 0.46, 10).translate(0, -0.245, 0),
        block([0.2, 0.16, 0.32], [0, -0.545, 0.04], 0.04),
      ],
    ],
    motions: [stride(side * 0.75), hold("jump", [side > 0 ? -0.8 : 0.5, 0, 0]), hold("sit", [-1.55, 0, 0])],
  };
}

function turn(animation: string, seconds: number, poses: readonly Vec3[]): Motion {
  return { animation, seconds, path: "rotation", poses };
}

function hold(animation: string, angles: Vec3): Motion {
  return turn(animation, 0.3, [angles, angles]);
}

function stride(angle: number): Motion {
  const poses = Array.from({ length: 9 }, (_, step): Vec3 => [angle * Math.sin((step * Math.PI) / 4), 0, 0]);
  return turn("walk", WALK_SECONDS, poses);
}

function sink(animation: string, seconds: number, depths: readonly number[]): Motion {
  return { animation, seconds, path: "translation", poses: depths.map((depth) => [0, -depth, 0]) };
}
