import type { Game } from "./game.ts";

const MAX_FOV = 110;

/** Makes the picture and the sound follow the player's settings, from now on. */
export function applyPreferences({ stage, sounds, controls }: Game): void {
  const { preferences } = controls.menu;
  let shownQuality = preferences.values.quality;
  const apply = (): void => {
    const { fov, volume, quality, reducedMotion } = preferences.values;
    stage.fov = widenForPortrait(fov);
    sounds.volume = volume / 100;
    if (quality !== shownQuality) stage.quality.choose(quality);
    shownQuality = quality;
    document.documentElement.classList.toggle("reduced-motion", reducedMotion);
    stage.redraw();
  };
  preferences.onChange = apply;
  addEventListener("resize", apply);
  apply();
}

/** The angle is from top to bottom, so an upright phone would otherwise show only a slit of the world. */
function widenForPortrait(degrees: number): number {
  if (innerWidth >= innerHeight) return degrees;
  const half = Math.atan(Math.tan((degrees * Math.PI) / 360) * Math.sqrt(innerHeight / innerWidth));
  return Math.min(MAX_FOV, (half * 360) / Math.PI);
}
