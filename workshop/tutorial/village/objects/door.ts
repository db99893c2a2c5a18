// A dynamic body on a hinge. Its origin is on the hinge's line, so the joint needs no anchor.
import { box, defineMapObject, Entity, joints } from "modyard/sdk";
import { block, PLANK, STONE, TIMBER, times } from "../parts.ts";

const [WIDTH, HEIGHT] = [1.5, 2.1];
/** It hangs clear of the ground and of its frame. */
const GAP = 0.08;
const POST = 0.3;

defineMapObject("door", {
  category: "buildings",
  icon: { glyph: "∩", color: PLANK },
  help: "Swings both ways when it is pushed, and closes by itself. Put a doorway at the same place.",
  scales: false,
  build: () => ({
    body: { shape: box({ size: [WIDTH, HEIGHT, 0.1] }), offset: [WIDTH / 2, GAP + HEIGHT / 2, 0], mass: 15 },
  }),
  view: () => [
    times(5, (board) =>
      block(PLANK, [WIDTH / 5 - 0.02, HEIGHT, 0.08], [((board + 0.5) * WIDTH) / 5, GAP + HEIGHT / 2, 0]),
    ),
    [0.5, 1.8].map((y) => block(TIMBER, [WIDTH, 0.14, 0.12], [WIDTH / 2, y, 0])),
  ],
});

const FRAME = [
  block(STONE, [POST, 2.4, POST], [-GAP - POST / 2, 1.2, 0]),
  block(STONE, [POST, 2.4, POST], [WIDTH + GAP + POST / 2, 1.2, 0]),
  block(TIMBER, [WIDTH + 1.1, 0.25, 0.45], [WIDTH / 2, 2.52, 0]),
];

defineMapObject("doorway", {
  category: "buildings",
  icon: { glyph: "Π", color: STONE },
  help: "The frame for a door.",
  scales: false,
  build: () => ({ collider: FRAME.map(({ shape, offset }) => ({ shape, offset })) }),
  view: () => FRAME,
});

export function hangDoors(): void {
  for (const door of Entity.find("tutorial:village/object/door")) {
    joints.add(`door ${door.uid}`, { kind: "hinge", a: door, limits: [-1.55, 1.55], motor: { target: 0, force: 40 } });
  }
}
