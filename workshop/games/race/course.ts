import { Entity, settings, timers, type Vec3 } from "modyard/sdk";

export interface Place {
  readonly position: Vec3;
  readonly yaw: number;
}

export const LOBBY: Place = { position: [0, 2, -3], yaw: 0 };

/** In the order of passing: the first starts the clock, and the last stops it. */
export const GATES: readonly Place[] = [
  { position: [0, 2, 3], yaw: 0 },
  { position: [0, 3, 20], yaw: Math.PI / 4 },
  { position: [20, 3, 20], yaw: Math.PI },
  { position: [20, 8, 10], yaw: Math.PI },
  { position: [20, 8, -1], yaw: Math.PI },
  { position: [-3.5, 2, -2], yaw: -Math.PI / 2 },
];

/** The velocity of whoever steps on the spring: enough to fly home. */
export const LAUNCH: Vec3 = [-15, 10, 0];

const ISLANDS: readonly [position: Vec3, radius: number][] = [
  [[0, 2, -1], 7],
  [[0, 2.2, 8.5], 1.2],
  [[2, 2.6, 11.5], 1.2],
  [[0.5, 3, 14.5], 1.2],
  [[0, 3, 20], 3],
  [[20, 3, 20], 3],
  [[20, 8, 10], 3],
  [[20, 8, -2], 4],
];

/** Each platform goes back and forth between two ends. */
const ROUTES: Record<string, readonly [Vec3, Vec3]> = {
  ferry: [
    [4.6, 3, 20],
    [15.4, 3, 20],
  ],
  lift: [
    [20, 3, 15],
    [20, 8, 15],
  ],
  slider: [
    [15, 8, 4.5],
    [25, 8, 4.5],
  ],
};

/** Safe to call again: an edit to the tables above shows at once, and platforms carry on from where they are. */
export function buildCourse(): void {
  Entity.ensure("sea", "sea");
  Entity.ensure("spring", "spring", { position: [17.8, 8, -3] });
  for (const [index, [position, radius]] of ISLANDS.entries()) {
    Entity.ensure(`island/${index}`, "island", { position, scale: [radius / 3, 1, radius / 3] });
  }
  for (const [index, place] of GATES.entries()) {
    const gate = Entity.ensure(`gate/${index}`, "gate", place);
    gate.label = index === 0 ? "Start" : index === GATES.length - 1 ? "Finish" : "";
    gate.part("stripes").color = index === GATES.length - 1 ? "#232838" : null;
  }
  for (const [id, [position]] of Object.entries(ROUTES)) {
    if (Entity.byId(id)) continue;
    Entity.spawn("platform", { position }).setId(id);
    rest(id);
  }
}

/** A platform waits at each end, on a timer that has its name. */
export function rest(id: string): void {
  timers.after(id, 1);
}

export function depart(id: string): void {
  const [platform, route] = [Entity.byId(id), ROUTES[id]];
  if (!platform || !route) return;
  platform.data.outbound = !platform.data.outbound;
  platform.moveTo(route[platform.data.outbound ? 1 : 0], { speed: settings.platform_speed });
}
