// Moves the focus through the page's controls for a gamepad, which the browser does only for a keyboard.
import { byId } from "../../page/dom.ts";

/** As on the screen: y goes down. */
export type Direction = readonly [x: number, y: number];

const CONTROLS = ":is(button, input, select):enabled, a[href]";
/** A slider with more steps than this moves several at a time. */
const MOST_SLIDER_PRESSES = 100;

/** The part of the page that a gamepad works now, or null while it plays the game. */
export function findScope(): HTMLElement | null {
  const front = ["dialog[open]", "#dialog:not([hidden])", "#chat.open"].map((each) =>
    document.querySelector<HTMLElement>(each),
  );
  const panels = byId("panels").childElementCount > 0 ? byId("panels") : null;
  return front.find(Boolean) ?? panels ?? (document.activeElement?.closest(".hud") ? byId("huds") : null);
}

export function focusHudButton(): void {
  document.querySelector<HTMLElement>(".hud button:enabled")?.focus();
}

/** Left and right change a slider or a select. Otherwise, right and down go to the next control. */
export function moveFocus(scope: HTMLElement, [x, y]: Direction): void {
  const controls = [...scope.querySelectorAll<HTMLElement>(CONTROLS)].filter(
    (each) => each.getClientRects().length > 0,
  );
  const at = controls.indexOf(document.activeElement as HTMLElement);
  const focused = controls[at];
  if (focused && x !== 0 && adjust(focused, x)) return;
  const first = controls.find((each) => document.activeElement?.contains(each)) ?? controls[0];
  (focused ? controls.at((at + x + y) % controls.length) : first)?.focus();
}

/** Presses the focused control. If there is none, it only focuses the first. */
export function activate(scope: HTMLElement): void {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement && scope.contains(focused) && focused.matches(CONTROLS)))
    moveFocus(scope, [0, 1]);
  else if (!adjust(focused, 1)) focused.click();
}

function adjust(control: HTMLElement, by: number): boolean {
  if (control instanceof HTMLSelectElement)
    control.selectedIndex = (control.selectedIndex + by + control.length) % control.length;
  else if (control instanceof HTMLInputElement && control.type === "range") {
    const step = Number(control.step);
    const steps = Math.ceil((Number(control.max) - Number(control.min)) / step / MOST_SLIDER_PRESSES);
    control.valueAsNumber += by * steps * step;
  } else return false;
  control.dispatchEvent(new Event("input", { bubbles: true }));
  return true;
}
