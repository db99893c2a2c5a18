import { Color, MathUtils, type Object3D, Quaternion, Vector3 } from "three";
import type { ParticleEffect } from "../../../../sdk/effect-settings.ts";
import type { Vec3 } from "../../../../sdk/vectors.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import { isMotionReduced } from "../../../page/dom.ts";
import { maxMinFairShare } from "../../../sandbox/budgets/max-min-fair-share.ts";
import type { Notice } from "../../../wire/packet.ts";
import { inWorld, type Source } from "./sources.ts";
import { Sprites } from "./sprites.ts";

/** For all mods together, in one frame. */
export const MAX_PARTICLES = 2000;
/** The most that the squares of size over distance add up to: about two screens. Filling pixels is the real cost. */
const MAX_COVER = 6;
/** A particle is at most this share of its distance wide. */
const LARGEST = 0.8;
/** With reduced motion, there are only this share of the particles. */
const REDUCED = 0.2;
const UP = new Vector3(0, 1, 0);

type Burst = Extract<Notice, { type: "burst" }>;
/** Red, green, blue and alpha, each as the values that it passes through. */
type Channels = readonly [number[], number[], number[], number[]];

interface Particle {
  readonly effect: ParticleEffect;
  readonly channels: Channels;
  readonly position: Vector3;
  readonly velocity: Vector3;
  readonly lifetime: number;
  age: number;
  /** In this frame. */
  size: number;
}

/** Particles that are due to be born. */
interface Birth {
  readonly effect: ParticleEffect;
  readonly position: Vec3;
  readonly direction: Vec3;
  readonly count: number;
  readonly isBurst: boolean;
}

/** Moves and draws all mods' particles. Mods share their number and their area by max-min fairness. */
export class Particles {
  readonly #sprites: Sprites;
  readonly #find: (mod: string, id: string) => ParticleEffect | undefined;
  /** Each mod's particles, oldest first, and those that this frame is to add. */
  readonly #mods = new Map<string, { live: Particle[]; births: Birth[] }>();

  constructor(parent: Object3D, find: (mod: string, id: string) => ParticleEffect | undefined) {
    this.#sprites = new Sprites(parent, MAX_PARTICLES);
    this.#find = find;
  }

