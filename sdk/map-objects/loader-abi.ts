// The boundary between the loader and a script that declares map objects. The loader starts the usual guest runtime,
// and then sends a `LoaderCall` in place of events. The report is a list: of the kinds, or of a `PropOutput` a prop.
import type { Vec3 } from "../vectors.ts";
import type { Placed } from "./declaration.ts";
import type { PropProblem } from "./entry-problems.ts";

/** For one prop's answer, as JSON. */
export const MAX_RESULT_KB = 512;

export type LoaderCall =
  { readonly ask: "kinds" } | { readonly ask: "build" | "view"; readonly props: readonly PropInput[] };

export interface PropInput {
  readonly kind: string;
  readonly seed: number;
  /** As the entry writes them for `build`, and as that filled them for `view`. */
  readonly fields: unknown;
  readonly placement: Placed;
  readonly position: Vec3;
  readonly yaw: number;
  readonly scale: Vec3;
}

/** Each may have `log` too: what the script wrote to its console meanwhile. */
export type PropOutput =
  | { readonly result: unknown; readonly fields?: unknown }
  | { readonly problems: readonly PropProblem[] }
  | { readonly threw: { readonly message: string; readonly stack: string } };
