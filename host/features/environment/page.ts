import { MathUtils } from "three";
import { hourAt, NOON, stateOf } from "../../../sdk/environment-settings.ts";
import type { Layer, LayerContext } from "../../page/layer.ts";
import { type Lighting, noonLighting } from "../../page/lighting.ts";
import { DrawClock } from "../../peer/interpolation.ts";
import { lightingAt } from "./page/lighting-at.ts";

/** The time constant with which the page follows a change. However a mod sets the light, it cannot flash. */
const EASE_MS = 350;
/** A change has ended, to the eye, after this long. */
const SETTLE_MS = 10 * EASE_MS;

/** Lights the stage by the hour, which it works out from the host's tick. */
export function environmentLayer({ lighting, mirror }: LayerContext): Layer {
  const clock = new DrawClock();
  const shown = noonLighting();
  let state = stateOf([]);
  /** The clock that the last frame went by, and the hours by which that frame lagged behind it. */
  let followed = state.clock;
  let lag = 0;
  let hour = NOON;
  let [changedAt, drawnAt] = [-Infinity, 0];
  /** A player who joins at night sees night at once. */
  let isJoining = true;
  lighting.setLighting(shown);

  function change(next: typeof state): void {
    state = next;
    changedAt = performance.now();
  }

  function advance(): void {
    const now = performance.now();
    const tick = clock.tickAt(now);
    const share = isJoining ? 1 : 1 - Math.exp((drawnAt - now) / EASE_MS);
    const target = hourAt(state.clock, tick);
    // The hour takes the short way round.
    lag = (MathUtils.euclideanModulo(hourAt(followed, tick) + lag - target + 12, 24) - 12) * (1 - share);
    [followed, drawnAt, hour] = [state.clock, now, MathUtils.euclideanModulo(target + lag, 24)];
    approach(shown, lightingAt(hour, state, lighting.visibleDistance), share);
  }

  return {
    reset() {
      if (changedAt > -Infinity) change(stateOf([]));
    },
    notice(notice) {
      if (notice.type === "environment") change(notice);
    },
    updated() {
      clock.heard(mirror.tick, performance.now());
      if (isJoining && changedAt > -Infinity) advance();
      isJoining = false;
    },
    frame() {
      const isChanging = state.clock.daySeconds > 0 || drawnAt < changedAt + SETTLE_MS;
      if (isChanging) advance();
      else drawnAt = performance.now();
      return isChanging;
    },
    snapshot: () => ({ hour }),
  };
}

function approach({ towardSun, colors, amounts }: Lighting, target: Lighting, share: number): void {
  towardSun.copy(target.towardSun);
  for (const name of Object.keys(colors) as (keyof typeof colors)[]) colors[name].lerp(target.colors[name], share);
  for (const name of Object.keys(amounts) as (keyof typeof amounts)[])
    amounts[name] = MathUtils.lerp(amounts[name], target.amounts[name], share);
}
