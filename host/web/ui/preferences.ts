import { isRecord } from "../../../sdk/checks.ts";
import { checkField, checkValue, type Field, type FormValue, idOf } from "../../../sdk/forms.ts";
import { attempt, tryParseJson } from "../../runtime/attempt.ts";
import { readStored, writeStored } from "./storage.ts";

interface Values {
  readonly sensitivity: number;
  readonly invertLook: boolean;
  /** In degrees, from the top of the picture to its bottom. */
  readonly fov: number;
  /** From 0 to 100. */
  readonly volume: number;
  readonly quality: string;
  readonly reducedMotion: boolean;
}

const STORED = "modyard.preferences";
const QUALITIES = [
  { value: "auto", label: "Automatic" },
  { value: "low", label: "Low" },
  { value: "medium", label: "Medium" },
  { value: "high", label: "High" },
];
const FIELDS = [
  { slider: "sensitivity", label: "Look sensitivity", min: 0.2, max: 3, step: 0.1, value: 1 },
  { slider: "fov", label: "Field of view", min: 50, max: 100, value: 62 },
  { slider: "volume", label: "Volume", step: 5, value: 100 },
  { select: "quality", label: "Graphics quality", options: QUALITIES },
  { checkbox: "invertLook", label: "Invert up and down" },
  { checkbox: "reducedMotion", label: "Reduce motion" },
].map(checkField);

/** The player's settings, which the browser remembers. Only what they have changed is stored. */
export class Preferences {
  values: Values;
  onChange: () => void = () => {};

  readonly #reducedMotionQuery = matchMedia("(prefers-reduced-motion: reduce)");
  /** These outrank what is stored: the address's `?quality=`, and the changes since the page opened. */
  readonly #current: Record<string, unknown> = { quality: new URLSearchParams(location.search).get("quality") };

  constructor() {
    this.values = this.#read();
    this.#reducedMotionQuery.addEventListener("change", () => this.#update());
  }

  /** The settings as a form. */
  get fields(): Field[] {
    return FIELDS.map((field) => checkField({ ...field, value: this.values[idOf(field) as keyof Values] }));
  }

  set(id: string, value: FormValue): void {
    this.#current[id] = value;
    writeStored(STORED, JSON.stringify({ ...readAll(), [id]: value }));
    this.#update();
  }

  #update(): void {
    this.values = this.#read();
    this.onChange();
  }

  #read(): Values {
    const sources: Record<string, unknown>[] = [
      this.#current,
      readAll(),
      { reducedMotion: this.#reducedMotionQuery.matches },
    ];
    const entries = FIELDS.map((field) => {
      const valid = sources.flatMap((source) => attempt(() => checkValue(field, source[idOf(field)])) ?? []);
      return [idOf(field), valid[0] ?? field.value];
    });
    return Object.fromEntries(entries);
  }
}

function readAll(): Record<string, unknown> {
  const stored = tryParseJson(readStored(STORED) ?? "");
  return isRecord(stored) ? stored : {};
}
