/** A tone that starts `at` seconds in, glides from `hertz` to `to`, and dies away. `noise` is the share of hiss. */
interface Note {
  readonly at?: number;
  readonly seconds: number;
  readonly hertz: number;
  readonly to?: number;
  readonly noise?: number;
}

const RATE = 11_025;
const HEADER_BYTES = 44;

const tune = (gap: number, ...pitches: number[]): Note[] =>
  pitches.map((hertz, index) => ({ at: index * gap, seconds: gap * 2.5, hertz }));

/** Short bursts of hiss at uneven times. Each dies away before the end, so that it loops with no click. */
const crackle = (): Note[] =>
  Array.from({ length: 40 }, (_, index) => ({
    at: (index ** 2 * 0.618) % 2.9,
    seconds: 0.008 + ((index * 0.37) % 1) ** 4 * 0.09,
    hertz: 300 + ((index * 577) % 1500),
    noise: 0.9,
  }));

/** The bundled sounds, by their paths from the project's root. */
export const SOUNDS: Record<string, readonly Note[]> = {
  "workshop/games/ball/sounds/kick.wav": [{ seconds: 0.14, hertz: 190, to: 60, noise: 0.2 }],
  "workshop/games/coins/sounds/coin.wav": tune(0.06, 1175, 1760),
  "workshop/games/football/sounds/goal.wav": [...tune(0.11, 392, 494, 587, 784), { seconds: 1, hertz: 98, noise: 0.7 }],
  "workshop/games/football/sounds/whistle.wav": [2350, 2385].map((hertz) => ({ seconds: 0.5, hertz, noise: 0.1 })),
  "workshop/games/race/sounds/finish.wav": tune(0.1, 523, 659, 784, 1047, 1319),
  "workshop/games/race/sounds/gate.wav": tune(0.08, 784, 1175),
  "workshop/games/race/sounds/splash.wav": [{ seconds: 0.45, hertz: 420, to: 90, noise: 0.75 }],
  "workshop/games/race/sounds/spring.wav": [{ seconds: 0.35, hertz: 150, to: 720 }],
  "workshop/games/survival/sounds/fire.wav": crackle(),
  "workshop/games/survival/sounds/hit.wav": [{ seconds: 0.12, hertz: 240, to: 80, noise: 0.55 }],
  "workshop/games/survival/sounds/horn.wav": [147, 220].map((hertz) => ({ seconds: 1, hertz, to: hertz * 0.94 })),
  "workshop/games/survival/sounds/hurt.wav": [{ seconds: 0.22, hertz: 330, to: 140, noise: 0.15 }],
  "workshop/games/towers/sounds/bell.wav": [440, 528, 1056].map((hertz) => ({ seconds: 1, hertz })),
  "workshop/games/towers/sounds/boom.wav": [{ seconds: 0.4, hertz: 110, to: 35, noise: 0.5 }],
  "workshop/games/towers/sounds/shot.wav": [{ seconds: 0.1, hertz: 900, to: 300, noise: 0.3 }],
};

/** The .wav file of these notes: one channel of 16 bits. */
export function writeSound(notes: readonly Note[]): Uint8Array {
  const samples = new Float64Array(Math.ceil(Math.max(...notes.map(({ at = 0, seconds }) => at + seconds)) * RATE));
  for (const note of notes) mix(note, samples);
  const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);

  const file = Buffer.alloc(HEADER_BYTES + 2 * samples.length);
  file.write("RIFF....WAVEfmt ....................data");
  file.writeUInt32LE(file.length - 8, 4);
  file.writeUInt32LE(16, 16); // The length of the format chunk
  file.writeUInt16LE(1, 20); // PCM
  file.writeUInt16LE(1, 22); // Channels
  file.writeUInt32LE(RATE, 24);
  file.writeUInt32LE(2 * RATE, 28); // Bytes a second
  file.writeUInt16LE(2, 32); // Bytes a sample
  file.writeUInt16LE(16, 34); // Bits a sample
  file.writeUInt32LE(2 * samples.length, 40);
  for (const [index, sample] of samples.entries())
    file.writeInt16LE(Math.round((sample / peak) * 20_000), HEADER_BYTES + 2 * index);
  return file;
}

function mix({ at = 0, seconds, hertz, to = hertz, noise = 0 }: Note, samples: Float64Array): void {
  const [start, count] = [Math.floor(at * RATE), Math.floor(seconds * RATE)];
  let [phase, seed, hiss] = [0, 1, 0];
  for (let index = 0; index < count; index++) {
    const done = index / count;
    phase += (2 * Math.PI * (hertz + (to - hertz) * done)) / RATE;
    seed = (seed * 48_271) % 2_147_483_647;
    hiss += (seed / 2 ** 30 - 1 - hiss) / 2;
    // The short rise keeps it from clicking.
    const loudness = Math.min(1, index / 40) * (1 - done) ** 2;
    samples[start + index] = (samples[start + index] ?? 0) + loudness * ((1 - noise) * Math.sin(phase) + noise * hiss);
  }
}
