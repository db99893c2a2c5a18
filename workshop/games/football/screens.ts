import { Player, state, timers, type UiItem } from "modyard/sdk";
import { TEAMS } from "./pitch.ts";

/** Makes every screen agree with `state`. What has not changed costs nothing on the wire, so call it freely. */
export function showScore(): void {
  const { red, blue } = state.score;
  const row: UiItem[] = [
    { text: `${red}`, size: "huge", color: TEAMS.red.color },
    { text: clock(state.secondsLeft), size: "large" },
    { text: `${blue}`, size: "huge", color: TEAMS.blue.color },
  ];
  const items = banner();
  for (const player of Player.all()) {
    const { name, color } = TEAMS[state.teams[player.id] ?? "red"];
    player.showHud("score", { anchor: "top", items: [{ row }, { text: `You play for ${name}`, color }] });
    if (items.length > 0) player.showHud("banner", { anchor: "center", items });
    else player.hide("banner");
  }
}

function banner(): UiItem[] {
  if (state.phase === "play") return [];
  if (state.phase === "goal") return [{ text: "GOAL!", size: "huge", color: "#ffcf33" }];
  if (state.phase === "kick-off") return [{ text: `${Math.ceil(timers.remaining("whistle") ?? 0)}`, size: "huge" }];
  const { name, color } = TEAMS[state.score.red > state.score.blue ? "red" : "blue"];
  return [{ text: `${name} wins!`, size: "huge", color }, { text: "The next match starts in a moment" }];
}

function clock(seconds: number): string {
  if (seconds === 0 && state.phase !== "over") return "Next goal wins";
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}
