/** Receives an error that cannot be thrown to a caller, such as one from a destructor. */
export type ErrorListener = (error: unknown) => void;

export function logError(error: unknown): void {
  console.error("modyard/levels: a destructor failed, and the teardown went on.", error);
}

/** Calls a thing's `destroy()`, if it has one. It never throws. */
export function destroyThing(thing: unknown, onError: ErrorListener): void {
  guard(() => (hasMethod(thing, "destroy") ? thing.destroy() : undefined), onError);
}

/** Runs one step of a teardown. If it throws or rejects, the error goes to `onError` and the teardown goes on. */
export function guard(step: () => unknown, onError: ErrorListener): void {
  const report = (error: unknown) => {
    try {
      onError(error);
    } catch (second) {
      logError(second);
    }
  };
  try {
    const result = step();
    if (hasMethod(result, "then")) Promise.resolve(result).catch(report);
  } catch (error) {
    report(error);
  }
}

export function hasMethod<Name extends string>(thing: unknown, name: Name): thing is Record<Name, () => unknown> {
  return typeof Reflect.get(Object(thing), name) === "function";
}
