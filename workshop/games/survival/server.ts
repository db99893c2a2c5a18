import {
  type ActionEvent,
  type AfterEvent,
  type BeforeEvent,
  Entity,
  events,
  type InteractEvent,
  mods,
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
import { clamp, collectDead, heal, hunt, hurtEnemy, hurtPlayer, spawnZombie, strike } from "./combat.ts";
import { showTimeOfDay } from "./daylight.ts";
import { buy, closeFarShops, showShop } from "./shop.ts";
import { buildSign, showSign, writeSign } from "./signs.ts";
import { isDown, updateSpectators } from "./spectator.ts";

declare module "modyard/sdk" {
  interface State {
    /** Rises with each new game. */
    game: number;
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
  state.game = 0;
  newGame();
}

export function on_start(): void {
  buildCamp();
  buildSign();
  setClock();
}

export function on_join({ player }: PlayerEvent): void {
  equip(player);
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
  if (entity.is("sign")) showSign(player);
}

export function on_ui(event: UiEvent): void {
  const { player, view, button } = event;
  if (view === "sign" && button !== null) writeSign(event);
  if (view !== "shop" || button === null) return;
  buy(player, button);
  // An add-on hands its item over later in this tick, and the shop may then look different.
  timers.after(`shop/${player.id}`, 0, player.id);
}

/** These two hear only what add-ons propose. */
export function on_before(event: BeforeEvent): void {
  if (event.name === "damage" || event.name === "hit") return;
  if (event.name !== "wave") event.deny("Only the game proposes this");
  else if (state.stage !== "day") event.deny("A wave begins only by day");
}

export function on_after(event: AfterEvent): void {
  if (!event.allowed) return;
  if (event.name === "wave" && state.stage === "day") beginNight(Number(event.data.zombies) || 0);
  if (event.name === "damage") {
    const player = Player.byId(event.data.player);
    if (player) hurtPlayer(player, Number(event.data.amount) || 0);
  } else if (event.name === "hit") {
    const enemy = Entity.byUid(event.data.enemy);
    if (enemy?.is("zombie")) hurtEnemy(enemy, Number(event.data.amount) || 0, event.data.player);
  }
}

export function on_timer({ name, data }: TimerEvent): void {
  const shopper = typeof data === "string" ? Player.byId(data) : undefined;
  if (shopper) showShop(shopper);
  if (name !== "step") return;
  collectDead();
  updateSpectators();
  if (state.stage === "night") passNight();
  else passDay();
  closeFarShops();
  publish();
  showStatus();
}

/** Time passes only while somebody is here. Otherwise a saved game would go on before anyone had joined. */
function setClock(): void {
  if (Player.all().length === 0) {
    timers.cancel("step");
    hunt();
  } else if (timers.remaining("step") === undefined) timers.every("step", STEP_SECONDS);
  showTimeOfDay();
}

function newGame(): void {
  Object.assign(state, { game: state.game + 1, wave: 1, lives: settings.lives, seconds: settings.day_seconds });
  setStage("day", 0);
  for (const player of Player.all()) equip(player);
}

/** Gives a fresh start to a player who is new to this game. They may have been away when it began. */
function equip(player: Player): void {
  if (player.get("fighter")?.game === state.game) return;
  player.remove("fighter");
  player.set("fighter", { game: state.game });
  heal(player);
}

function setStage(stage: typeof state.stage, waiting: number): void {
  Object.assign(state, { stage, waiting });
  showTimeOfDay();
  publish();
  signals.send("stage", { stage });
}

function publish(): void {
  const { game, stage, wave, lives } = state;
  mods.publish({ game, stage, wave, lives });
}

function passDay(): void {
  state.seconds -= STEP_SECONDS;
  if (state.seconds > 0) return;
  if (state.stage !== "day") {
    newGame();
    return;
  }
  const { allowed, data } = events.propose("wave", { wave: state.wave, zombies: settings.wave_size * state.wave });
  if (allowed) beginNight(data.zombies);
  else {
    state.seconds = settings.day_seconds;
    showTimeOfDay();
  }
}

function beginNight(zombies: number): void {
  state.seconds = settings.day_seconds;
  setStage("night", Math.round(clamp(zombies, 0, MAX_ZOMBIES)));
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
  setStage(stage, 0);
  say(news);
  for (const enemy of Entity.find("zombie")) enemy.despawn();
}

function showStatus(): void {
  const [wave, seconds] = [`Wave ${state.wave} of ${settings.waves}`, Math.ceil(state.seconds)];
  const [title, hint] = {
    day: [`${wave} in ${seconds} s`, "Use the stall to shop"],
    night: [wave, `Enemies left: ${state.waiting + Entity.find("zombie").length}. Strike them down`],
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
    if (isDown(player)) continue;
    player.showHud("health", {
      anchor: "bottom",
      items: [
        { bar: Math.min(1, Math.max(0, current / max || 0)), label: `Health: ${Math.ceil(current)}`, color: "#e0483a" },
        { text: `${player.get("fighter")?.coins ?? 0} coins · Lives: ${state.lives}` },
      ],
    });
  }
}
