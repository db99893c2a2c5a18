import {
  checkBoolean,
  checkInteger,
  checkKeys,
  checkList,
  checkNumber,
  checkOneOf,
  checkText,
  describe,
  describeAll,
  isRecord,
} from "./checks.ts";

/** An `input` or a `select` gives a string, a `slider` a number, and a `checkbox` a boolean. */
export type FormValue = string | number | boolean;

/**
 * The values of a panel's fields, by their ids.
 *
 * @example
 * export function on_ui({ player, button, values }: UiEvent) {
 *   if (button === "send") player.say(`You wrote ${values.words}`);
 * }
 */
export type FormValues = Readonly<Record<string, FormValue>>;

interface Labelled<Value> {
  readonly label: string;
  /** What the field holds until the player changes it. */
  readonly value?: Value;
  readonly disabled?: boolean;
}

/** One line of text. `maxLength` is 100 unless given, and at most 500. */
type Input = { readonly input: string; readonly placeholder?: string; readonly maxLength?: number } & Labelled<string>;
/** From 0 to 100 in steps of 1, unless given. */
type Slider = {
  readonly slider: string;
  readonly min?: number;
  readonly max?: number;
  readonly step?: number;
} & Labelled<number>;
type Option = { readonly value: string; readonly label: string };
type Select = { readonly select: string; readonly options: readonly (string | Option)[] } & Labelled<string>;
type Checkbox = { readonly checkbox: string } & Labelled<boolean>;

/** An item of a panel that the player fills in. Its first key holds its id in `values`. */
export type FormItem = Input | Slider | Select | Checkbox;
/** A checked `FormItem`, which has every key. */
export type Field = Required<FormItem>;

export const FIELD_KINDS = ["input", "slider", "select", "checkbox"] as const;
const MAX_ID = 64;
const MAX_TEXT = 500;
const MAX_OPTIONS = 100;
const MAX_SLIDER = 1e9;
const MIN_STEP = 1e-6;
/** In characters, of ids and values together. A filled-in form must fit in one message from a peer. */
const MAX_FORM_LENGTH = 4000;

export function isField(item: unknown): item is Field {
  return isRecord(item) && FIELD_KINDS.some((kind) => kind in item);
}

export function idOf(field: Field): string {
  if ("input" in field) return field.input;
  return "slider" in field ? field.slider : "select" in field ? field.select : field.checkbox;
}

export function optionsOf({ options }: Pick<Select, "options">): Option[] {
  return options.map((option) => (typeof option === "string" ? { value: option, label: option } : option));
}

/** Returns a copy with every default filled in. */
export function checkField(entry: object): Field {
  const keysOf = <Key extends string>(kind: Key, ...more: Key[]) => {
    const given = checkKeys(entry, `the ${kind} item`, [kind, "label", "value", ...more, "disabled"]);
    const id = checkText(given[kind], kind, MAX_ID);
    if (id === "") throw new TypeError(`${kind} is the field's id in values, and cannot be empty; give it a name`);
    const label = checkText(given.label, `the label of ${describe(id)}`, MAX_TEXT);
    if (label.trim() === "") throw new TypeError(`the label of ${describe(id)} is empty; say what the field is for`);
    return { given, id, what: `the value of ${describe(id)}`, common: { label, disabled: !!given.disabled } };
  };
  if ("input" in entry) {
    const { given, id, what, common } = keysOf("input", "placeholder", "maxLength");
    const maxLength = checkInteger(given.maxLength ?? 100, "maxLength", 1, MAX_TEXT);
    const placeholder = checkText(given.placeholder ?? "", "placeholder", MAX_TEXT);
    return { input: id, ...common, placeholder, maxLength, value: checkText(given.value ?? "", what, maxLength) };
  }
  if ("slider" in entry) {
    const { given, id, what, common } = keysOf("slider", "min", "max", "step");
    const min = checkNumber(given.min ?? 0, "min", -MAX_SLIDER, MAX_SLIDER);
    const max = checkNumber(given.max ?? 100, "max", min, MAX_SLIDER);
    const range = { min, max, step: checkNumber(given.step ?? 1, "step", MIN_STEP, MAX_SLIDER) };
    return {
      slider: id,
      ...common,
      ...range,
      value: nearestStep(range, checkNumber(given.value ?? min, what, min, max)),
    };
  }
  if ("select" in entry) {
    const { given, id, what, common } = keysOf("select", "options");
    const options = checkList(given.options, "options", MAX_OPTIONS).map(checkOption);
    const values = optionsOf({ options }).map(({ value }) => value);
    if (values.length === 0) throw new RangeError(`${describe(id)} has no options; give it one, or leave it out`);
    refuseRepeats(values, "options of a select have the value");
    return { select: id, ...common, options, value: checkOneOf(given.value ?? values[0], what, values) };
  }
  const { given, id, what, common } = keysOf("checkbox");
  return { checkbox: id, ...common, value: checkBoolean(given.value ?? false, what) };
}

