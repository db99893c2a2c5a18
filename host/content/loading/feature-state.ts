import { getOrCreate } from "../../formats/multimap.ts";

/** Holds values that belong to features, so that the engine need not know their types. */
export class FeatureState {
  readonly #values = new Map<() => unknown, unknown>();

  /** Returns a feature's value. `create` is the key, and is called the first time to make the value. */
  get<Value>(create: () => Value): Value {
    return getOrCreate(this.#values, create, create) as Value;
  }
}
