import { counted } from "../../formats/wording.ts";
import { byId, setText } from "../../page/dom.ts";
import type { MapProblem, Preview } from "../protocol.ts";
import { ask, wordRefusal } from "./ask.ts";
import type { Editor, Pane } from "./editor.ts";
import type { MapValue } from "./model/items.ts";
import { findOutside } from "./model/resize.ts";

/** Times in ms. The check runs after each edit, unless it is slow or the map is large. */
const PACE = { preview: 80, check: 700, slowCheck: 10_000 } as const;
const LARGE_CELLS = 256 * 256;

/** Has the loader review the draft: faults and looks at once, and the ready-to-play check after a pause. */
export class Review implements Pane {
  readonly #editor: Editor;
  readonly #show: (preview: Preview) => void;
  #previewed: MapValue | undefined;
  #isPreviewing = false;
  #faults: readonly MapProblem[] = [];
  /** Whether the preview request failed, so that the one fault shown is not the map's. */
  #isRefused = false;
  #checked: { readonly map: MapValue; readonly summary: string; readonly problems: readonly MapProblem[] } | undefined;
  #isChecking = false;
  #isCheckSlow: boolean;
  #checkTimer: number | undefined;

  constructor(editor: Editor, show: (preview: Preview) => void) {
    this.#editor = editor;
    this.#show = show;
    this.#isCheckSlow = (editor.draft.terrain?.grid.cells.length ?? 0) > LARGE_CELLS;
    byId("check").addEventListener("click", () => void this.#check());
    // The mod's scripts may have been edited meanwhile.
    addEventListener("focus", () => {
      this.#previewed = undefined;
      editor.refresh();
    });
  }

  refresh(): void {
    const { map } = this.#editor.draft;
    if (map !== this.#previewed && !this.#isPreviewing) {
      this.#isPreviewing = true;
      clearTimeout(this.#checkTimer);
      setTimeout(() => void this.#preview(), PACE.preview);
    }
    const errors = this.#faults.filter(({ severity }) => severity === "error").length;
    const checked = this.#checked?.map === map ? this.#checked : undefined;
    const waiting = this.#isCheckSlow && !this.#isChecking ? "Press Check to find out." : "Checking…";
    const verdict = byId("verdict");
    const toMend = this.#isRefused ? "The map cannot be checked." : `No: ${counted(errors, "error")} to mend.`;
    setText(verdict, errors > 0 ? toMend : (checked?.summary ?? waiting));
    const isBad = errors > 0 || checked?.problems.some(({ severity }) => severity === "error");
    verdict.className = isBad ? "bad" : checked ? "good" : "";
    byId<HTMLButtonElement>("check").disabled = this.#isChecking || errors > 0;
  }

  async #preview(): Promise<void> {
    this.#previewed = this.#editor.draft.map;
    const preview = await ask("preview", { text: this.#editor.draft.text });
    this.#isPreviewing = false;
    this.#isRefused = "refused" in preview;
    if ("refused" in preview) this.#faults = [failure(wordRefusal(preview))];
    else {
      const named = new Set(preview.problems.map(({ item }) => item));
      const outside = findOutside(this.#editor.items.values(), this.#editor.draft.terrain);
      this.#faults = [...preview.problems, ...outside.filter(({ item }) => !named.has(item))];
      this.#editor.looks = new Map(preview.looks);
      this.#show(preview);
    }
    this.#publish();
    this.#planCheck();
  }

  #planCheck(): void {
    clearTimeout(this.#checkTimer);
    const isDue = !this.#isCheckSlow && this.#checked?.map !== this.#editor.draft.map;
    const next = () => (this.#editor.isDragging ? this.#planCheck() : void this.#check());
    if (isDue && !this.#hasErrors) this.#checkTimer = setTimeout(next, PACE.check);
  }

  async #check(): Promise<void> {
    if (this.#isChecking) return;
    const [{ map }, began] = [this.#editor.draft, performance.now()];
    this.#isChecking = true;
    this.#editor.refresh();
    const verdict = await ask("check", { text: this.#editor.draft.text });
    this.#isChecking = false;
    this.#isCheckSlow = performance.now() - began > PACE.slowCheck;
    this.#checked =
      "refused" in verdict
        ? { map, summary: "The check could not run.", problems: [failure(wordRefusal(verdict))] }
        : { map, ...verdict };
    this.#publish();
    this.#planCheck();
  }

  get #hasErrors(): boolean {
    return this.#faults.some(({ severity }) => severity === "error");
  }

  #publish(): void {
    const known = new Set(this.#faults.map(({ message }) => message));
    const found = this.#hasErrors ? [] : (this.#checked?.problems ?? []);
    const problems = [...this.#faults, ...found.filter(({ message }) => !known.has(message))];
    // The same list is left alone, or a row could vanish from under a click.
    if (JSON.stringify(problems) !== JSON.stringify(this.#editor.problems)) this.#editor.problems = problems;
    this.#editor.refresh();
  }
}

function failure(message: string): MapProblem {
  return { severity: "error", message, hint: "", item: null, at: null };
}
