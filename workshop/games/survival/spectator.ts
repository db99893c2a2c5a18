import { type Camera, Player, timers, vec } from "modyard/sdk";

const SECONDS_DOWN = 5;
const BEHIND = [0, 3, -5] as const;

/** The timer outlasts a visit, so leaving and joining again does not bring a player back sooner. */
function secondsLeft(player: Player): number | undefined {
  return timers.remaining(`down/${player.id}`);
}

/** A fallen player neither fights nor is hunted. */
export function isDown(player: Player): boolean {
  return secondsLeft(player) !== undefined;
}

export function fall(player: Player): void {
  timers.after(`down/${player.id}`, SECONDS_DOWN);
  spectate(player);
}

/** Call often. It finds each spectator somebody to watch, and brings back those whose time is up. */
export function updateSpectators(): void {
  for (const player of Player.all()) {
    if (isDown(player)) spectate(player);
    else if (player.frozen) rise(player);
  }
}

function spectate(player: Player): void {
  if (!player.frozen) lieDown(player);
  const { camera } = player;
  const watched = camera?.mode === "follow" && camera.target instanceof Player ? camera.target : undefined;
  const friend = watched && !isDown(watched) ? watched : Player.all().find((other) => !isDown(other));
  if (!camera || friend !== watched)
    player.camera = friend ? { mode: "follow", target: friend, offset: BEHIND, seconds: 1 } : overlook(player);
  player.showHud("spectator", {
    anchor: "bottom",
    items: [
      { text: friend ? `Watching ${friend.name}` : "You have fallen", size: "large" },
      { text: `Back in ${Math.ceil(secondsLeft(player) ?? 0)} s` },
    ],
  });
}

function overlook({ position }: Player): Camera {
  return { mode: "fixed", position: vec.add(position, [2.5, 6, -4]), lookAt: position, seconds: 1.5 };
}

function lieDown(player: Player): void {
  player.frozen = true;
  player.hide("health");
  player.play("lie", { loop: true });
}

function rise(player: Player): void {
  player.frozen = false;
  player.camera = null;
  player.play(null);
  player.hide("spectator");
  player.respawn();
}
