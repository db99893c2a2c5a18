import type { Game } from "./game.ts";

/** Makes the picture and the sound follow the player's settings, from now on. */
export function applyPreferences({ stage, sounds, controls }: Game): void {
  const { preferences } = controls.menu;
  let shownQuality = preferences.values.quality;
  const apply = (): void => {
    const { fov, volume, quality, reducedMotion } = preferences.values;
    stage.fov = fov;
    sounds.volume = volume / 100;
    if (quality !== shownQuality) stage.quality.choose(quality);
    shownQuality = quality;
    document.documentElement.classList.toggle("reduced-motion", reducedMotion);
    stage.redraw();
  };
  preferences.onChange = apply;
  apply();
}
