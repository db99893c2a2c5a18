export const READ_ONLY =
  "on_before can change nothing but its event, because the call that proposed it may still be undone; do this in on_after";

/** One view for each object, so that `===`, `indexOf` and `includes` work on what is read through it. */
const views = new WeakMap<object, object>();

/** A view of a JSON value in which a write at any depth throws `message`. */
export function readOnlyView<Value>(value: Value, message: string): Value {
  // A proxy must return a frozen object's own values.
  if (typeof value !== "object" || value === null || Object.isFrozen(value)) return value;
  const known = views.get(value);
  if (known) return known as Value;
  const refuse = (): never => {
    throw new TypeError(message);
  };
  const view = new Proxy(value, {
    get: (target, key) => readOnlyView(Reflect.get(target, key), message),
    set: refuse,
    deleteProperty: refuse,
    defineProperty: refuse,
  });
  views.set(value, view);
  return view;
}

/** For a getter that gives a copy of a table: changing one of its keys would otherwise do nothing, unnoticed. */
export function assignedWhole<Value extends object>(copy: Value, property: string): Value {
  return new Proxy(copy, {
    set(_, key) {
      throw new TypeError(
        `${property} is a copy; assign all of it, as in ${property} = { ...${property}, ${String(key)}: value }`,
      );
    },
  });
}
