// The values of lights, particles and looping sounds, which the SDK, the host and the loader all check.
import {
  checkColor,
  checkDeclaredFile,
  checkInteger,
  checkKeys,
  checkNumber,
  checkOneOf,
  checkText,
  checkVector,
  describe,
  describeAll,
  isRecord,
} from "./checks.ts";
import type { ParticlesName, SoundName } from "./declarations.ts";
import type { Vec3 } from "./vectors.ts";

/**
 * A light that an entity carries. It casts no shadows.
 *
 * @example
 * const beam: Partial<Light> = { kind: "spot", color: "#fff4d0", range: 20, angle: 40 };
 */
export interface Light {
  readonly kind: "point" | "spot";
  readonly color: string;
  /** 1 is a street lamp. */
  readonly intensity: number;
  /** In metres. */
  readonly range: number;
  /** Where it is, in the entity's space. */
  readonly offset: Vec3;
  /** For a spot: where it points, in the entity's space, and its cone's whole width in degrees. */
  readonly direction: Vec3;
  readonly angle: number;
}

export const USUAL_LIGHT: Light = {
  kind: "point",
  color: "#ffffff",
  intensity: 1,
  range: 8,
  offset: [0, 0, 0],
  direction: [0, 0, 1],
  angle: 60,
};
export const LIGHT_KINDS = ["point", "spot"] as const;
export const LIGHT_RANGES = { intensity: [0, 100], range: [0.1, 200], angle: [1, 180] } as const;
/** In metres along each axis: how far from its entity a light or an emitter can be. */
export const MAX_EFFECT_OFFSET = 50;
export const MAX_BURST_COUNT = 500;

/** The kind of a light that does not give one. */
export function impliedKind({ direction, angle }: { direction?: unknown; angle?: unknown }): Light["kind"] {
  return direction === undefined && angle === undefined ? "point" : "spot";
}

/** Fills in the keys that are left out. */
export function checkLight(value: unknown): Light {
  const given = checkKeys(value, "a light", ["color", "kind", "intensity", "range", "offset", "direction", "angle"]);
  const read = (key: keyof Light): unknown => given[key] ?? USUAL_LIGHT[key];
  return {
    kind: checkOneOf(given.kind ?? impliedKind(given), "a light's kind", LIGHT_KINDS),
    color: checkColor(read("color")),
    intensity: checkNumber(read("intensity"), "intensity", ...LIGHT_RANGES.intensity),
    range: checkNumber(read("range"), "range", ...LIGHT_RANGES.range),
    offset: checkVector(read("offset"), "offset", MAX_EFFECT_OFFSET),
    direction: checkDirection(read("direction")),
    angle: checkNumber(read("angle"), "angle, in degrees,", ...LIGHT_RANGES.angle),
  };
}

/** A sound that mod.toml declares, alone or with a volume from 0 to 1. */
export type LoopingSound = SoundName | { readonly name: SoundName; readonly volume?: number };

export function checkLoop(value: unknown, declared: readonly string[]): { name: string; volume: number } {
  const { name, volume = 1 } = isRecord(value) ? checkKeys(value, "a sound", ["name", "volume"]) : { name: value };
  return { name: checkDeclaredFile(name, "sounds", declared), volume: checkNumber(volume, "volume", 0, 1) };
}

export function checkParticlesName(value: unknown, declared: readonly string[]): ParticlesName {
  const id = checkText(value, "the id of particles", 200);
  if (declared.includes(id)) return id as ParticlesName;
  const known = declared.length > 0 ? `; it has ${describeAll(declared)}` : "";
  throw new Error(
    `this mod declares no particles ${describe(id)}; add [[declares.particles]] with that id to mod.toml${known}`,
  );
}

/**
 * Where a burst of particles is. The other keys replace what mod.toml declares.
 *
 * @example
 * emit("sparks", { position: entity.position, color: "#80ff80", count: 40 });
 */
export interface EmitOptions {
  readonly position: Vec3;
  readonly direction?: Vec3;
  readonly color?: string;
  readonly count?: number;
}

export function checkEmitOptions(value: unknown): EmitOptions {
  const given = checkKeys(value, "the options", ["position", "direction", "color", "count"]);
  return {
    position: checkVector(given.position, "position"),
    ...(given.direction !== undefined && { direction: checkDirection(given.direction) }),
    ...(given.color !== undefined && { color: checkColor(given.color) }),
    ...(given.count !== undefined && { count: checkInteger(given.count, "count", 1, MAX_BURST_COUNT) }),
  };
}

function checkDirection(value: unknown): Vec3 {
  const direction = checkVector(value, "direction");
  if (direction.some((part) => part !== 0)) return direction;
  throw new TypeError("direction cannot be [0, 0, 0]; give one such as [0, 1, 0], or leave it out");
}

/** An entity's effects as its fields. Each names the mod that set it, whose files it uses and whose share it takes. */
export interface EffectFields {
  /** Null is the archetype's own, and false is none. */
  light: { readonly mod: string; readonly value: Light | false } | null;
  particles: { readonly mod: string; readonly value: string } | null;
  sound: { readonly mod: string; readonly value: { readonly name: string; readonly volume: number } } | null;
}

export const EFFECT_FIELDS = ["light", "particles", "sound"] as const satisfies (keyof EffectFields)[];

/** What a mod may name in its effects. */
interface Declared {
  readonly mod: string;
  readonly sounds: readonly string[];
  particles(): readonly string[];
  /** Whether the entity's archetype has a light. */
  readonly hasLight: boolean;
}

/** The field that an assignment to `entity.light`, `entity.particles` or `entity.sound` gives. */
export function checkEffect(
  name: keyof EffectFields,
  value: unknown,
  { mod, sounds, particles, hasLight }: Declared,
): EffectFields[keyof EffectFields] {
  if (value === null) return name === "light" && hasLight ? { mod, value: false } : null;
  if (name === "light") return { mod, value: checkLight(value) };
  if (name === "sound") return { mod, value: checkLoop(value, sounds) };
  return { mod, value: checkParticlesName(value, particles()) };
}

/** One of `[[declares.particles]]`, with every default filled in. docs/effects.md says what the keys mean. */
export interface ParticleEffect {
  readonly id: string;
  readonly count: number;
  readonly rate: number;
  readonly lifetime: number;
  readonly speed: number;
  readonly direction: Vec3;
  readonly spread: number;
  readonly gravity: number;
  readonly radius: number;
  readonly offset: Vec3;
  /** A particle passes evenly through each of these two lists in its life. */
  readonly size: readonly number[];
  readonly color: readonly string[];
  readonly glow: boolean;
}
