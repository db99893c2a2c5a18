import { checkValue, type Field, type FormValue, optionsOf } from "../../sdk/forms.ts";
import { attempt } from "../runtime/attempt.ts";
import { element, setText } from "./dom.ts";

/** A field of a form, with its label. It is updated in place, so the caret and a drag survive. */
export class FieldControl {
  readonly root: HTMLElement;
  /** Whether the player has changed it since the form was last sent. An update then keeps their value. */
  isEdited = false;

  readonly #label = element("span");
  readonly #readout = Object.assign(element("span", "readout"), { ariaHidden: "true" });
  readonly #control: HTMLInputElement | HTMLSelectElement;
  #field: Field;

  constructor(field: Field) {
    const kind = "input" in field ? "text" : "slider" in field ? "range" : "select" in field ? "select" : "checkbox";
    this.#field = field;
    this.#control =
      kind === "select" ? element("select") : Object.assign(element("input"), { type: kind, autocomplete: "off" });
    this.root = element(
      "label",
      `field ${kind}`,
      this.#label,
      ...(kind === "range" ? [this.#readout] : []),
      this.#control,
    );
    this.#control.addEventListener("input", () => {
      this.isEdited = true;
      this.#showReadout();
    });
    if (kind === "range") this.#undoWhenScrolled();
    this.#describe(field);
    this.#set(field.value);
  }

  /** Always one that the field allows. */
  get value(): FormValue {
    return this.#allowed(this.#read());
  }

  /** `field` is of the same kind. Its `value` is taken only if it is a new one. */
  update(field: Field): void {
    const before = this.#field;
    if (JSON.stringify(field) === JSON.stringify(before)) return;
    const wanted = this.isEdited || field.value === before.value ? this.#read() : field.value;
    this.#field = field;
    this.#describe(field, before);
    this.#set(wanted);
    this.#set(this.value);
  }

  /** A finger moves a slider as soon as it lands. If it goes on to scroll the panel, the browser cancels its pointer. */
  #undoWhenScrolled(): void {
    this.#control.addEventListener("pointerdown", () => {
      const { value, isEdited } = this;
      this.#control.onpointercancel = () => {
        this.#set(value);
        this.isEdited = isEdited;
      };
    });
  }

  #describe(field: Field, before?: Field): void {
    const control = this.#control;
    setText(this.#label, field.label);
    // A select's options are inside the label too, and are no part of its name.
    Object.assign(control, { disabled: field.disabled, ariaLabel: field.label });
    if ("input" in field) Object.assign(control, { maxLength: field.maxLength, placeholder: field.placeholder });
    else if ("slider" in field) Object.assign(control, { min: field.min, max: field.max, step: field.step });
    else if ("select" in field) {
      // Replacing the options would close an open list.
      if (before && "select" in before && JSON.stringify(before.options) === JSON.stringify(field.options)) return;
      const options = optionsOf(field).map(({ value, label }) =>
        Object.assign(element("option", "", label), { value }),
      );
      control.replaceChildren(...options);
    }
  }

  #allowed(value: FormValue): FormValue {
    const field = this.#field;
    const cut = "input" in field ? String(value).slice(0, field.maxLength) : value;
    return attempt(() => checkValue(field, cut)) ?? field.value;
  }

  #read(): FormValue {
    const control = this.#control;
    if (control instanceof HTMLInputElement && control.type === "checkbox") return control.checked;
    return control.type === "range" ? Number(control.value) : control.value;
  }

  #set(value: FormValue): void {
    // Setting the same text again would move the caret.
    if (value !== this.#read())
      Object.assign(this.#control, typeof value === "boolean" ? { checked: value } : { value });
    this.#showReadout();
  }

  #showReadout(): void {
    if (this.#control.type === "range") setText(this.#readout, this.#control.value);
  }
}