/** Checks the fields of one panel together. */
export function checkForm(fields: readonly Field[]): void {
  refuseRepeats(fields.map(idOf), "fields of a panel have the id");
  const length = fields.reduce((sum, field) => sum + idOf(field).length + longestValue(field), 0);
  if (length <= MAX_FORM_LENGTH) return;
  throw new RangeError(
    `a form's ids and values can have ${MAX_FORM_LENGTH} characters together, and these could have ${length}; lower a maxLength, or split the form up`,
  );
}

/** Throws unless a player could have given the field this value. */
export function checkValue(field: Field, value: unknown): FormValue {
  const what = `the value of ${describe(idOf(field))}`;
  if (field.disabled && value !== field.value) throw new TypeError(`${what} cannot change, because it is disabled`);
  if ("input" in field) return checkText(value, what, field.maxLength);
  if ("checkbox" in field) return checkBoolean(value, what);
  if ("select" in field)
    return checkOneOf(
      value,
      what,
      optionsOf(field).map((option) => option.value),
    );
  const given = checkNumber(value, what, field.min, field.max);
  const nearest = nearestStep(field, given);
  if (Math.abs(nearest - given) <= field.step / 1000) return nearest;
  throw new TypeError(`${what} goes in steps of ${field.step}, so it can be ${nearest} but not ${given}`);
}

/** Returns a value for every field: the given one, or else the field's own. Throws if any does not fit. */
export function checkValues(fields: readonly Field[], values: unknown): FormValues {
  if (!isRecord(values))
    throw new TypeError(`values must be an object such as { name: "Ada" }, not ${describe(values)}`);
  const ids = fields.map(idOf);
  const stray = Object.keys(values).find((id) => !ids.includes(id));
  if (stray !== undefined)
    throw new TypeError(`there is no field ${describe(stray)}; this view has ${describeAll(ids) || "none"}`);
  return Object.fromEntries(
    fields.map((field) => {
      const id = idOf(field);
      return [id, Object.hasOwn(values, id) ? checkValue(field, values[id]) : field.value];
    }),
  );
}

/** A peer sends no value for a disabled field. The mod may have changed it since, and the host would refuse the old one. */
export function withoutDisabled(fields: readonly Field[], values: FormValues): FormValues {
  const disabled = fields.filter((field) => field.disabled).map(idOf);
  return Object.fromEntries(Object.entries(values).filter(([id]) => !disabled.includes(id)));
}

function checkOption(option: unknown): string | Option {
  if (!isRecord(option)) return checkText(option, "an option", MAX_TEXT);
  const { value, label } = checkKeys(option, "an option", ["value", "label"]);
  return {
    value: checkText(value, "an option's value", MAX_TEXT),
    label: checkText(label, "an option's label", MAX_TEXT),
  };
}

function nearestStep({ min, max, step }: Record<"min" | "max" | "step", number>, value: number): number {
  const steps = Math.min(Math.round((value - min) / step), Math.floor((max - min) / step + 1e-9));
  // Rounded, so that three steps of 0.1 are 0.3.
  const rounded = Number(Number((min + steps * step).toPrecision(15)).toFixed(12));
  return Math.max(min, Math.min(max, rounded));
}

function longestValue(field: Field): number {
  if ("select" in field) return Math.max(...optionsOf(field).map(({ value }) => value.length));
  return "input" in field ? field.maxLength : 0;
}

function refuseRepeats(names: readonly string[], what: string): void {
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== undefined) throw new TypeError(`two ${what} ${describe(repeated)}; give each its own`);
}
