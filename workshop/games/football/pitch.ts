import { Entity, type Vec3 } from "modyard/sdk";
import { GOAL, PITCH } from "./sizes.ts";

export type Team = "red" | "blue";

/** `end` is the sign of z in the half that a team defends. */
export const TEAMS = {
  red: { name: "Red", color: "#f0503c", end: -1, rival: "blue" },
  blue: { name: "Blue", color: "#3d8bfd", end: 1, rival: "red" },
} as const;

export function buildPitch(): void {
  const { width, length, height } = PITCH;
  Entity.ensure("stadium", "stadium");
  wall("roof", [0, height + 1, 0], [width, 2, length]);
  for (const side of [-1, 1]) wall(`side/${side}`, [side * (width / 2 + 1), height / 2, 0], [2, height, length]);

  for (const [team, { end }] of Object.entries(TEAMS)) {
    const behindLine = (metres: number): number => end * (length / 2 + metres);
    const z = behindLine(GOAL.depth / 2);
    for (const side of [-1, 1]) {
      wall(`${team}/${side}`, [(side * (GOAL.width + width)) / 2, height / 2, z], [width, height, GOAL.depth]);
    }
    wall(`${team}/above`, [0, GOAL.height + height / 2, z], [GOAL.width, height, GOAL.depth]);
    wall(`${team}/net`, [0, GOAL.height / 2, behindLine(GOAL.depth + 1)], [GOAL.width, GOAL.height, 2]);
    // It begins a ball's width in, so that all of the ball must cross the line.
    const position: Vec3 = [0, GOAL.height / 2, behindLine(1 + GOAL.depth / 2)];
    Entity.ensure(team, "goal", { position, scale: [GOAL.width, GOAL.height, GOAL.depth] });
  }
}

/** Where a team's players line up: the first in the middle, the others to each side in turn, in rows of five. */
export function startingPlace(team: Team, index: number): { position: Vec3; yaw: number } {
  const { end } = TEAMS[team];
  const x = Math.ceil((index % 5) / 2) * (index % 2 ? 4 : -4);
  return { position: [x, 0, end * (6 + 2 * (Math.floor(index / 5) % 6))], yaw: end < 0 ? 0 : Math.PI };
}

function wall(id: string, position: Vec3, scale: Vec3): void {
  Entity.ensure(`wall/${id}`, "wall", { position, scale });
}
