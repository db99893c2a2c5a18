// The boundary between the loader and a script that declares map objects. The loader starts the usual guest runtime,
// and then sends a `LoaderCall` in place of events. The report is a list: of the kinds, or of a `PropOutput` a prop.
import type { Vec3 } from "../vectors.ts";
import type { Placed } from "./declaration.ts";
import type { PropProblem } from "./entry-problems.ts";

/** The most that one prop's output may take, as JSON. */
export const MAX_RESULT_KB = 512;

export type LoaderCall =
  { readonly ask: "kinds" } | { readonly ask: "build" | "view"; readonly props: readonly PropInput[] };

export interface PropInput {
  readonly kind: string;
  readonly seed: number;
  /** For `build`, the fields as the entry has them. For `view`, the fields with the defaults that `build` filled in. */
  readonly fields: unknown;
  readonly placement: Placed;
  readonly position: Vec3;
  readonly yaw: number;
  readonly scale: Vec3;
}

/** The result for one prop. It may also have `log`: what the script wrote to its console during the call. */
export type PropOutput =
  | { readonly result: unknown; readonly fields?: unknown }
  | { readonly problems: readonly PropProblem[] }
  | { readonly threw: { readonly message: string; readonly stack: string } };
