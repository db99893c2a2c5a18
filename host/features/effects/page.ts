import type { Vector3 } from "three";
import { type ParticleEffect, USUAL_LIGHT } from "../../../sdk/effect-settings.ts";
import { messageOf } from "../../formats/wording.ts";
import type { Layer, LayerContext, PosedEntity } from "../../page/layer.ts";
import { LOOP_METRES, type Loop } from "../../page/loops.ts";
import { LampPool, type PoolLight } from "./page/lamp-pool.ts";
import type { Particles } from "./page/particles.ts";
import { type Source, Sources } from "./page/sources.ts";

/** For all mods together. */
const MAX_LOOPS = 8;
const MAX_EMITTERS = 64;
/** In metres. A lamp is drawn from this far beyond its range. */
const LAMP_METRES = 52;
const EMITTER_METRES = 80;
/** After a longer frame, effects go on from where they were. */
const LONGEST_FRAME_SECONDS = 0.25;

/** Draws entities' and map objects' lights, shows particles, and plays looping sounds. */
export function effectsLayer({ scene, library, lighting, loops, warn }: LayerContext): Layer {
  const lights = new Sources<PoolLight>();
  const emitters = new Sources<string>();
  const sounds = new Sources<{ readonly name: string; readonly volume: number }>();
  const pool = new LampPool();
  /** By mod. */
  const declared = new Map<string, readonly ParticleEffect[]>();
  let particles: Particles | undefined;
  let isLoadStarted = false;
  let isConnected = false;
  let drawnAt = 0;

  function lightsOf({ entity, pose, appearance }: PosedEntity): Source<PoolLight>[] {
    const archetype = library.archetype(entity.archetype);
    const { mod = "", value = false } = entity.light ?? archetype?.light ?? {};
    const own = value && value.intensity > 0 ? [{ key: `${entity.uid}`, mod, pose, value }] : [];
    if (!appearance.lights || !(entity.visible ?? appearance.visible)) return own;
    const inView = appearance.lights.map(({ color, intensity, range, offset }, index) => ({
      ...{ key: `${entity.uid}/${index}`, mod: archetype?.mod ?? "", pose },
      value: { ...USUAL_LIGHT, color, intensity, range, offset, isMapLamp: true } as const,
    }));
    return [...own, ...inView];
  }

  function loopsNear(eye: Vector3): Loop[] {
    return sounds
      .pick(eye, MAX_LOOPS, () => LOOP_METRES)
      .flatMap(({ key, mod, pose: [x, y, z], value: { name, volume } }): Loop[] => {
        const url = library.url(mod, name);
        return url ? [{ key: `${key} ${url}`, url, name: `${name} of ${mod}`, position: [x, y, z], volume }] : [];
      });
  }

  async function loadParticles(): Promise<void> {
    isLoadStarted = true;
    try {
      const { Particles } = await import("./page/particles.ts");
      particles = new Particles(scene, (mod, id) => declared.get(mod)?.find((effect) => effect.id === id));
    } catch (error) {
      warn(`Particles cannot be shown. Reload the page to try again. (${messageOf(error)})`);
    }
  }

  return {
    setConnected(connected) {
      isConnected = connected;
    },
    reset() {
      declared.clear();
      if (library.hasMapLights) lighting.expectLamps();
    },
    notice(notice) {
      if (notice.type === "lights") lighting.expectLamps();
      if (notice.type === "burst" && !document.hidden) particles?.burst(notice);
      if (notice.type !== "particles") return;
      declared.set(notice.mod, notice.effects);
      if (!isLoadStarted) void loadParticles();
    },
    entityChanged(uid, posed) {
      const sourcesOf = <Value>(field: { mod: string; value: Value } | null | undefined): Source<Value>[] =>
        posed && field ? [{ key: `${uid}`, pose: posed.pose, ...field }] : [];
      lights.set(uid, posed ? lightsOf(posed) : []);
      emitters.set(uid, sourcesOf(posed?.entity.particles));
      sounds.set(uid, sourcesOf(posed?.entity.sound));
    },
    frame(eye) {
      const now = performance.now();
      const seconds = Math.min(LONGEST_FRAME_SECONDS, (now - drawnAt) / 1000);
      drawnAt = now;
      const wanted = lights.pick(eye, lighting.maxLamps, ({ range }) => range + LAMP_METRES);
      const haveLampsChanged = pool.update(wanted, lighting.maxLamps, seconds);
      lighting.setLamps(pool.lamps);
      loops.setLoops(isConnected ? loopsNear(eye) : []);
      const nearEmitters = emitters.pick(eye, MAX_EMITTERS, () => EMITTER_METRES);
      return particles?.advance(nearEmitters, eye, seconds, lighting.ambient) || haveLampsChanged;
    },
    snapshot: () => ({ lights: pool.lamps.length, particles: particles?.counts ?? null }),
  };
}
