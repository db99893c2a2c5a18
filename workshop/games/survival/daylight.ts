import { Entity, environment, Player, settings, state } from "modyard/sdk";

const HOURS = { morning: 8, sunset: 18, night: 22 };
const TORCHLIGHT = { color: "#ffae5c", intensity: 1.6, range: 12, offset: [0, 2.6, 0] } as const;

/** The sun sets as the rest between two waves runs out. The night lasts as long as the wave, and the torches burn through it. */
export function showTimeOfDay(): void {
  const isDark = state.stage === "night" || state.stage === "lost";
  const hours = HOURS.sunset - HOURS.morning;
  const hour = isDark ? HOURS.night : HOURS.sunset - hours * Math.min(1, state.seconds / settings.day_seconds);
  // The game's own clock stops while nobody is here.
  const isPassing = !isDark && Player.all().length > 0;
  environment.set({ hour, daySeconds: isPassing ? (settings.day_seconds * 24) / hours : 0 });
  for (const torch of Entity.find("torch")) {
    torch.light = isDark ? TORCHLIGHT : null;
    torch.particles = isDark ? "flame" : null;
  }
}
