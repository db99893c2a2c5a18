// Between mods and the program that embeds the host. The supervisor stands for that program.
import { type ReplyError, TICKS_PER_SECOND } from "../../sdk/abi.ts";
import type { Json } from "../../sdk/json.ts";

/** How long either side waits for an answer. */
export const ANSWER_SECONDS = 10;
export const ANSWER_TICKS = ANSWER_SECONDS * TICKS_PER_SECOND;

export interface Answer {
  readonly value: Json;
  readonly error: ReplyError | null;
}

/** `call` names one call of a service. It is the same when a recovery makes the mod repeat the request. */
export type ToHost =
  | {
      readonly kind: "call";
      readonly call: string;
      readonly tick: number;
      readonly mod: string;
      readonly name: string;
      readonly data: Json;
    }
  /** A restored mod still waits for this call, which was made before. */
  | { readonly kind: "waiting"; readonly call: string; readonly mod: string }
  | ({ readonly kind: "reply"; readonly request: number } & Answer);

/** Recordings store these as JSON. */
export type FromHost =
  /** `to` is null for every mod, and `request` is 0 for a plain signal. */
  | {
      readonly kind: "signal";
      readonly to: string | null;
      readonly name: string;
      readonly data: Json;
      readonly request: number;
    }
  /** It may come twice, or for a call that the mod no longer waits for. */
  | ({ readonly kind: "answer"; readonly call: string; readonly mod: string } & Answer);
