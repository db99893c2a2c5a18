import { Entity, type Hud, Player, say, storage, type Vec3, vec } from "modyard/sdk";
import { HOOPS, MIDDLE, onTrack } from "./circuit.ts";
import { clock } from "./leaderboard.ts";

const COLORS = ["#ff4f8b", "#ffcf33", "#2aa5dc", "#74c653"];
/** Where the driver sits. */
const DRIVER: Vec3 = [0, 0.3, -0.25];
const CHASE = { offset: [0, 2.7, -4.6], seconds: 0.6 } as const;
/** In metres a second. */
const TOP_SPEED = { forward: 14, reverse: 5, boost: 20 };
/** The share that is made up in a second: of the missing speed, and of a sideways slide. */
const PULL = { drive: 1.3, brake: 3, coast: 0.6 };
const GRIP = { usual: 9, drifting: 2 };
/** In radians a second. */
const TURN = { usual: 1.3, drifting: 2 };
/** In seconds: a drift of at least `charge` earns a boost, and an empty kart goes back to the grid after `idle`. */
const SECONDS = { charge: 0.6, boost: 1.2, idle: 10 };

/** What a kart remembers of its driver. `next` is a hoop's index. */
type Drive = { drift: number; boost: number; idle: number; next: number; lapStartedAt: number | null };
const PARKED: Drive = { drift: 0, boost: 0, idle: 0, next: 0, lapStartedAt: null };

function driveOf(kart: Entity): Drive {
  return kart.data as Drive;
}

function driverOf(kart: Entity): Player | undefined {
  return Player.all().find((player) => player.seat === kart);
}

/** Puts each kart that is missing, sunk or abandoned on the grid. */
export function parkKarts(seconds: number): void {
  for (const [index, color] of COLORS.entries()) {
    const old = Entity.byId(`kart/${index}`);
    const place = onTrack(-0.04 - 0.035 * Math.floor(index / 2), index % 2 === 0 ? 2 : -2);
    if (old && (driverOf(old) || vec.distance(old.position, place.position) < 1)) continue;
    if (old) driveOf(old).idle += seconds;
    if (old && old.position[1] > MIDDLE[1] - 1 && driveOf(old).idle < SECONDS.idle) continue;
    old?.despawn();
    const kart = Entity.spawn("kart", { ...place, continuous: true }).setId(`kart/${index}`);
    kart.data = { ...PARKED };
    kart.part("shell").color = color;
  }
}

export function board(player: Player, kart: Entity): void {
  if (driverOf(kart)) return;
  kart.data = { ...PARKED };
  player.sit(kart, DRIVER);
  player.camera = { mode: "follow", target: player, ...CHASE };
}

/** No hook tells of the end of a ride, so each tick checks for it. */
export function leaveKart(player: Player): void {
  if (player.camera) player.camera = null;
}

/** Physics moves the kart and bumps it. This only changes its velocity, as an engine and tyres would. */
export function drive(kart: Entity, { input }: Player, dt: number): void {
  const state = driveOf(kart);
  const ahead: Vec3 = [Math.sin(kart.yaw), 0, Math.cos(kart.yaw)];
  const side: Vec3 = [-ahead[2], 0, ahead[0]];
  const { velocity } = kart;
  const [speed, slide] = [vec.dot(velocity, ahead), vec.dot(velocity, side)];

  const isDrifting = input.jump && speed > TOP_SPEED.reverse;
  if (!isDrifting && state.drift >= SECONDS.charge) state.boost = SECONDS.boost;
  state.drift = isDrifting ? state.drift + Math.abs(input.right) * dt : 0;
  state.boost = Math.max(0, state.boost - dt);

  const top = input.forward < 0 ? TOP_SPEED.reverse : state.boost > 0 ? TOP_SPEED.boost : TOP_SPEED.forward;
  const isSharp = input.forward * speed < 0 || state.boost > 0;
  const pull = input.forward === 0 ? PULL.coast : isSharp ? PULL.brake : PULL.drive;
  const gained = (input.forward * top - speed) * Math.min(1, pull * dt);
  const gripped = -slide * Math.min(1, GRIP[isDrifting ? "drifting" : "usual"] * dt);
  kart.velocity = vec.add(velocity, vec.add(vec.scale(ahead, gained), vec.scale(side, gripped)));

  // The throttle alone is enough to steer, so that a kart can turn away from a barrier.
  const rolling = Math.max(-1, Math.min(1, speed / 4 + input.forward / 2));
  const wanted = -input.right * rolling * TURN[isDrifting ? "drifting" : "usual"];
  const turn = kart.angularVelocity[1] + (wanted - kart.angularVelocity[1]) * Math.min(1, 20 * dt);
  const [x, , z] = vec.scale(vec.cross(vec.rotate([0, 1, 0], kart.rotation), [0, 1, 0]), 10);
  kart.angularVelocity = [x, turn, z];
}

/** Hoops count only in order, and the first both ends a lap and starts the next. */
export function passHoop(player: Player, kart: Entity, hoop: string): void {
  const state = driveOf(kart);
  if (hoop !== `hoop/${state.next}`) return;
  const endsLap = state.next === 0 && state.lapStartedAt !== null;
  if (endsLap) finishLap(player, Date.now() - (state.lapStartedAt as number));
  if (state.next === 0) state.lapStartedAt = Date.now();
  state.next = (state.next + 1) % HOOPS;
  player.playSound(endsLap ? "sounds/finish.wav" : "sounds/gate.wav");
}

function finishLap(player: Player, ms: number): void {
  const isRecord = ms < Number(storage.get("best-lap") ?? Infinity);
  if (isRecord) storage.set("best-lap", ms);
  say(`${player.name} drove a lap in ${clock(ms)}${isRecord ? ", a new record!" : "."}`);
}

export function dashboard(kart: Entity): Hud["items"] {
  const { lapStartedAt, drift, boost } = driveOf(kart);
  const label = boost > 0 ? "Boost!" : drift >= SECONDS.charge ? "Let go!" : "Hold jump in a bend to drift";
  return [
    lapStartedAt === null
      ? { text: "Drive through the ring", size: "large" }
      : { text: clock(Date.now() - lapStartedAt), size: "huge" },
    { bar: Math.min(1, Math.max(drift / SECONDS.charge, boost / SECONDS.boost)), label, color: "#ff8a3d" },
  ];
}
