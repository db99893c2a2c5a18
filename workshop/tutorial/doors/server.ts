import { Entity, type InteractEvent, state, type TickEvent } from "modyard/sdk";

declare module "modyard/sdk" {
  interface State {
    doorOpen?: boolean;
  }
}

const OPEN_YAW = -1.7;
const RADIANS_PER_SECOND = 2.5;

export function on_start(): void {
  Entity.ensure("door", "door", { position: [-6, 0, 10] });
  Entity.ensure("button", "button", { position: [-4, 0, 8], label: "Door" });
}

export function on_interact({ player, entity }: InteractEvent): void {
  state.doorOpen = !state.doorOpen;
  entity.part("knob").color = state.doorOpen ? "#4cd964" : null;
  player.say(state.doorOpen ? "The door swings open." : "The door swings shut.");
}

// The leaf's origin is on its hinge, and its collider turns with it.
export function on_tick({ dt }: TickEvent): void {
  const leaf = Entity.byId("door")?.part("leaf");
  if (!leaf) return;
  const left = (state.doorOpen ? OPEN_YAW : 0) - leaf.yaw;
  const most = RADIANS_PER_SECOND * dt;
  if (Math.abs(left) > 1e-6) leaf.yaw += Math.max(-most, Math.min(most, left));
}
