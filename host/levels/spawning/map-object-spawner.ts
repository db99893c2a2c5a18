import { checkKeys } from "../../../sdk/checks.ts";
import { didYouMean } from "../../formats/nearest.ts";
import { quote } from "../../formats/wording.ts";
import { type ErrorListener, hasMethod } from "../teardown.ts";
import { describeObjects, type MapObjectDescriptor, type SpawnableMap } from "./describe-objects.ts";
import { MapSpawnError } from "./map-spawn-error.ts";
import { MapSpawnSession } from "./map-spawn-session.ts";

/** Makes the thing for an object, or null for none. The thing's `destroy()` is called in the end, if it has one. */
export type MapObjectFactory<Context, Thing> = (
  object: MapObjectDescriptor,
  context: Context,
  signal: AbortSignal,
) => Thing | null | undefined | PromiseLike<Thing | null | undefined>;

export interface MapObjectSpawnerOptions<Context = unknown> {
  /** The key of an object's factory, if not its `kind`. Null makes the object unknown. */
  readonly identify?: ((object: MapObjectDescriptor, context: Context) => string | null | undefined) | undefined;
  /** What to do with an object that has no factory. The default is to ignore it. */
  readonly unknown?: "ignore" | "error" | undefined;
  /** Called with what a thing's `destroy()` throws. The default is the runtime's listener, or else the console. */
  readonly onError?: ErrorListener | undefined;
}

/** Turns a map's objects into things of your game. It keeps nothing between spawns, so one can serve every level. */
export class MapObjectSpawner<Context = void, Thing = unknown> {
  readonly #factories: ReadonlyMap<string, MapObjectFactory<Context, Thing>>;
  readonly #options: MapObjectSpawnerOptions<Context>;

  /** Only the table's own keys count, as they are now. */
  constructor(
    factories: Readonly<Record<string, MapObjectFactory<Context, Thing>>>,
    options: MapObjectSpawnerOptions<Context> = {},
  ) {
    checkKeys(options, "the options", ["identify", "unknown", "onError"]);
    this.#factories = new Map(Object.entries(factories));
    this.#options = { ...options };
    for (const [key, factory] of this.#factories) {
      if (typeof factory !== "function") throw new TypeError(`the factory for ${quote(key)} must be a function`);
    }
    if (![undefined, "ignore", "error"].includes(options.unknown)) {
      throw new TypeError(`unknown must be "ignore" or "error", not ${quote(String(options.unknown))}`);
    }
  }

  /**
   * Runs the factories one at a time: layer by layer, and in each layer's order. It is all or nothing. After a failure
   * (a `MapSpawnError`) or an abort (the signal's reason), what was made is destroyed in reverse before this rejects.
   */
  async spawn(
    map: SpawnableMap,
    context: Context,
    options: { readonly signal?: AbortSignal | undefined; readonly onError?: ErrorListener | undefined } = {},
  ): Promise<MapSpawnSession<Thing>> {
    checkKeys(options, "the options", ["signal", "onError"]);
    const signal = options.signal ?? new AbortController().signal;
    const things: [string, Thing][] = [];
    const session = () => new MapSpawnSession(things, this.#options.onError ?? options.onError);
    const ids = new Set<string>();
    try {
      signal.throwIfAborted();
      for (const object of describeObjects(map)) {
        if (ids.has(object.id)) {
          throw new MapSpawnError("duplicate-id", object, "it has a duplicate id; give each object of a map its own");
        }
        ids.add(object.id);
        const factory = this.#factoryOf(object, context);
        signal.throwIfAborted();
        if (!factory) continue;
        try {
          // A running factory is always awaited, even after an abort. Otherwise its result would leak.
          const made = factory(object, context, signal);
          const thing = hasMethod(made, "then") ? await made : (made as Thing | null | undefined);
          if (thing !== null && thing !== undefined) things.push([object.id, thing]);
        } catch (cause) {
          signal.throwIfAborted();
          throw failure(object, "its factory", cause);
        }
        signal.throwIfAborted();
      }
      return session();
    } catch (error) {
      session().destroy();
      throw error;
    }
  }

  #factoryOf(object: MapObjectDescriptor, context: Context): MapObjectFactory<Context, Thing> | undefined {
    const { identify = ({ kind }) => kind, unknown } = this.#options;
    let key: string | null;
    try {
      key = identify(object, context) ?? null;
    } catch (cause) {
      throw failure(object, "identify", cause);
    }
    const factory = key === null ? undefined : this.#factories.get(key);
    if (factory || unknown !== "error") return factory;
    const detail =
      key === null
        ? "it has no kind to choose a factory by; give it a class in the editor"
        : `there is no factory for ${quote(key)}; ${didYouMean(key, this.#factories.keys(), "add one, which may return null")}`;
    throw new MapSpawnError("unknown-kind", object, detail);
  }
}

function failure(object: MapObjectDescriptor, culprit: string, cause: unknown): MapSpawnError {
  const text = cause instanceof Error ? `: ${cause.message}` : typeof cause === "string" ? `: ${cause}` : "";
  return new MapSpawnError("failed", object, `${culprit} threw${text}`, { cause });
}
