// A prop and its archetype are over a dozen small objects, and V8 takes seconds to serialize and read those of a large map.
// So they leave the loader, and lie in its cache, as one list of numbers and one of all other values.

import type { Archetype, CollisionPiece, Form } from "../content/content.ts";
import type { Loaded } from "../content/loading/request.ts";
import type { MapProp } from "../content/props.ts";
import type { Vec3 } from "../formats/vectors.ts";

/** Its `content` has no archetypes and no props: they are in `flat`. */
export interface FlatLoaded extends Loaded {
  readonly flat: { readonly numbers: Float64Array; readonly values: readonly unknown[] };
}

/** In place of the index of an earlier archetype that has the same form. */
const [NEW_COMPOUND, OTHER_FORM] = [-1, -2];
/** More than an archetype has. */
const MOST_KEYS = 64;

export function flattenProps(loaded: Loaded): FlatLoaded {
  const { archetypes, map } = loaded.content;
  const numbers = [archetypes.length];
  const values: unknown[] = [];
  const templates = new Map<number | undefined, object>();
  const firstWithForm = new Map<Form, number>();
  const putVector = (vector: Vec3) => numbers.push(vector[0], vector[1], vector[2]);

  function putForm(form: Form, index: number): void {
    const earlier = firstWithForm.get(form);
    numbers.push(earlier ?? (form.kind === "compound" ? NEW_COMPOUND : OTHER_FORM));
    if (earlier !== undefined) return;
    firstWithForm.set(form, index);
    if (form.kind !== "compound") return void values.push(form);
    numbers.push(form.pieces.length);
    for (const { shape, offset, rotation } of form.pieces) {
      values.push(shape.kind === "box" ? null : shape, rotation);
      if (shape.kind === "box") putVector(shape.size);
      putVector(offset);
    }
    putVector(form.bounds.min);
    putVector(form.bounds.max);
  }

  for (const [index, archetype] of archetypes.entries()) {
    // The props of a kind seldom differ in more than name and form, and V8 writes a shared template only once.
    const last = templates.get(archetype.family);
    if (!last || !fitsTemplate(archetype, last))
      templates.set(archetype.family, { ...archetype, name: "", form: null });
    values.push(templates.get(archetype.family), archetype.name);
    putForm(archetype.form, index);
  }
  numbers.push(map.props.length);
  for (const { key, archetype, position, yaw, scale, object } of map.props) {
    values.push(key, scale, object?.mod);
    numbers.push(archetype);
    putVector(position);
    numbers.push(yaw);
    if (object) values.push(object.kind, object.hasView, object.seed, object.placement, object.fields);
  }
  const content = { ...loaded.content, archetypes: [], map: { ...map, props: [] } };
  return { ...loaded, content, flat: { numbers: new Float64Array(numbers), values } };
}

/** Reverses `flattenProps`. What was shared stays shared. */
export function restoreProps({ flat: { numbers, values }, ...loaded }: FlatLoaded): Loaded {
  let [numberAt, valueAt] = [0, 0];
  const value = <Value>() => values[valueAt++] as Value;
  const vector = (): Vec3 => [number(), number(), number()];

  // A mod may have taken the loader over, so this work must grow no faster than the lists that it sent.
  if (!(numbers instanceof Float64Array)) throw new TypeError("The loader's list of props has no numbers.");

  function number(): number {
    if (numberAt >= numbers.length) throw new RangeError("The loader's list of props ends too soon.");
    return numbers[numberAt++] as number;
  }

  function list<Item>(read: (earlier: readonly Item[]) => Item): Item[] {
    const count = number();
    const items: Item[] = [];
    while (items.length < count) items.push(read(items));
    // An array that has grown has room to spare, which its copy has not.
    return items.slice();
  }

  function readPiece(): CollisionPiece {
    const shape = value<CollisionPiece["shape"] | null>() ?? { kind: "box", size: vector() };
    return { shape, offset: vector(), rotation: value() };
  }

  function readForm(earlier: readonly Archetype[]): Form {
    const index = number();
    if (index === OTHER_FORM) return value();
    if (index !== NEW_COMPOUND) return (earlier[index] as Archetype).form;
    return { kind: "compound", pieces: list(readPiece), bounds: { min: vector(), max: vector() } };
  }

  function readArchetype(earlier: readonly Archetype[]): Archetype {
    const template = value<Archetype>();
    if (Object.keys(template).length > MOST_KEYS) throw new RangeError("The loader's archetype has too many keys.");
    return { ...template, name: value(), form: readForm(earlier) };
  }

  function readProp(): MapProp {
    const [key, scale, mod] = [value<string>(), value<Vec3>(), value<string | undefined>()];
    const object: MapProp["object"] =
      mod === undefined
        ? null
        : { mod, kind: value(), hasView: value(), seed: value(), placement: value(), fields: value() };
    return { key, archetype: number(), position: vector(), yaw: number(), scale, object };
  }

  const archetypes = list(readArchetype);
  return {
    ...loaded,
    content: { ...loaded.content, archetypes, map: { ...loaded.content.map, props: list(readProp) } },
  };
}

function fitsTemplate(archetype: object, template: object): boolean {
  const [own, others] = [Object.keys(archetype), Object.keys(template)];
  const [ownValues, otherValues] = [Object.values(archetype), Object.values(template)];
  const fits = (key: string, at: number) =>
    key === others[at] && (key === "name" || key === "form" || Object.is(ownValues[at], otherValues[at]));
  return own.length === others.length && own.every(fits);
}
