import { type AnimationAction, type AnimationClip, AnimationMixer, type Object3D } from "three";
import { TICK_SECONDS } from "../../../sdk/abi.ts";
import type { Animation } from "../../../sdk/fields.ts";
import { CHARACTER } from "../../physics/character-size.ts";
import { Gait } from "./gait.ts";

const FADE_SECONDS = 0.15;
/** The most by which a fast player's walk is sped up. */
const FASTEST_WALK = 2.5;

/** What a body shows besides its gait. */
export interface BodyState {
  readonly isSeated: boolean;
  /** What a script plays on it. */
  readonly animation: Animation | null;
}

/** Animates a player's body: with what a script plays, or else with the model's "idle", "walk", "jump" and "sit". */
export class BodyAnimator {
  readonly gait = new Gait();
  /** The name of the animation that it shows. */
  playing: string | null = null;

  readonly #mixer: AnimationMixer;
  readonly #clips: readonly AnimationClip[];
  readonly #usual: Readonly<Record<"idle" | "walk" | "jump" | "sit", AnimationClip | undefined>>;
  /** The actions that have any weight. */
  readonly #actions = new Set<AnimationAction>();
  #tick: number | null = null;

  constructor(root: Object3D, clips: readonly AnimationClip[]) {
    const named = (wanted: string) => clips.find(({ name }) => name.toLowerCase() === wanted);
    this.#mixer = new AnimationMixer(root);
    this.#clips = clips;
    this.#usual = { idle: named("idle"), walk: named("walk"), jump: named("jump"), sit: named("sit") };
  }

  /** Returns whether the picture must be drawn again for it. Idling alone is not worth a frame. */
  update(tick: number, state: BodyState): boolean {
    const elapsed = Math.abs(tick - (this.#tick ?? tick)) * TICK_SECONDS;
    const fade = this.#tick === null ? 1 : elapsed / FADE_SECONDS;
    this.#tick = tick;
    const current = this.#playScripted(tick, state.animation) ?? this.#playUsual(elapsed, state.isSeated);
    this.playing = current?.getClip().name ?? null;
    let hasChanged = current !== undefined && current.getClip() !== this.#usual.idle && isMoving(current);
    for (const action of this.#actions) {
      const weight = Math.max(0, Math.min(1, action.weight + (action === current ? fade : -fade)));
      hasChanged ||= weight !== action.weight;
      action.weight = weight;
      if (weight === 0 && action !== current) this.#actions.delete(action.stop());
    }
    if (this.#actions.size > 0) this.#mixer.update(0);
    return hasChanged;
  }

  /** One that has ended gives way to the usual animations. A model with none of those holds its last frame. */
  #playScripted(tick: number, animation: Animation | null): AnimationAction | undefined {
    const clip = animation && this.#clips.find(({ name }) => name === animation.name);
    if (!clip) return undefined;
    const seconds = secondsOf(animation, tick);
    const hasEnded = !animation.loop && seconds >= clip.duration;
    if (hasEnded && Object.values(this.#usual).some(Boolean)) return undefined;
    return seek(this.#actionOf(clip), seconds, animation.loop);
  }

  #playUsual(elapsed: number, isSeated: boolean): AnimationAction | undefined {
    const { idle, walk, jump, sit } = this.#usual;
    const { speed, isAirborne } = this.gait;
    const onFoot = (isAirborne && jump) || (speed !== 0 && walk);
    const clip = (isSeated ? sit : onFoot) || idle;
    if (!clip) return undefined;
    const action = this.#actionOf(clip);
    const rate = clip === walk ? Math.max(-FASTEST_WALK, Math.min(FASTEST_WALK, speed / CHARACTER.walkSpeed)) : 1;
    return seek(action, action.time + elapsed * rate, clip !== jump);
  }

  #actionOf(clip: AnimationClip): AnimationAction {
    const action = this.#mixer.clipAction(clip);
    if (!this.#actions.has(action)) this.#actions.add(action.setEffectiveWeight(0).play());
    return action;
  }
}

/** How far an animation has run by this tick. */
export function secondsOf({ tick: start, speed }: Animation, tick: number): number {
  return Math.max(0, tick - start) * speed * TICK_SECONDS;
}

function isMoving(action: AnimationAction): boolean {
  const { tracks, duration } = action.getClip();
  return action.time < duration && tracks.some(({ times }) => times.length > 1);
}

export function seek(action: AnimationAction, seconds: number, loops: boolean): AnimationAction {
  const { duration } = action.getClip();
  action.time =
    loops && duration > 0 ? seconds - Math.floor(seconds / duration) * duration : Math.min(seconds, duration);
  return action;
}
