import {
  type ActionEvent,
  type ChatEvent,
  type ContactEvent,
  Entity,
  type EntityEvent,
  type InteractEvent,
  mods,
  Player,
  type PlayerEvent,
  type ReplyEvent,
  say,
  state,
  type TickEvent,
  type TimerEvent,
  timers,
  type UiEvent,
  vec,
} from "modyard/sdk";
import { buildCircuit } from "./circuit.ts";
import { buildCourse, depart, GATES, LAUNCH, LOBBY, rest } from "./course.ts";
import { board, dashboard, drive, leaveKart, parkKarts, passHoop } from "./karts.ts";
import { clock, leaderboard, recordTime, showLeaders, wipeTimes } from "./leaderboard.ts";

declare module "modyard/sdk" {
  interface State {
    /** By player id, for those whose clock is running. `next` is an index into `GATES`. */
    runs: Record<string, { next: number; startedAt: number }>;
  }
}

/** How long a run waits for a player who has lost their connection. Their clock keeps going. */
const GRACE_SECONDS = 120;

export function init(): void {
  state.runs = {};
}

export function on_start(): void {
  buildCourse();
  buildCircuit();
  parkKarts(0);
  timers.every("clocks", 0.1);
  timers.every("karts", 1);
}

export function on_tick({ dt }: TickEvent): void {
  for (const player of Player.all()) {
    if (player.seat?.is("kart")) drive(player.seat, player, dt);
    else leaveKart(player);
  }
}

export function on_interact({ player, entity }: InteractEvent): void {
  board(player, entity);
}

export function on_join({ player }: PlayerEvent): void {
  timers.cancel(`forget/${player.id}`);
  returnToGate(player);
  showLeaders();
}

export function on_leave({ player }: PlayerEvent): void {
  timers.after(`forget/${player.id}`, GRACE_SECONDS, player.id);
  Entity.byId(`beacon/${player.id}`)?.despawn();
  showLeaders();
}

export function on_contact({ entity, target, other, edge }: ContactEvent): void {
  if (edge !== "started" || other.kind !== "player") return;
  const { player } = other;
  if (target === `gate/${nextGate(player)}`) passGate(player);
  else if (target.startsWith("hoop/") && player.seat?.is("kart")) passHoop(player, player.seat, target);
  else if (target === "sea") {
    player.playSound("sounds/splash.wav");
    returnToGate(player);
  } else if (entity.is("spring")) {
    entity.play("bounce");
    player.playSound("sounds/spring.wav");
    player.push(vec.sub(LAUNCH, player.velocity));
  }
}

export function on_arrive({ target }: EntityEvent): void {
  rest(target);
}

export function on_timer({ name, data }: TimerEvent): void {
  if (name === "clocks") for (const player of Player.all()) showClock(player);
  else if (name === "karts") parkKarts(1);
  else if (name.startsWith("forget/")) delete state.runs[String(data)];
  else depart(name);
}

export function on_action({ player, pressed }: ActionEvent): void {
  if (pressed) restart(player);
}

export function on_ui({ player, button }: UiEvent): void {
  if (button === "again") restart(player);
}

export function on_chat({ player, command }: ChatEvent): void {
  if (command === "top") showResults(player, "Best times");
  else if (command === "wipe" && !player.isAdmin) player.say("Only an admin can clear the best times.");
  else if (command === "wipe") {
    wipeTimes();
    showLeaders();
  }
}

/** The host's `ranking` service answers a finish with its place among all sessions' times. */
export function on_reply({ value, player }: ReplyEvent): void {
  if (typeof value === "number") player?.say(`That is number ${value} in the overall ranking.`);
}

function nextGate(player: Player): number {
  return state.runs[player.id]?.next ?? 0;
}

function passGate(player: Player): void {
  // Date follows the session's ticks, so time stands still while the host is down.
  const { next, startedAt } = state.runs[player.id] ?? { next: 0, startedAt: Date.now() };
  if (next === GATES.length - 1) finish(player, Date.now() - startedAt);
  else {
    state.runs[player.id] = { next: next + 1, startedAt };
    player.playSound("sounds/gate.wav");
  }
  pointTheWay(player);
}

function finish(player: Player, ms: number): void {
  delete state.runs[player.id];
  const place = recordTime(player, ms);
  say(`${player.name} finished in ${clock(ms)}${place === 1 ? ", a new record!" : "."}`);
  player.playSound("sounds/finish.wav");
  showResults(player, `Your time: ${clock(ms)}`);
  showLeaders();
  if (mods.may("services")) mods.request("host", "ranking", { player: player.id, name: player.name, ms });
}

function restart(player: Player): void {
  delete state.runs[player.id];
  player.hide("results");
  returnToGate(player);
}

function returnToGate(player: Player): void {
  const { position, yaw } = GATES[nextGate(player) - 1] ?? LOBBY;
  player.teleport(position, { yaw });
  pointTheWay(player);
}

/** Each racer has an arrow in their own next gate, which nobody else sees. */
function pointTheWay(player: Player): void {
  const position = vec.add((GATES[nextGate(player)] ?? LOBBY).position, [0, 1.3, 0]);
  Entity.ensure(`beacon/${player.id}`, "beacon", { position, visibleTo: [player] }).play("bob", { loop: true });
}

function showClock(player: Player): void {
  if (player.seat?.is("kart")) {
    player.showHud("clock", { anchor: "top", items: dashboard(player.seat) });
    return;
  }
  const run = state.runs[player.id];
  const [passed, all] = [nextGate(player) - 1, GATES.length - 1];
  player.showHud("clock", {
    anchor: "top",
    items: run
      ? [
          { text: clock(Date.now() - run.startedAt), size: "huge" },
          { bar: passed / all, label: `${passed} of ${all} gates`, color: "#ff4f8b" },
        ]
      : [{ text: "Run through the hoop to start", size: "large" }],
  });
}

function showResults(player: Player, title: string): void {
  player.showPanel("results", { title, items: [...leaderboard(), { button: "again", label: "Race again" }] });
}
