import { element } from "../../../page/dom.ts";

export interface Control {
  readonly element: HTMLElement;
  /** Sets the accessible name. */
  label(name: string): void;
  show(value: unknown): void;
}

/** While a slider, a dial or a swatch moves, its values are not `isFinal`. */
export type Setter<Value> = (value: Value, isFinal: boolean) => void;

export interface NumberOptions {
  readonly min?: number | undefined;
  readonly max?: number | undefined;
  readonly step?: number | undefined;
  readonly integer?: boolean;
  /** With both bounds it has a slider, unless this is false. */
  readonly slides?: boolean;
}

export function numberControl(options: NumberOptions, set: Setter<number>): Control {
  const { min = -Infinity, max = Infinity, integer, step = integer ? 1 : undefined, slides = true } = options;
  const box = input("number", { step: String(step ?? "any"), placeholder: "none" });
  const fine = 10 ** Math.floor(Math.log10((max - min) / 30));
  const slider = input("range", { min: String(min), max: String(max), step: String(step ?? fine), tabIndex: -1 });
  const give = ({ valueAsNumber: typed }: HTMLInputElement, isFinal: boolean) => {
    const stepped = step ? Number((Math.round(typed / step) * step).toPrecision(15)) : typed;
    const value = Math.max(min, Math.min(max, stepped));
    if (Number.isFinite(value)) set(value, isFinal);
    box.value = Number.isFinite(value) ? String(value) : box.defaultValue;
  };
  box.addEventListener("change", () => give(box, true));
  slider.addEventListener("input", () => give(slider, false));
  slider.addEventListener("change", () => give(slider, true));
  return control(box, slides && Number.isFinite(max - min) ? [slider, box] : [box], (value) => {
    box.defaultValue = typeof value === "number" ? String(value) : "";
    box.value = box.defaultValue;
    slider.value = box.defaultValue;
  });
}

export function toggleControl(set: Setter<boolean>): Control {
  const box = input("checkbox", { role: "switch" });
  box.addEventListener("change", () => set(box.checked, true));
  return control(box, [box], (value) => {
    box.checked = value === true;
  });
}

export function selectControl(options: readonly unknown[], set: Setter<unknown>): Control {
  const list = element("select", "", ...options.map((option) => element("option", "", String(option))));
  list.addEventListener("change", () => set(options[list.selectedIndex], true));
  return control(list, [list], (value) => {
    list.selectedIndex = options.indexOf(value);
  });
}

/** `set` returns why it refuses a text, if it does. */
export function textControl(
  set: (text: string) => string | undefined,
  { isLong = false, maxLength = 1e6, write = (value: unknown) => String(value ?? "") } = {},
): Control {
  const box = Object.assign(isLong ? element("textarea") : input("text"), { maxLength, spellcheck: false });
  box.addEventListener("input", () => box.setCustomValidity(""));
  box.addEventListener("change", () => {
    box.setCustomValidity(set(box.value) ?? "");
    box.reportValidity();
  });
  return control(box, [box], (value) => {
    box.setCustomValidity("");
    box.value = write(value);
  });
}

export function colorControl(set: Setter<string>): Control {
  const [swatch, box] = [input("color", { tabIndex: -1 }), input("text", { spellcheck: false })];
  // The swatch knows nothing of opacity.
  let alpha = "";
  swatch.addEventListener("input", () => set(swatch.value + alpha, false));
  swatch.addEventListener("change", () => set(swatch.value + alpha, true));
  box.addEventListener("change", () => set(box.value.trim(), true));
  return control(box, [swatch, box], (value) => {
    box.value = String(value ?? "");
    const full = box.value.length <= 5 ? box.value.replace(/\w/g, "$&$&") : box.value;
    swatch.value = /^#[\da-f]{6}/i.exec(full)?.[0] ?? "#000000";
    alpha = full.slice(7);
  });
}

/** Radians, shown as degrees. As on the plan, 0 points down and a positive angle turns towards the right. */
export function dialControl(
  { min = -Infinity, max = Infinity, step = 0 }: NumberOptions,
  set: Setter<number>,
): Control {
  const [needle, box] = [element("i"), input("number", { step: "any", placeholder: "none" })];
  const dial = element("div", "dial", needle);
  const give = (radians: number, isFinal: boolean) =>
    set(Math.max(min, Math.min(max, Math.round(radians * 1e4) / 1e4 + 0)), isFinal);
  const turn = (event: PointerEvent) => {
    if (!dial.hasPointerCapture(event.pointerId)) return;
    const angle = Math.atan2(event.offsetX - dial.clientWidth / 2, event.offsetY - dial.clientHeight / 2);
    // Of the angles that point this way, the one nearest the middle of the range.
    const middle = Number.isFinite(min + max) ? (min + max) / 2 : Math.max(min + Math.PI, Math.min(max - Math.PI, 0));
    const near = angle + 2 * Math.PI * Math.round((middle - angle) / (2 * Math.PI));
    give(step && !event.altKey ? Math.round(near / step) * step : near, event.type === "pointerup");
  };
  dial.addEventListener("pointerdown", (event) => dial.setPointerCapture(event.pointerId));
  for (const type of ["pointerdown", "pointermove", "pointerup"] as const) dial.addEventListener(type, turn);
  box.addEventListener("change", () => box.value !== "" && give((box.valueAsNumber * Math.PI) / 180, true));
  return control(box, [dial, box, element("span", "unit", "°")], (value) => {
    box.value = typeof value === "number" ? String(Math.round((value * 1800) / Math.PI) / 10) : "";
    needle.style.rotate = `${-Number(value ?? 0)}rad`;
  });
}

/** Several numbers side by side. */
export function vectorControl(names: readonly string[], options: NumberOptions, set: Setter<number[]>): Control {
  let values: number[] = [];
  const parts = names.map((_, index) =>
    numberControl({ ...options, slides: false }, (value) => set(values.with(index, value), true)),
  );
  return {
    element: element("div", "control", ...parts.map((part) => part.element)),
    label(name) {
      for (const [index, part] of parts.entries()) part.label(`${name} ${names[index]}`);
    },
    show(value) {
      values = names.map((_, index) => (Array.isArray(value) ? Number(value[index] ?? 1) : 1));
      for (const [index, part] of parts.entries()) part.show(values[index]);
    },
  };
}

/** `draw` runs only for a new value, so that text being typed is left alone. Esc restores the value. */
function control(main: HTMLElement, parts: HTMLElement[], draw: (value: unknown) => void): Control {
  let shown: string | undefined | null = null;
  let latest: unknown;
  main.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Escape" && !isComposing) draw(latest);
  });
  main.addEventListener("change", () => {
    if (main.matches(":valid")) shown = null;
  });
  // On a slow page, more can be typed before the last change is shown. Showing that would replace the new text.
  let isTyping = false;
  for (const type of ["input", "change", "blur"])
    main.addEventListener(type, () => {
      isTyping = type === "input";
    });
  return {
    element: element("div", "control", ...parts),
    label: (name) => Object.assign(main, { ariaLabel: name, title: name }),
    show(value) {
      const isTypingAgain = isTyping && shown === null;
      if (shown !== JSON.stringify(value) && !isTypingAgain) draw(value);
      [shown, latest] = [JSON.stringify(value), value];
    },
  };
}

function input(type: string, more: object = {}): HTMLInputElement {
  return Object.assign(element("input"), { type }, more);
}
