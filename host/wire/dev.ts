// Messages between `modyard dev` and its page. A `DevState` arrives as a notice, and the page POSTs a `DevRequest` as
// JSON to `DEV_ROUTE`. Only `modyard dev` sends that notice or answers that route.
import type { Quat, Vec3 } from "../../sdk/vectors.ts";

export const DEV_ROUTE = "/dev";

export interface DevState {
  /** Shows that a request comes from a page that has joined. */
  readonly pass: string;
  /** The mod that the reset key resets. */
  readonly resetTarget: string | null;
  /** Mods whose `init` has been edited since it ran. */
  readonly staleInits: readonly string[];
}

export type DevRequest = { readonly pass: string } & (
  | { readonly type: "profile" }
  | { readonly type: "reset"; readonly mod: string }
  | ({ readonly type: "sight" } & SightRequest)
);

export interface ResetAnswer {
  /** Why the mod was not reset; null if it was. */
  readonly refusal: string | null;
}

export interface SightRequest {
  readonly eye: Vec3;
  readonly direction: Vec3;
  /** The shapes that the page has already. */
  readonly known: readonly string[];
}

/** The colliders near the eye, nearest first. */
export interface Sight {
  readonly colliders: readonly SeenCollider[];
  /** How many more there are within range. */
  readonly omitted: number;
  /** The shapes that `colliders` name and the page did not have. */
  readonly shapes: Readonly<Record<string, SeenShape>>;
  /** What features draw, such as the navmesh. */
  readonly lines: readonly SeenLines[];
  readonly aimed: Aimed | null;
}

export interface SeenLines {
  readonly color: string;
  /** Six numbers for each line: x, y and z of its two ends. */
  readonly ends: readonly number[];
}

export interface SeenCollider {
  readonly shape: string;
  readonly position: Vec3;
  readonly rotation: Quat;
  readonly kind: "solid" | "dynamic" | "zone" | "player" | "map";
  readonly invisible: boolean;
  readonly aimed: boolean;
}

/** `length` is the straight part, along y. */
export type SeenShape =
  | { readonly kind: "box"; readonly size: Vec3; readonly center: Vec3 }
  | { readonly kind: "capsule" | "cylinder"; readonly radius: number; readonly length: number }
  | { readonly kind: "mesh"; readonly positions: readonly number[]; readonly indices: readonly number[] };

export interface Aimed {
  readonly archetype: string;
  readonly part: string;
  /** The id that the entity's owner gave it, or "". */
  readonly id: string;
  readonly uid: number;
  /** Null for the host. */
  readonly spawner: string | null;
  readonly distance: number;
  /** What features say of it, such as its components. */
  readonly details: readonly (readonly [name: string, value: string])[];
}

export const METRICS = ["cpuMs", "heapBytes", "entities", "wireBytes"] as const;

/** `cpuMs` is for a tick, and `wireBytes` for a second, over all peers. */
export type ModFigures = Readonly<Record<(typeof METRICS)[number], number>>;

/** What one mod's `on_before` has done with one event, since the world was last started or rebuilt. */
export interface HookFigures {
  /** A built-in event's name, or `author:mod/event/<id>`. */
  readonly event: string;
  readonly mod: string;
  calls: number;
  denied: number;
  /** How often it changed each field. */
  readonly changed: Record<string, number>;
  /** How often it threw, overran or could not be called. */
  failed: number;
}

/** Such as "denied 1, changed amount in 3 of 7". */
export function describeHook({ calls, denied, changed, failed }: HookFigures): string {
  const counts = [
    ["denied", denied] as const,
    ...Object.entries(changed).map(([field, count]) => [`changed ${field} in`, count] as const),
    ["failed in", failed] as const,
  ];
  const deeds = counts.filter(([, count]) => count > 0).map(([what, count]) => `${what} ${count}`);
  return `${deeds.join(", ") || "passed all"} of ${calls}`;
}

export interface Profile {
  /** The hooks that have been called, each event's in their order. */
  readonly hooks: readonly HookFigures[];
  /** The tick at which each sample ended, oldest first. */
  readonly ticks: readonly number[];
  /** Each list has one value for each of `ticks`. */
  readonly mods: readonly ({ readonly id: string } & Readonly<Record<keyof ModFigures, readonly number[]>>)[];
}

export const METRIC_TITLES: Readonly<Record<keyof ModFigures, string>> = {
  cpuMs: "CPU a tick",
  heapBytes: "Heap",
  entities: "Entities",
  wireBytes: "Wire",
};

export function showFigure(metric: keyof ModFigures, value: number): string {
  if (metric === "cpuMs") return `${value.toFixed(value < 1 ? 3 : 2)} ms`;
  if (metric === "entities") return value.toLocaleString("en-US");
  const size =
    value < 1024
      ? `${Math.round(value)} B`
      : value < 2 ** 20
        ? `${(value / 1024).toFixed(1)} KB`
        : `${(value / 2 ** 20).toFixed(1)} MB`;
  return metric === "wireBytes" ? `${size}/s` : size;
}
