// Apart from the code, so that the published types do not reach those of isolated-vm and Rapier.
import type { Json } from "../../../sdk/json.ts";

/**
 * Answers `mods.request("host", name, data)`, with JSON of up to 16 KB or a promise of it. `data` comes from a mod, so check
 * it. `mod` is that mod's id, which it cannot forge.
 */
export type Service = (data: Json, caller: { readonly mod: string }) => unknown;

/** How a program operates its session, and talks to the mods. */
export interface HostControls {
  /** Sends a signal to every mod that has `on_signal`, or only to the mod that `to` names. Its `from` is "host". */
  signal(name: string, data?: Json, options?: { to?: string }): void;
  /**
   * Resolves with what the mod replies in its `on_signal`. Otherwise it rejects with an error whose `code` is "absent",
   * "failed" or "unanswered".
   */
  request(mod: string, name: string, data?: Json): Promise<Json>;
  /** Runs a console command, such as "disable ada:kites". Resolves with what it prints, or rejects with its error. */
  command(line: string): Promise<string>;
}
