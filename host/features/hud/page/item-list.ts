import { FIELD_KINDS, type FormValues, idOf, isField, withoutDisabled } from "../../../../sdk/forms.ts";
import { fieldsOf, type UiItem } from "../../../../sdk/ui.ts";
import { getOrCreate } from "../../../formats/multimap.ts";
import { element, setText } from "../../../page/dom.ts";
import { FieldControl } from "../../../page/field-control.ts";

interface ItemListener {
  urlOf(image: string): string | undefined;
  click(button: string, event: MouseEvent): void;
}

const TAGS = { text: "p", image: "img", bar: "div", button: "button", row: "div", column: "div" } as const;
const KINDS = Object.keys(TAGS) as (keyof typeof TAGS)[];

/** The items of a HUD or a panel. Elements are updated in place, so that a click or a drag survives an update. */
export class ItemList {
  readonly root = element("div", "item-column");
  readonly #listener: ItemListener;
  /** By `keyOf`. */
  readonly #controls = new Map<string, FieldControl>();
  #items: readonly UiItem[] = [];

  constructor(listener: ItemListener) {
    this.#listener = listener;
    this.root.addEventListener("keydown", (event) => this.#submitOnEnter(event));
  }

  show(items: readonly UiItem[]): void {
    const focused = document.activeElement;
    const keys = new Set(fieldsOf(items).map(keyOf));
    for (const key of this.#controls.keys()) if (!keys.has(key)) this.#controls.delete(key);
    this.#items = items;
    this.#fill(this.root, items);
    // An element loses the focus when it moves, as to another row.
    if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
  }

  /** The values to send with a click. From now on, the mod's new values replace them. */
  takeValues(): FormValues {
    for (const control of this.#controls.values()) control.isEdited = false;
    const fields = fieldsOf(this.#items);
    const values = fields.map((field) => [idOf(field), this.#controls.get(keyOf(field))?.value ?? field.value]);
    return withoutDisabled(fields, Object.fromEntries(values));
  }

  /** Enter in a line of text presses the first button after it. */
  #submitOnEnter({ key, target, repeat, isComposing }: KeyboardEvent): void {
    if (key !== "Enter" || repeat || isComposing || !(target instanceof HTMLInputElement) || target.type !== "text")
      return;
    const buttons = [...this.root.querySelectorAll("button")];
    buttons.find((button) => target.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING)?.click();
  }

  #fill(parent: HTMLElement, items: readonly UiItem[]): void {
    const unused = new Set(parent.children as Iterable<HTMLElement>);
    const wanted = items.map((item) => {
      const target = this.#elementFor(item, unused);
      unused.delete(target);
      return target;
    });
    for (const child of unused) if (child.parentElement === parent) child.remove();
    for (const [index, target] of wanted.entries()) {
      const there = parent.children[index] ?? null;
      if (there !== target) parent.insertBefore(target, there);
    }
  }

  #elementFor(item: UiItem, unused: ReadonlySet<HTMLElement>): HTMLElement {
    const key = keyOf(item);
    if (isField(item)) {
      const control = getOrCreate(this.#controls, key, () => new FieldControl(item));
      control.update(item);
      return control.root;
    }
    for (const target of unused) if (target.dataset.key === key) return this.#update(target, item);
    const kind = KINDS.find((each) => each in item) ?? "text";
    const made = element(TAGS[kind], `item-${kind}`);
    made.dataset.key = key;
    return this.#update(made, item);
  }

  #update(target: HTMLElement, item: UiItem): HTMLElement {
    if ("text" in item) {
      setText(target, item.text);
      target.dataset.size = item.size ?? "normal";
      target.style.color = item.color ?? "";
    } else if ("image" in item) {
      const url = this.#listener.urlOf(item.image);
      if (url && target.getAttribute("src") !== url) Object.assign(target, { src: url, alt: "" });
      target.style.width = `${item.width ?? 48}px`;
    } else if ("bar" in item) {
      setText(target, item.label ?? "");
      const ariaValueNow = String(Math.round(item.bar * 100));
      Object.assign(target, { role: "meter", ariaValueNow, ariaLabel: item.label || null });
      target.style.setProperty("--full", `${item.bar * 100}%`);
      target.style.setProperty("--tint", item.color ?? "");
    } else if ("button" in item) {
      setText(target, item.label);
      target.toggleAttribute("disabled", item.disabled === true);
      target.onclick = (event) => {
        this.#listener.click(item.button, event);
        // After a click with the mouse, Space must jump and not press the button again.
        if (event.detail > 0) target.blur();
      };
    } else if ("row" in item) this.#fill(target, item.row);
    else if ("column" in item) this.#fill(target, item.column);
    return target;
  }
}

/** An item takes over the first unused element with its key: its kind, and the id of the first field in it. */
function keyOf(item: UiItem): string {
  const [field] = fieldsOf([item]);
  return `${[...KINDS, ...FIELD_KINDS].find((kind) => kind in item)} ${field ? idOf(field) : ""}`;
}
