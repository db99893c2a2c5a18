import {
  type ChatEvent,
  type ContactEvent,
  Entity,
  Player,
  type PlayerEvent,
  playSound,
  type SignalEvent,
  say,
  settings,
  state,
  type TimerEvent,
  timers,
} from "modyard/sdk";
import { buildPitch, startingPlace, TEAMS, type Team } from "./pitch.ts";
import { showScore } from "./screens.ts";

declare module "modyard/sdk" {
  interface State {
    phase: "kick-off" | "play" | "goal" | "over";
    score: Record<Team, number>;
    secondsLeft: number;
    /** By player id. It keeps those who have left until the next match, so that they come back to their side. */
    teams: Record<string, Team>;
    /** The id of whoever played the ball last. */
    lastTouch: string | null;
  }
}

const BALL = "games:ball/archetype/ball";
const PAUSE_SECONDS = 3;

export function init(): void {
  state.teams = {};
  newMatch();
}

export function on_start(): void {
  buildPitch();
}

export function on_join({ player }: PlayerEvent): void {
  state.teams[player.id] ??= squad("red").length <= squad("blue").length ? "red" : "blue";
  lineUp(player);
  showScore();
}

export function on_chat({ player, command }: ChatEvent): void {
  if (command !== "team") return;
  const team = teamOf(player);
  const { rival, name } = TEAMS[team];
  if (squad(rival).length >= squad(team).length) {
    player.say(`${name} cannot spare you.`);
    return;
  }
  state.teams[player.id] = rival;
  lineUp(player);
  showScore();
}

export function on_signal({ from, name, data }: SignalEvent<"games:ball">): void {
  // Any mod can send a signal with this name. The host stamps `from`, so that cannot be forged.
  if (from !== "games:ball" || name !== "played") return;
  if (data.ball === Entity.byId("ball")?.uid) state.lastTouch = data.player;
}

export function on_contact({ entity, target, other, edge }: ContactEvent): void {
  const isBall = other.kind === "entity" && other.entity.id === "ball";
  if (edge === "started" && entity.is("goal") && isBall && state.phase === "play") score(TEAMS[target as Team].rival);
}

export function on_timer({ name }: TimerEvent): void {
  if (name === "whistle") setPhase("play");
  else if (name === "kick-off") kickOff();
  else if (name === "rematch") newMatch();
  else if (state.phase === "play" && Player.all().length > 0) state.secondsLeft = Math.max(0, state.secondsLeft - 1);
  if (state.phase === "play" && isDecided()) setPhase("over");
  showScore();
}

function newMatch(): void {
  state.score = { red: 0, blue: 0 };
  state.secondsLeft = settings.match_seconds;
  state.teams = Object.fromEntries(Player.all().map((player) => [player.id, teamOf(player)]));
  kickOff();
}

function kickOff(): void {
  timers.every("second", 1);
  Entity.byId("ball")?.despawn();
  Entity.spawn(BALL, { position: [0, 3, 0] }).setId("ball");
  state.lastTouch = null;
  for (const player of Player.all()) lineUp(player);
  setPhase("kick-off");
}

function score(team: Team): void {
  const scorer = Player.byId(state.lastTouch ?? "");
  const credit = scorer ? `, ${teamOf(scorer) === team ? "by" : "an own goal by"} ${scorer.name}` : "";
  say(`Goal for ${TEAMS[team].name}${credit}!`);
  playSound("sounds/goal.wav");
  state.score[team]++;
  setPhase(isDecided() ? "over" : "goal");
}

/** If the score is tied at full time, the next goal wins. */
function isDecided(): boolean {
  const { red, blue } = state.score;
  return Math.max(red, blue) >= settings.goals_to_win || (state.secondsLeft === 0 && red !== blue);
}

function setPhase(phase: typeof state.phase): void {
  state.phase = phase;
  if (phase === "kick-off") timers.after("whistle", PAUSE_SECONDS);
  if (phase === "goal") timers.after("kick-off", PAUSE_SECONDS);
  if (phase === "over") timers.after("rematch", 3 * PAUSE_SECONDS);
  if (phase === "play" || phase === "over") playSound("sounds/whistle.wav", { volume: 0.4 });
  for (const player of Player.all()) player.speed = phase === "kick-off" ? 0 : 1;
  showScore();
}

function lineUp(player: Player): void {
  const team = teamOf(player);
  const { position, yaw } = startingPlace(team, squad(team).indexOf(player));
  player.teleport(position, { yaw });
  player.color = TEAMS[team].color;
  player.speed = state.phase === "kick-off" ? 0 : 1;
}

function teamOf(player: Player): Team {
  return state.teams[player.id] ?? "red";
}

function squad(team: Team): Player[] {
  return Player.all().filter((player) => state.teams[player.id] === team);
}
