import { Color, MathUtils, Vector3 } from "three";
import { NOON } from "../../../../sdk/environment-settings.ts";
import type { EnvironmentState } from "../../../../sdk/environment-types.ts";
import { type Lighting, noonLighting } from "../../../page/lighting.ts";

type Colors = Lighting["colors"];

const { colors: DAY, towardSun: HIGHEST, amounts: CLEAR } = noonLighting();
const WEST = new Vector3(1, 0, 1).normalize();

const DUSK: Colors = {
  zenith: new Color("#3d569c"),
  haze: new Color("#d9a48c"),
  hills: new Color("#4f4a78"),
  clouds: new Color("#ffb9a0"),
  sunset: new Color(0.9, 0.3, 0.02),
  direct: new Color(1.5, 0.72, 0.3),
  ambient: new Color(0.62, 0.46, 0.46),
};

/** Bright enough to find one's way by, with no lamp. */
const NIGHT: Colors = {
  zenith: new Color("#060b1f"),
  haze: new Color("#18233f"),
  hills: new Color("#0a1024"),
  clouds: new Color("#1e2844"),
  sunset: new Color(0, 0, 0),
  direct: new Color(0.05, 0.075, 0.17),
  ambient: new Color(0.075, 0.095, 0.18),
};

/** The sun's heights, as the y of its direction, between which dusk turns to day and to night. */
const TWILIGHT = { day: [0.05, 0.42], night: [-0.24, 0.03] } as const;
/** In metres. Fog that ends between these hides the sky more and more. */
const THICK_FOG = [15, 150] as const;

/** The light at an hour. Noon with nothing else set gives `noonLighting()`. */
export function lightingAt(hour: number, { sky, fog, ambient }: EnvironmentState, visibleDistance: number): Lighting {
  const angle = ((hour - NOON) / 24) * 2 * Math.PI;
  const towardSun = HIGHEST.clone().multiplyScalar(Math.cos(angle)).addScaledVector(WEST, Math.sin(angle));
  const day = MathUtils.smoothstep(towardSun.y, ...TWILIGHT.day);
  const night = 1 - MathUtils.smoothstep(towardSun.y, ...TWILIGHT.night);
  const { colors } = noonLighting();
  for (const name of Object.keys(colors) as (keyof Colors)[])
    colors[name].copy(DUSK[name]).lerp(DAY[name], day).lerp(NIGHT[name], night);
  if (towardSun.y < 0) colors.direct.copy(NIGHT.direct);

  // A mod gives the colours of the day, and the hour dims and tints them as it does the usual haze.
  const { r, g, b } = colors.haze;
  const dimming = new Color(r / DAY.haze.r, g / DAY.haze.g, b / DAY.haze.b);
  if (sky !== null) {
    colors.zenith.copy(colorOf(sky)).multiply(dimming);
    // The haze and the clouds are paler than the sky, by as much as the sky is bright.
    const paleness = Math.min(1, 1.4 * Math.max(...colorOf(sky)));
    colors.haze.copy(colors.zenith).lerp(dimming, 0.35 * paleness);
    colors.clouds.lerp(colors.zenith, 1 - 0.6 * paleness);
    colors.hills.copy(colors.zenith).multiplyScalar(0.5);
  }
  if (fog?.color) colors.haze.copy(colorOf(fog.color)).multiply(dimming);
  if (typeof ambient === "string") colors.ambient.copy(colorOf(ambient));
  else colors.ambient.multiplyScalar(ambient);

  const fogFar = Math.min(1, (fog?.far ?? Infinity) / visibleDistance);
  const fogNear = Math.min(
    0.99 * fogFar,
    fog?.near === undefined ? CLEAR.fogNear * fogFar : fog.near / visibleDistance,
  );
  const clarity = MathUtils.smoothstep(fog?.far ?? Infinity, ...THICK_FOG);
  for (const name of ["zenith", "hills", "clouds"] as const) colors[name].lerp(colors.haze, 1 - clarity);
  colors.sunset.multiplyScalar(clarity);
  return { towardSun, colors, amounts: { night, clarity, fogNear, fogFar } };
}

function colorOf(hex: string): Color {
  return new Color(hex.slice(0, 7));
}
