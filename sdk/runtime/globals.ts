import { Header, TICKS_PER_SECOND } from "../abi.ts";
import { createConsole } from "./console.ts";
import type { Session } from "./session.ts";

/**
 * Every other global is removed, so that a newer V8's additions are out until they have been judged. WebAssembly, Intl
 * and SharedArrayBuffer take memory that the isolate's limit does not count; Atomics waits outside its timeout; WeakRef
 * and FinalizationRegistry depend on the garbage collector, which a replay cannot repeat.
 */
const KEPT = new Set(
  `globalThis undefined NaN Infinity Object Function Array Number Boolean String Symbol BigInt Date Promise RegExp JSON
  Math Map Set WeakMap WeakSet Iterator Proxy Reflect eval isFinite isNaN parseFloat parseInt decodeURI encodeURI
  decodeURIComponent encodeURIComponent Error AggregateError EvalError RangeError ReferenceError SyntaxError TypeError
  URIError SuppressedError DisposableStack ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array
  Uint16Array Int32Array Uint32Array BigInt64Array BigUint64Array Float16Array Float32Array Float64Array`.split(/\s+/),
);

/** What to use in place of the globals that authors reach for first. */
export const INSTEAD = {
  setTimeout:
    'use timers.after("name", seconds) from "modyard/sdk" and export on_timer; it lasts through reloads and saves',
  setInterval: 'use timers.every("name", seconds) from "modyard/sdk" and export on_timer',
  setImmediate: 'use timers.after("name", 0) from "modyard/sdk" and export on_timer',
  clearTimeout: 'use timers.cancel("name") from "modyard/sdk"',
  clearInterval: 'use timers.cancel("name") from "modyard/sdk"',
  requestAnimationFrame: "export on_tick, which is called 60 times a second",
  fetch:
    'a mod has no network; import data from a .json file in its folder, or keep it with storage from "modyard/sdk"',
  require: 'use import, for "modyard/sdk", "zod/mini", a library, a package or a file in the mod\'s own folder',
} as const;

/** What `Date.now()` gives on tick 0: the start of the year 2000. */
const EPOCH = 946_684_800_000;

/** Taken before the script runs: it could replace `Reflect.construct`, and be handed a real constructor. */
const { construct } = Reflect;

export function refuseRequire(): never {
  throw new ReferenceError(`there is no require in a mod: ${INSTEAD.require}`);
}

export function installGlobals(session: Session): void {
  // A script could get new shared memory from a shared page's `constructor` or `slice()`.
  const sharedPrototype = SharedArrayBuffer.prototype;
  for (const key of Reflect.ownKeys(sharedPrototype)) Reflect.deleteProperty(sharedPrototype, key);
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (!KEPT.has(name) && !Reflect.deleteProperty(globalThis, name)) Reflect.set(globalThis, name, undefined);
  }
  for (const [name, instead] of Object.entries(INSTEAD)) {
    Reflect.set(globalThis, name, () => {
      throw new ReferenceError(`there is no ${name} in a mod: ${instead}`);
    });
  }
  Reflect.set(globalThis, "console", createConsole());
  // The SDK's own frames must not crowd the author's out of a stack.
  Reflect.set(Error, "stackTraceLimit", 24);
  Math.random = seededRandom(session.header);
  followTicks(() => EPOCH + Math.floor((session.tick * 1000) / TICKS_PER_SECOND));
  replaceConstructor(ArrayBuffer, {
    construct(target, args, newTarget) {
      if (args.length < 2) return construct(target, args, newTarget);
      throw new TypeError("a mod's ArrayBuffer cannot be resizable; make a larger one and copy");
    },
  });
}

/** sfc32. Its state is in the header, where the host saves it, and takes it back if the call is undone. */
function seededRandom(header: Float64Array): () => number {
  const at = Header.random;
  return () => {
    const b = header[at + 1] as number;
    const c = header[at + 2] as number;
    const count = header[at + 3] as number;
    const result = ((header[at] as number) + b + count) >>> 0;
    header[at] = (b ^ (b >>> 9)) >>> 0;
    header[at + 1] = (c + (c << 3)) >>> 0;
    header[at + 2] = (((c << 21) | (c >>> 11)) + result) >>> 0;
    header[at + 3] = (count + 1) >>> 0;
    return result / 2 ** 32;
  };
}

function followTicks(now: () => number): void {
  const RealDate = Date;
  RealDate.now = now;
  replaceConstructor(RealDate, {
    construct: (target, args, newTarget) => construct(target, args.length === 0 ? [now()] : args, newTarget),
    apply: () => String(new RealDate(now())),
  });
}

/** Wraps a global constructor in a proxy, and leaves no reference to the original. */
function replaceConstructor<T extends DateConstructor | ArrayBufferConstructor>(
  original: T,
  handler: ProxyHandler<T>,
): void {
  // With a prototype, the handler would take traps from Object.prototype, and they are handed the original.
  const replacement = new Proxy(original, Object.setPrototypeOf(handler, null));
  Reflect.set(original.prototype, "constructor", replacement);
  Reflect.set(globalThis, original.name, replacement);
}
