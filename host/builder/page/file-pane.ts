import { byId, element, setText } from "../../page/dom.ts";
import { TaskQueue } from "../../runtime/task-queue.ts";
import type { BuilderRefusal, BuilderRoutes, Opened } from "../protocol.ts";
import { ask, ENDED, wordRefusal } from "./ask.ts";
import type { Editor, Pane } from "./editor.ts";
import { mergeMaps } from "./merge/merge-maps.ts";
import type { Conflict } from "./merge/merge-values.ts";
import { type Base, markSaved } from "./model/draft.ts";
import type { MapValue } from "./model/items.ts";

/** After this many ms without an answer, the author is told. */
const LATE_MS = 3000;
const MOST_CONFLICTS = 1000;

/** Saves the draft, and handles a file that has changed on disk or a server that does not answer. */
export class FilePane implements Pane {
  readonly #editor: Editor;
  readonly #opened: Opened;
  readonly #dialog = byId<HTMLDialogElement>("refusal");
  #exists: boolean;
  /** The map as last read or written. While the draft equals it, leaving the page loses nothing. */
  #safe: MapValue;
  /** Saves and reads run one at a time, or a save would mistake the previous one for someone else's change. */
  readonly #turns = new TaskQueue();
  #request: "none" | "sent" | "late" = "none";
  /** A status note, shown for as long as the draft is at that map. */
  #note: { readonly map: MapValue; readonly text: string } | undefined;

  constructor(editor: Editor, opened: Opened) {
    this.#editor = editor;
    this.#opened = opened;
    this.#safe = editor.draft.map;
    this.#exists = opened.revision !== null;
    setText(byId("name"), opened.name);
    setText(byId("file"), opened.file);
    byId("save").addEventListener("click", () => this.save());
    byId("download").addEventListener("click", () => this.#download());
    byId("take").addEventListener("click", () => this.#inTurn(() => this.#catchUp(false)));
    byId("merge").addEventListener("click", () => this.#inTurn(() => this.#catchUp(true)));
    byId("unmerge").addEventListener("click", () => editor.draft.undo());
    addEventListener("beforeunload", (event) => {
      // Commit the field that is being typed in.
      (document.activeElement as HTMLElement | null)?.blur();
      if (this.#isUnsaved) event.preventDefault();
    });
  }

  get #isUnsaved(): boolean {
    return this.#editor.draft.map !== this.#safe;
  }

  refresh(): void {
    const resting = this.#isUnsaved ? "Unsaved changes" : this.#exists ? "Saved" : "Not saved yet";
    const state = this.#request === "none" ? resting : "Waiting for modyard map edit…";
    setText(byId("state"), (this.#note?.map === this.#editor.draft.map ? this.#note.text : "") + state);
    byId("state").classList.toggle("unsaved", state !== "Saved");
    document.title = `${this.#isUnsaved ? "• " : ""}${this.#opened.name} · Modyard map builder`;
  }

  save(): void {
    const { draft } = this.#editor;
    draft.keepLayout();
    const { map, text, base } = draft;
    this.#inTurn(async () => {
      const saved = await this.#ask("save", { text, revision: base.revision });
      if ("refused" in saved) return this.#refuse(saved);
      markSaved(base, map, saved.revision);
      [this.#exists, this.#safe, this.#note] = [true, map, undefined];
    });
  }

  /** Takes or merges the file as it is now. That is a normal step, so Undo brings the draft back. */
  async #catchUp(merges: boolean): Promise<void> {
    const latest = await this.#ask("read", null);
    if ("refused" in latest) return this.#refuse(latest);
    const [editor, { draft }] = [this.#editor, this.#editor];
    // A late answer must not change the map under a brush.
    while (editor.isDragging) await new Promise(requestAnimationFrame);
    // The file was deleted, so there is nothing to take.
    if (latest.revision === null) {
      draft.base.revision = null;
      [this.#exists, this.#safe] = [false, {}];
      this.#note = { map: draft.map, text: "The file is gone; Save makes it anew. " };
      return;
    }
    const theirs: MapValue = JSON.parse(latest.text);
    const merged = merges
      ? mergeMaps([draft.base.map, draft.map, theirs], draft.blockSets, draft.base.centreOffset)
      : undefined;
    [this.#exists, this.#safe] = [true, theirs];
    this.#note = merged && { map: merged.map, text: "Merged. " };
    // The selected name may now be another item's.
    editor.select(null);
    const base: Base = { map: theirs, revision: latest.revision, centreOffset: merged?.centreOffset ?? [0, 0] };
    if (merged) base.mergedFrom = { base: draft.base, map: draft.map };
    draft.rebase(merged?.map ?? theirs, base, latest.text);
    if (merged?.conflicts.length) showConflicts(merged.conflicts);
  }

  #inTurn(job: () => Promise<void>): void {
    if (this.#request === "late") this.#sayLate();
    const failed = (error: Error) => this.#say("That did not work", error.message);
    void this.#turns
      .run(job)
      .catch(failed)
      .finally(() => this.#editor.refresh());
  }

  /** A request is never given up, since a suspended command still carries it out when it resumes. */
  async #ask<Name extends "save" | "read">(name: Name, request: BuilderRoutes[Name]["request"]) {
    const timer = setTimeout(() => this.#sayLate(), LATE_MS);
    this.#request = "sent";
    this.#editor.refresh();
    const answer = await ask(name, request);
    clearTimeout(timer);
    this.#dialog.close();
    this.#request = "none";
    return answer;
  }

  #sayLate(): void {
    this.#request = "late";
    const remedy = "If it was suspended, as by Ctrl+Z in its terminal, resume it there with fg.";
    this.#say("modyard map edit does not answer", `${remedy} This page carries on as soon as it answers.`);
  }

  #refuse(refusal: BuilderRefusal): void {
    const { code, message } = refusal.refused;
    if (code === "changed-on-disk") {
      const ways = "Merge the two and save again, or take the file's version; Undo takes either back.";
      this.#say("The file has changed on disk", `${message}. ${ways}`, true);
    } else if (code === ENDED) {
      const steps = [
        `${message}. A new run cannot save for this page, and a new page opens without your changes. To keep them:`,
        "1. Download your version.",
        `2. Put it in place of ${this.#opened.file}. If that file has changed meanwhile, compare the two first.`,
        "3. Open the address that a new run of modyard map edit prints.",
      ];
      this.#say("The map was not saved", steps.join("\n"));
    } else this.#say("The map was not saved", wordRefusal(refusal));
  }

  #say(title: string, text: string, canMerge = false): void {
    setText(byId("refusal-title"), title);
    setText(byId("refusal-text"), `${text}\n\nYour work is still here.`);
    for (const id of ["take", "merge"]) byId(id).hidden = !canMerge;
    this.#dialog.showModal();
  }

  #download(): void {
    const href = URL.createObjectURL(new Blob([this.#editor.draft.text], { type: "application/json" }));
    Object.assign(element("a"), { href, download: this.#opened.file.split(/[/\\]/).at(-1) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

function showConflicts(conflicts: readonly Conflict[]): void {
  const rows = conflicts
    .slice(0, MOST_CONFLICTS)
    .map(({ subject, outcome }) => element("li", "", element("strong", "", subject), outcome));
  if (conflicts.length > rows.length) rows.push(element("li", "faint", `And ${conflicts.length - rows.length} more.`));
  byId("conflicts").replaceChildren(...rows);
  byId<HTMLDialogElement>("merged").showModal();
}