  /** How many particles each mod has. */
  get counts(): Record<string, number> {
    return Object.fromEntries([...this.#mods].map(([mod, { live }]) => [mod, live.length]));
  }

  burst({ mod, id, position, direction, color, count }: Burst): void {
    const declared = this.#find(mod, id);
    if (!declared) return;
    const effect = color ? { ...declared, color: [color] } : declared;
    const aimed = { position, direction: direction ?? effect.direction };
    this.#plan(mod, { effect, ...aimed, count: Math.ceil((count ?? effect.count) * density()), isBurst: true });
  }

  /** Returns whether the image has changed. */
  advance(emitters: readonly Source<string>[], eye: Vector3, seconds: number, ambient: Color): boolean {
    for (const { mod, pose, value } of emitters) {
      const effect = this.#find(mod, value);
      // Rounding at random keeps the rate, with nothing to remember for each emitter.
      const count = Math.floor((effect?.rate ?? 0) * density() * seconds + Math.random());
      if (effect && count > 0) this.#plan(mod, { effect, ...inWorld(pose, effect), count, isBurst: false });
    }
    if (this.#mods.size === 0) return false;
    const mods = [...this.#mods.values()];
    for (const mod of mods) mod.live = mod.live.filter((particle) => move(particle, seconds));
    const demands = mods.map(({ live, births }) => births.reduce((sum, { count }) => sum + count, live.length));
    const most = Math.floor(shareOf(demands, MAX_PARTICLES * density()));
    for (const mod of mods) mod.live = withBirths(mod.live, mod.births.splice(0), most, seconds);
    for (const [id, { live }] of this.#mods) if (live.length === 0) this.#mods.delete(id);
    this.#draw(eye, ambient);
    return true;
  }

  #plan(mod: string, birth: Birth): void {
    getOrCreate(this.#mods, mod, () => ({ live: [], births: [] })).births.push(birth);
  }

  #draw(eye: Vector3, ambient: Color): void {
    const mods = [...this.#mods.values()];
    const covers = mods.map(({ live }) => live.reduce((sum, particle) => sum + measure(particle, eye), 0));
    const most = shareOf(covers, MAX_COVER);
    const color = new Color();
    for (const [index, { live }] of mods.entries()) {
      // A mod whose particles cover too much has them all drawn smaller.
      const scale = Math.min(1, Math.sqrt(most / (covers[index] || 1)));
      for (const { effect, channels, position, size, age, lifetime } of live) {
        const done = age / lifetime;
        color.setRGB(along(channels[0], done), along(channels[1], done), along(channels[2], done));
        if (!effect.glow) color.multiply(ambient);
        const alpha = along(channels[3], done) * Math.min(1, 3 * (1 - done));
        this.#sprites.add(position, size * scale, color, alpha, effect.glow);
      }
    }
    this.#sprites.flush();
  }
}

function density(): number {
  return isMotionReduced() ? REDUCED : 1;
}

function shareOf(demands: readonly number[], total: number): number {
  const users = demands.map((demand) => ({ demand, weight: 1 }));
  return Math.min(total, maxMinFairShare(users, total));
}

/** Returns whether the particle is still alive. */
function move(particle: Particle, seconds: number): boolean {
  particle.velocity.y -= particle.effect.gravity * seconds;
  particle.position.addScaledVector(particle.velocity, seconds);
  particle.age += seconds;
  return particle.age < particle.lifetime;
}

/** Sets the particle's size for this frame, and returns how much of the view it covers. */
function measure(particle: Particle, eye: Vector3): number {
  const distance = Math.max(0.01, particle.position.distanceTo(eye));
  particle.size = Math.min(along(particle.effect.size, particle.age / particle.lifetime), LARGEST * distance);
  return (particle.size / distance) ** 2;
}

/** Keeps a mod to `most` particles. A burst takes the place of its oldest ones, and an emitter waits for room. */
function withBirths(live: Particle[], births: readonly Birth[], most: number, seconds: number): Particle[] {
  const first = live.length;
  for (const { effect, position, direction, count, isBurst } of births) {
    const room = Math.min(count, most - live.length + (isBurst ? first : 0));
    if (room <= 0) continue;
    const channels = channelsOf(effect.color);
    const turn = new Quaternion().setFromUnitVectors(UP, new Vector3(...direction).normalize());
    for (let made = 0; made < room; made++) {
      const particle = create(effect, channels, position, turn);
      // An emitter's particles are born all through the frame, or a slow page would show them in clumps.
      if (isBurst || move(particle, seconds * Math.random())) live.push(particle);
    }
  }
  return live.length > most ? live.slice(live.length - most) : live;
}

function create(effect: ParticleEffect, channels: Channels, center: Vec3, turn: Quaternion): Particle {
  const { spread, speed, radius, lifetime } = effect;
  const tilt = Math.acos(MathUtils.randFloat(Math.cos(MathUtils.degToRad(spread / 2)), 1));
  const velocity = new Vector3().setFromSphericalCoords(
    speed * MathUtils.randFloat(0.5, 1),
    tilt,
    2 * Math.PI * Math.random(),
  );
  const position = new Vector3().randomDirection().multiplyScalar(radius * Math.cbrt(Math.random()));
  return {
    ...{ effect, channels, age: 0, size: 0 },
    position: position.add(new Vector3(...center)),
    velocity: velocity.applyQuaternion(turn),
    lifetime: lifetime * MathUtils.randFloat(0.6, 1),
  };
}

function channelsOf(colors: readonly string[]): Channels {
  const linear = colors.map((hex) => new Color(hex.slice(0, 7)));
  const alphas = colors.map((hex) => Number.parseInt(hex.slice(7) || "ff", 16) / 255);
  return [linear.map(({ r }) => r), linear.map(({ g }) => g), linear.map(({ b }) => b), alphas];
}

/** The value at `share` of the way through a list. */
function along(values: readonly number[], share: number): number {
  const at = share * (values.length - 1);
  const from = values[Math.floor(at)] ?? 0;
  return MathUtils.lerp(from, values[Math.ceil(at)] ?? from, at % 1);
}
