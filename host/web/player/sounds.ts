import { directionOf, type Vec3 } from "../../../sdk/vectors.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import type { Aim } from "../../wire/peer-messages.ts";

const MAX_VOICES = 32;
/** A sound at a place is at its full volume within this many metres. */
const FULL_VOLUME_METRES = 4;

/** Plays mods' sounds. A browser allows that only after a key or a click, so those that come before are left out. */
export class Sounds {
  /** How many sounds have started. */
  played = 0;
  /** From 0 to 1. */
  volume = 1;
  readonly #warn: (text: string) => void;
  readonly #decoded = new Map<string, Promise<AudioBuffer | null>>();
  #output: { readonly context: AudioContext; readonly limiter: AudioNode } | null = null;
  #voices = 0;
  #ear: { eye: Vec3; aim: Aim } | null = null;

  constructor(warn: (text: string) => void) {
    this.#warn = warn;
    // Safari starts audio only from within such an event, and suspends it again after a call or a hidden tab.
    const unlock = (): void => {
      this.#output ??= openOutput();
      if (this.#output.context.state !== "running") this.#output.context.resume().catch(() => {});
    };
    for (const type of ["keydown", "click", "touchend"]) addEventListener(type, unlock, { capture: true });
  }

  listenFrom(eye: Vec3, aim: Aim): void {
    this.#ear = { eye, aim };
    if (this.#voices > 0) this.#placeListener();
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
    let last: AudioNode = source.connect(new GainNode(context, { gain: volume * this.volume }));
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

  /** Lets go of what was decoded, after the content has changed. */
  forget(): void {
    this.#decoded.clear();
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
function openOutput(): { context: AudioContext; limiter: AudioNode } {
  const context = new AudioContext();
  const limiter = new DynamicsCompressorNode(context, { threshold: -6, ratio: 20 });
  limiter.connect(context.destination);
  return { context, limiter };
}
