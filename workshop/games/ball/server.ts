import {
  type ActionEvent,
  type ContactEvent,
  Entity,
  Player,
  playSound,
  type SpawnEvent,
  settings,
  signals,
  type TimerEvent,
  timers,
  vec,
} from "modyard/sdk";

/** From the player's feet to the middle of the ball, in metres. */
const REACH = 2.4;
const WIND_UP_SECONDS = 0.8;
/** A little above walking speed, so that the ball stays ahead of the player. */
const DRIBBLE_SPEED = 6.5;

// Whoever spawns a ball, this mod declared it, so this mod hears of it and may move it.
export function on_spawn({ entity }: SpawnEvent): void {
  entity.continuous = true;
}

export function on_contact({ entity: ball, other, edge }: ContactEvent): void {
  if (edge !== "started" || other.kind !== "player") return;
  const [x, , z] = vec.sub(ball.position, other.player.position);
  ball.velocity = vec.scale(vec.normalize([x, 0, z]), DRIBBLE_SPEED);
  signals.send("played", { ball: ball.uid, player: other.player.id });
}

// The wind-up is a timer, so that a reload in the middle of it loses nothing.
export function on_action({ player, pressed }: ActionEvent): void {
  const windUp = `wind-up/${player.id}`;
  if (pressed) {
    timers.after(windUp, WIND_UP_SECONDS, player.id);
    return;
  }
  const power = 1 - (timers.remaining(windUp) ?? 0) / WIND_UP_SECONDS;
  timers.cancel(windUp);
  player.hide("power");
  const [ball] = Entity.find({ archetype: "ball", near: player.position, within: REACH });
  if (ball && player.connected) kick(ball, player, 0.5 + power / 2);
}

export function on_timer({ data }: TimerEvent): void {
  const items = [{ bar: 1, label: "Full power", color: "#f0503c" }];
  Player.byId(String(data))?.showHud("power", { anchor: "bottom", items });
}

/** The ball goes where the player looks, but never into the ground. */
function kick(ball: Entity, player: Player, strength: number): void {
  const [, rise] = player.aim.direction;
  const way = vec.normalize([Math.sin(player.yaw), Math.max(0, rise) + 0.15, Math.cos(player.yaw)]);
  ball.velocity = vec.scale(way, settings.kick_speed * strength);
  playSound("sounds/kick.wav", { position: ball.position, volume: strength });
  signals.send("played", { ball: ball.uid, player: player.id });
}
