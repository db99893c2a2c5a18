import { directionOf, type Vec3, vec } from "../../../sdk/vectors.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import { LOOP_METRES, type Loop, type LoopPlayer } from "../../page/loops.ts";
import type { Aim } from "../../wire/peer-messages.ts";

const MAX_VOICES = 32;
/** A sound at a place is at its full volume within this many metres. */
const FULL_VOLUME_METRES = 4;
/** The time constant with which a loop follows its volume, so that it never clicks. */
const FADE_SECONDS = 0.1;

interface Output {
  readonly context: AudioContext;
  /** Every sound goes into this, and through it to `master`. */
  readonly limiter: AudioNode;
  readonly master: GainNode;
}

interface PlayingLoop {
  readonly source: AudioBufferSourceNode;
  readonly gain: GainNode;
  readonly panner: PannerNode;
  volume: number;
}

/** Plays mods' sounds. A browser allows that only after a key or a click, so those that come before are left out. */
export class Sounds implements LoopPlayer {
  /** How many sounds have started. */
  played = 0;
  readonly #warn: (text: string) => void;
  readonly #decoded = new Map<string, Promise<AudioBuffer | null>>();
  readonly #loops = new Map<string, PlayingLoop>();
  #output: Output | null = null;
  #volume = 1;
  #voices = 0;
  #ear: { eye: Vec3; aim: Aim } | null = null;

  constructor(warn: (text: string) => void) {
    this.#warn = warn;
    // Safari starts audio only from within such an event, and suspends it again after a call or a hidden tab.
    const unlock = (): void => {
      this.#output ??= openOutput(this.#volume);
      if (this.#output.context.state !== "running") this.#output.context.resume().catch(() => {});
    };
    for (const type of ["keydown", "click", "touchend"]) addEventListener(type, unlock, { capture: true });
    // A hidden page has no frames, so nothing else would end its loops.
    document.addEventListener("visibilitychange", () => this.setLoops([]));
  }

  /** The master volume, from 0 to 1. */
  get volume(): number {
    return this.#volume;
  }
  set volume(volume: number) {
    this.#volume = volume;
    if (this.#output) this.#output.master.gain.value = volume;
  }

  /** How many loops are playing. */
  get looping(): number {
    return [...this.#loops.values()].filter(({ source }) => source.buffer).length;
  }

  listenFrom(eye: Vec3, aim: Aim): void {
    this.#ear = { eye, aim };
    if (this.#voices + this.#loops.size > 0) this.#placeListener();
  }

  /** With no position, it sounds the same everywhere. */
  async play(url: string, name: string, position: Vec3 | null, volume: number): Promise<void> {
    if (!this.#output || this.#voices >= MAX_VOICES) return;
    const { context, limiter } = this.#output;
    this.#voices++;
    const buffer = await this.#decode(context, url, name);
    if (!buffer) {
      this.#voices--;
      return;
    }
    this.#placeListener();
    const source = new AudioBufferSourceNode(context, { buffer });
    let last: AudioNode = source.connect(new GainNode(context, { gain: volume }));
    if (position) {
      const [positionX, positionY, positionZ] = position;
      last = last.connect(
        new PannerNode(context, { positionX, positionY, positionZ, refDistance: FULL_VOLUME_METRES }),
      );
    }
    last.connect(limiter);
    source.onended = () => {
      last.disconnect();
      this.#voices--;
    };
    source.start();
    this.played++;
  }

  setLoops(loops: readonly Loop[]): void {
    const output = this.#output;
    if (!output) return;
    const now = output.context.currentTime;
    for (const [key, { source, gain }] of this.#loops) {
      if (loops.some((loop) => loop.key === key)) continue;
      this.#loops.delete(key);
      gain.gain.setTargetAtTime(0, now, FADE_SECONDS);
      if (source.buffer) source.stop(now + 5 * FADE_SECONDS);
    }
    for (const loop of loops) {
      const playing = getOrCreate(this.#loops, loop.key, () => this.#startLoop(output, loop));
      const { panner, gain } = playing;
      [panner.positionX.value, panner.positionY.value, panner.positionZ.value] = loop.position;
      // The panner never reaches silence, so the last of the way is faded here.
      const room = 1 - vec.distance(loop.position, this.#ear?.eye ?? loop.position) / LOOP_METRES;
      const volume = loop.volume * Math.min(1, Math.max(0, 2 * room));
      if (volume !== playing.volume) gain.gain.setTargetAtTime(volume, now, FADE_SECONDS);
      playing.volume = volume;
    }
  }

  /** Lets go of what was decoded, after the content has changed. */
  forget(): void {
    this.#decoded.clear();
  }

  #startLoop({ context, limiter }: Output, { key, url, name }: Loop): PlayingLoop {
    const source = new AudioBufferSourceNode(context, { loop: true });
    const gain = new GainNode(context, { gain: 0 });
    const panner = new PannerNode(context, { refDistance: FULL_VOLUME_METRES });
    void this.#decode(context, url, name).then((buffer) => {
      if (!buffer || this.#loops.get(key)?.source !== source) return;
      source.buffer = buffer;
      source.connect(gain).connect(panner).connect(limiter);
      source.onended = () => panner.disconnect();
      // Copies of one loop that begin together would add up to one loud, hollow sound.
      source.start(0, Math.random() * buffer.duration);
    });
    return { source, gain, panner, volume: 0 };
  }

  #decode(context: AudioContext, url: string, name: string): Promise<AudioBuffer | null> {
    const decode = async (): Promise<AudioBuffer | null> => {
      try {
        return await context.decodeAudioData(await (await fetch(url)).arrayBuffer());
      } catch {
        this.#warn(`This browser cannot play ${name}. Its author can save it again as WAV or MP3.`);
        return null;
      }
    };
    return getOrCreate(this.#decoded, url, decode);
  }

  // Firefox has only these older setters.
  #placeListener(): void {
    if (!this.#ear || !this.#output) return;
    const { listener } = this.#output.context;
    listener.setPosition(...this.#ear.eye);
    listener.setOrientation(...directionOf(this.#ear.aim.yaw, 0), 0, 1, 0);
  }
}

/** The limiter keeps many sounds at once from clipping. */
function openOutput(volume: number): Output {
  const context = new AudioContext();
  const limiter = new DynamicsCompressorNode(context, { threshold: -6, ratio: 20 });
  const master = new GainNode(context, { gain: volume });
  limiter.connect(master).connect(context.destination);
  return { context, limiter, master };
}
