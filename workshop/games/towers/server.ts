import {
  type ActionEvent,
  type ContactEvent,
  Entity,
  type EntityEvent,
  type InteractEvent,
  Player,
  type PlayerEvent,
  playSound,
  type ReplyEvent,
  say,
  settings,
  state,
  type TimerEvent,
  timers,
  type UiEvent,
} from "modyard/sdk";
import { buildField } from "./field.ts";
import { closeShop, openShop, order, pay, settle, topUp, updateShops } from "./shop.ts";
import { advance, spawnSlime, walkOn } from "./slimes.ts";
import { fireTowers, strike, throwStone } from "./weapons.ts";

declare module "modyard/sdk" {
  interface State {
    stage: "building" | "fighting" | "won" | "lost";
    /** The current or next wave, counted from 1. */
    wave: number;
    /** How many slimes of this wave are still in the cave. */
    waiting: number;
    lives: number;
  }
}

const STARTING_COINS = 100;
const BOUNTY = 6;

export function init(): void {
  newGame();
}

export function on_start(): void {
  buildField();
  setClock();
  showStatus();
}

export function on_join(): void {
  setClock();
  showStatus();
}

export function on_leave({ player }: PlayerEvent): void {
  closeShop(player);
  setClock();
}

export function on_interact({ player, entity, target }: InteractEvent): void {
  // A tower's id is its plot's with "tower/" before it.
  const plot = Entity.byId(target.replace("tower/", ""));
  if (entity.is("bell")) ring(entity);
  else if (plot) openShop(player, plot);
}

export function on_ui({ player, view, button }: UiEvent): void {
  const plot = Entity.byId(view);
  if (plot && button !== null) order(player, plot, button);
  closeShop(player);
}

export function on_reply(reply: ReplyEvent): void {
  settle(reply);
}

export function on_action({ player, pressed }: ActionEvent): void {
  if (pressed) throwStone(player);
}

export function on_timer({ name }: TimerEvent): void {
  if (name === "aim") fireTowers();
  else if (name === "shops") updateShops();
  else if (name === "spawn") {
    spawnSlime(state.wave, --state.waiting === 0);
    if (state.waiting === 0) timers.cancel("spawn");
  }
}

export function on_arrive({ entity: slime }: EntityEvent): void {
  if (!slime.alive || advance(slime)) return;
  slime.despawn();
  playSound("sounds/boom.wav");
  state.lives--;
  review();
}

export function on_contact({ entity, other, edge }: ContactEvent): void {
  const kills = edge === "started" && entity.is("shot") ? strike(entity, other) : 0;
  if (kills === 0) return;
  for (const player of Player.all()) pay(player.id, kills * BOUNTY);
  review();
}

function ring(bell: Entity<"bell">): void {
  if (state.stage === "fighting") return;
  bell.play("ring");
  playSound("sounds/bell.wav");
  if (state.stage === "building") {
    Object.assign(state, { stage: "fighting", waiting: 4 + 2 * state.wave });
    setClock();
  } else newGame();
  showStatus();
}

/** A wave runs only while somebody is here to fight it. Otherwise a saved game would be lost before anyone had joined. */
function setClock(): void {
  const runs = state.stage === "fighting" && Player.all().length > 0;
  if (runs === (timers.remaining("aim") !== undefined)) return;
  for (const slime of Entity.find("slime")) {
    if (runs) walkOn(slime);
    else slime.stop();
  }
  for (const name of ["spawn", "aim"]) timers.cancel(name);
  if (runs && state.waiting > 0) timers.every("spawn", 1);
  if (runs) timers.every("aim", 0.1);
}

function newGame(): void {
  Object.assign(state, { stage: "building", wave: 1, waiting: 0, lives: settings.lives });
  for (const tower of Entity.find({ idPrefix: "tower/" })) tower.despawn();
  for (const plot of Entity.find("plot")) plot.data = {};
  for (const player of Player.all()) topUp(player, STARTING_COINS);
}

/** Call after a slime has died or reached the castle. */
function review(): void {
  if (state.lives <= 0) endWave("lost", "The castle has fallen.");
  else if (state.waiting === 0 && Entity.find("slime").length === 0) {
    if (state.wave >= settings.waves) endWave("won", "The castle stands. You win!");
    else endWave("building", `Wave ${state.wave++} is over.`);
  }
  showStatus();
}

function endWave(stage: typeof state.stage, news: string): void {
  state.stage = stage;
  say(news);
  for (const slime of Entity.find("slime")) slime.despawn();
  setClock();
}

function showStatus(): void {
  const wave = `Wave ${state.wave} of ${settings.waves}`;
  const [title, hint, bell] = {
    building: [wave, "Use a plot to build, then ring the bell", "Call the wave"],
    fighting: [wave, "Throw stones to help", ""],
    won: ["Victory!", "Ring the bell to play again", "Play again"],
    lost: ["Defeat", "Ring the bell to try again", "Try again"],
  }[state.stage] as [string, string, string];
  Entity.ensure("bell", "bell", { label: bell });
  const castle = { bar: state.lives / settings.lives, label: `Castle: ${state.lives}`, color: "#e0483a" };
  for (const player of Player.all()) {
    player.showHud("status", {
      anchor: "top",
      items: [{ text: title, size: "large" }, castle, { text: hint, size: "small" }],
    });
  }
}
