// How layers light the scene.
import { Color, Vector3 } from "three";

/** The colours of a `Lighting`, in linear light. */
const NOON_COLORS = {
  /** The sky straight up, and at the horizon, which is also the fog's colour. */
  zenith: new Color("#3585e0"),
  haze: new Color("#cfe6f2"),
  hills: new Color("#5189a8"),
  clouds: new Color("#ffffff"),
  /** Added to the sky around a low sun. */
  sunset: new Color(0, 0, 0),
  /** Factors on noon's light: that from the sun or the moon, and that in the shade. */
  direct: new Color(1, 1, 1),
  ambient: new Color(1, 1, 1),
};

const NOON_AMOUNTS = {
  /** From 0 to 1: how dark the sky is, and how much of the sun, the moon and the stars gets through the fog. */
  night: 0,
  clarity: 1,
  /** As shares of the visible distance. */
  fogNear: 0.15,
  fogFar: 1,
};

export interface Lighting {
  /** Its length is 1. The moon is opposite. */
  readonly towardSun: Vector3;
  readonly colors: typeof NOON_COLORS;
  readonly amounts: typeof NOON_AMOUNTS;
}

/** The light of a session that sets none. The sun is behind and beside a player who has just joined. */
export function noonLighting(): Lighting {
  const colors = Object.entries(NOON_COLORS).map(([name, color]) => [name, color.clone()]);
  return {
    towardSun: new Vector3(0.52, 0.68, -0.52).normalize(),
    colors: Object.fromEntries(colors),
    amounts: { ...NOON_AMOUNTS },
  };
}

/** A light that is drawn in this frame, in world space. */
export interface Lamp {
  readonly position: Vector3;
  /** Its colour times its intensity, where 1 is a street lamp. */
  readonly color: Color;
  range: number;
  /** Where a spot points, and the cosine of half its angle. The cosine is -1 for a point light. */
  readonly direction: Vector3;
  coneCosine: number;
  /** A map's lamps burn all day, so they light the ground only when it is dark. */
  readonly isMapLamp: boolean;
}

export interface LightingTarget {
  /** In metres: how far one sees with no fog set. */
  readonly visibleDistance: number;
  /** The factor on noon's ambient light. */
  readonly ambient: Color;
  /** The most lamps that are drawn. */
  readonly maxLamps: number;
  setLighting(lighting: Lighting): void;
  /** Compiles the shaders for lamps now, so that the first one does not stall the page. */
  expectLamps(): void;
  setLamps(lamps: readonly Lamp[]): void;
}
