export interface QualityLevel {
  /** A share of the screen's own resolution. */
  readonly scale: number;
  /** Texels along the shadow map, and the metres that they cover. */
  readonly shadowSize: number;
  readonly shadowMetres: number;
}

const LEVELS: readonly QualityLevel[] = [
  { scale: 0.5, shadowSize: 512, shadowMetres: 32 },
  { scale: 0.75, shadowSize: 1024, shadowMetres: 40 },
  { scale: 1, shadowSize: 1024, shadowMetres: 40 },
  { scale: 1, shadowSize: 2048, shadowMetres: 64 },
  { scale: 1, shadowSize: 4096, shadowMetres: 96 },
];
const NAMED = new Map([
  ["low", 0],
  ["medium", 2],
  ["high", 4],
]);
const WINDOW = { ms: 1500, frames: 5 } as const;
const GOOD_WINDOWS_TO_RISE = 4;

/** Picks the best level at which frames keep coming quickly enough. */
export class Quality {
  readonly #budgetMs: number;
  readonly #usual: number;
  #pinned = false;
  /** How often each level proved too slow. Each time doubles the wait before it is tried again. */
  readonly #failures = LEVELS.map(() => 0);
  #index = 0;
  #frames: number[] = [];
  #goodWindows = 0;

  /** `name` fixes the level. Without a GPU no level is smooth, so a clear image matters more than the frame rate. */
  constructor(name: string | null, software: boolean) {
    this.#usual = software ? 2 : 3;
    this.choose(name);
    this.#budgetMs = software ? 150 : 24;
    if (software) this.#failures.fill(Infinity, 3);
  }

  /** Keeps to the level of this name. With any other name, the level follows the frame rate. */
  choose(name: string | null): void {
    this.#pinned = NAMED.has(name ?? "");
    this.#index = NAMED.get(name ?? "") ?? this.#usual;
  }

  get level(): QualityLevel {
    return LEVELS[this.#index] as QualityLevel;
  }

  /** Takes the time since the frame before. */
  frame(ms: number): void {
    if (this.#pinned) return;
    this.#frames.push(ms);
    if (this.#frames.length < WINDOW.frames || this.#frames.reduce((a, b) => a + b) < WINDOW.ms) return;
    // The median ignores a slow frame from a shader compilation or a hidden tab.
    const typical = this.#frames.sort((a, b) => a - b)[this.#frames.length >> 1] as number;
    this.#frames = [];
    this.#goodWindows = typical < this.#budgetMs * 0.75 ? this.#goodWindows + 1 : 0;
    if (typical > this.#budgetMs && this.#index > 0) {
      this.#failures[this.#index] = (this.#failures[this.#index] as number) + 1;
      this.#index--;
    } else if (this.#goodWindows >= GOOD_WINDOWS_TO_RISE * 2 ** (this.#failures[this.#index + 1] ?? Infinity)) {
      this.#index++;
      this.#goodWindows = 0;
    }
  }
}
