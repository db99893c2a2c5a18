import { getOrCreate } from "../../formats/multimap.ts";

/** Holds values that belong to features, so that the engine need not know their types. */
export class FeatureState {
  readonly #values = new Map<() => unknown, unknown>();

  /** The function that makes a value is also its key. It is called the first time that the value is asked for. */
  get<Value>(create: () => Value): Value {
    return getOrCreate(this.#values, create, create) as Value;
  }
}
