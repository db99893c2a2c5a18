import {
  type ActionEvent,
  Entity,
  events,
  type InteractEvent,
  Player,
  type PlayerEvent,
  playSound,
  say,
  settings,
  signals,
  state,
  type TimerEvent,
  timers,
  type UiEvent,
} from "modyard/sdk";
import { buildCamp } from "./camp.ts";
import { heal, hunt, spawnZombie, strike } from "./combat.ts";
import { buy, closeFarShops, showShop } from "./shop.ts";

declare module "modyard/sdk" {
  interface State {
    stage: "day" | "night" | "won" | "lost";
    /** The current or next wave, counted from 1. */
    wave: number;
    /** How many zombies of this wave have yet to rise. */
    waiting: number;
    lives: number;
    /** Unless it is night: the seconds until the next stage. */
    seconds: number;
  }
}

const STEP_SECONDS = 0.25;
const MAX_ZOMBIES = 1000;

export function init(): void {
  newGame();
}

export function on_start(): void {
  buildCamp();
  setClock();
}

export function on_join({ player }: PlayerEvent): void {
  player.set("health", {});
  player.set("fighter", {});
  setClock();
  showStatus();
}

export function on_leave(): void {
  setClock();
}

export function on_action({ player, pressed }: ActionEvent): void {
  if (pressed) strike(player);
}

export function on_interact({ player, entity }: InteractEvent): void {
  if (entity.is("stall")) showShop(player);
}

export function on_ui({ player, button }: UiEvent): void {
  if (button === null) return;
  buy(player, button);
  // An add-on hands its item over later in this tick, and the shop may then look different.
  timers.after(`shop/${player.id}`, 0, player.id);
}

export function on_timer({ name, data }: TimerEvent): void {
  const shopper = typeof data === "string" ? Player.byId(data) : undefined;
  if (shopper) showShop(shopper);
  if (name !== "step") return;
  if (state.stage === "night") passNight();
  else passDay();
  closeFarShops();
  showStatus();
}

/** Time passes only while somebody is here. Otherwise a saved game would go on before anyone had joined. */
function setClock(): void {
  if (Player.all().length === 0) {
    timers.cancel("step");
    hunt();
  } else if (timers.remaining("step") === undefined) timers.every("step", STEP_SECONDS);
}

function newGame(): void {
  Object.assign(state, { stage: "day", wave: 1, waiting: 0, lives: settings.lives, seconds: settings.day_seconds });
  for (const player of Player.all()) {
    player.remove("fighter");
    player.set("fighter", {});
    heal(player);
  }
}

function passDay(): void {
  state.seconds -= STEP_SECONDS;
  if (state.seconds > 0) return;
  if (state.stage !== "day") {
    newGame();
    return;
  }
  const { allowed, data } = events.propose("wave", { wave: state.wave, zombies: settings.wave_size * state.wave });
  state.seconds = settings.day_seconds;
  if (!allowed) return;
  Object.assign(state, { stage: "night", waiting: Math.min(MAX_ZOMBIES, Math.max(0, Math.round(data.zombies))) });
  say(`Wave ${state.wave} is coming.`);
  playSound("sounds/horn.wav");
}

function passNight(): void {
  if (state.waiting > 0) {
    state.waiting--;
    spawnZombie();
  }
  hunt();
  if (state.lives <= 0) endNight("lost", "The camp has fallen.");
  else if (state.waiting > 0 || Entity.find("zombie").length > 0) return;
  else if (state.wave >= settings.waves) endNight("won", "The camp stands. You win!");
  else endNight("day", `Wave ${state.wave++} is over.`);
}

function endNight(stage: typeof state.stage, news: string): void {
  Object.assign(state, { stage, waiting: 0 });
  say(news);
  for (const enemy of Entity.find("zombie")) enemy.despawn();
  if (stage !== "day") signals.send("over", { won: stage === "won" });
}

function showStatus(): void {
  const [wave, seconds] = [`Wave ${state.wave} of ${settings.waves}`, Math.ceil(state.seconds)];
  const [title, hint] = {
    day: [`${wave} in ${seconds} s`, "Press E at the stall to shop"],
    night: [wave, `Enemies left: ${state.waiting + Entity.find("zombie").length}. Click to strike`],
    won: ["Victory!", `A new game begins in ${seconds} s`],
    lost: ["Defeat", `A new game begins in ${seconds} s`],
  }[state.stage] as [string, string];
  for (const player of Player.all()) {
    const { current = 0, max = 1 } = player.get("health") ?? {};
    player.showHud("status", {
      anchor: "top",
      items: [
        { text: title, size: "large" },
        { text: hint, size: "small" },
      ],
    });
    player.showHud("health", {
      anchor: "bottom",
      items: [
        { bar: Math.min(1, Math.max(0, current / max || 0)), label: `Health: ${Math.ceil(current)}`, color: "#e0483a" },
        { text: `${player.get("fighter")?.coins ?? 0} coins · Lives: ${state.lives}` },
      ],
    });
  }
}
