import type { MapVersion, Opened, Refusal } from "../../maps/builder-protocol.ts";
import { editMapText } from "../../maps/edit-map-text.ts";
import { byId, element, setText } from "../ui/dom.ts";
import { ask, wordRefusal } from "./ask.ts";
import type { Editor, Pane } from "./editor.ts";
import type { MapValue } from "./model/draft.ts";
import { mergeMaps } from "./model/merge.ts";

/** The draft's tie to its file: saving, and the ways out when the file has changed meanwhile. */
export class MapFile implements Pane {
  readonly #editor: Editor;
  readonly #opened: Opened;
  /** The file as it was last read or written. */
  #base: MapVersion & { readonly map: MapValue };
  #written: { readonly map: MapValue; readonly text: string } | undefined;
  #saving = Promise.resolve();
  #note = "";

  constructor(editor: Editor, opened: Opened) {
    this.#editor = editor;
    this.#opened = opened;
    this.#base = { ...opened, map: editor.draft.map };
    setText(byId("name"), opened.name);
    setText(byId("file"), opened.file);
    byId("save").addEventListener("click", () => this.save());
    byId("download").addEventListener("click", () => this.#download());
    byId("take").addEventListener("click", () => void this.#catchUp(false));
    byId("merge").addEventListener("click", () => void this.#catchUp(true));
    addEventListener("beforeunload", (event) => {
      // What was being typed counts.
      (document.activeElement as HTMLElement | null)?.blur();
      if (this.#isUnsaved) event.preventDefault();
    });
  }

  /** The draft as Save would write it. */
  get text(): string {
    const { map } = this.#editor.draft;
    if (this.#written?.map !== map) this.#written = { map, text: editMapText(this.#base.text, map) };
    return this.#written.text;
  }

  get #isUnsaved(): boolean {
    return this.#editor.draft.map !== this.#base.map;
  }

  refresh(): void {
    const state = this.#isUnsaved ? "Unsaved changes" : this.#base.revision ? "Saved" : "Not saved yet";
    setText(byId("state"), this.#note + state);
    byId("state").classList.toggle("unsaved", state !== "Saved");
    document.title = `${this.#isUnsaved ? "• " : ""}${this.#opened.name} · Modyard map builder`;
  }

  /** Saves take turns, or the second would take the first for someone else's change. */
  save(): void {
    this.#saving = this.#saving.then(async () => {
      const { map } = this.#editor.draft;
      const saved = await ask("save", { text: this.text, revision: this.#base.revision });
      if ("refused" in saved) this.#refuse(saved);
      else this.#rebase(saved, map, "");
    });
  }

  /** Takes in the file as it is now. That is a step like any other, so Undo brings the draft back. */
  async #catchUp(merges: boolean): Promise<void> {
    const latest = await ask("read", null);
    if ("refused" in latest) return this.#refuse(latest);
    const { draft } = this.#editor;
    // Of a file that was removed there is nothing to take.
    if (latest.revision === null) {
      return this.#rebase({ ...this.#base, revision: null }, {}, "The file is gone; Save makes it anew. ");
    }
    const theirs: MapValue = JSON.parse(latest.text);
    const { map, clashes } = merges ? mergeMaps(this.#base.map, draft.map, theirs) : { map: theirs, clashes: [] };
    const kept = clashes.length > 0 ? `; where both changed, yours stands: ${clashes.slice(0, 5).join(", ")}` : "";
    this.#rebase(latest, theirs, merges ? `Merged${kept}${clashes.length > 5 ? " and more" : ""}. ` : "");
    draft.commit(map);
  }

  #rebase(version: MapVersion, map: MapValue, note: string): void {
    this.#base = { ...version, map };
    this.#written = undefined;
    this.#note = note;
    this.#editor.refresh();
  }

  #refuse(refusal: Refusal): void {
    const hasChanged = refusal.refused.code === "changed-on-disk";
    const ways = "Merge the two and save again, or take the file's version; Undo takes either back.";
    const why = hasChanged ? `${refusal.refused.message}. ${ways}` : wordRefusal(refusal);
    setText(byId("refusal-title"), hasChanged ? "The file has changed on disk" : "The map was not saved");
    setText(byId("refusal-text"), `${why} Your work is still here.`);
    for (const id of ["take", "merge"]) byId(id).hidden = !hasChanged;
    byId<HTMLDialogElement>("refusal").showModal();
  }

  #download(): void {
    const href = URL.createObjectURL(new Blob([this.text], { type: "application/json" }));
    Object.assign(element("a"), { href, download: this.#opened.file.split("/").at(-1) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}
