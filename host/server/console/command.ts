import { didYouMean } from "../../formats/nearest.ts";
import { quote } from "../../formats/wording.ts";
import type { Hosting } from "../hosting.ts";
import type { Listener } from "../http/listen.ts";
import type { Moderation } from "../peers/moderation.ts";
import type { Profiler } from "../profiler.ts";
import type { PrintedReload } from "./print-reload.ts";

/** What console commands work on. */
export interface ConsoleContext {
  readonly hosting: Pick<Hosting<Moderation & Pick<Listener, "announce">>, "session" | "listener" | "close">;
  readonly profiler: Profiler;
  readonly save: string | undefined;
  /** Who gave the command. An admin types in chat, and must not name a path on the host's disk. */
  readonly caller: "terminal" | "program" | "admin";
  /** What `reset` means with no mod named. */
  resetTarget(): string | null;
  /** Reloads the workshop, or resets these mods. Where there is a terminal, it prints the outcome there too. */
  reload(reset: readonly string[]): Promise<PrintedReload>;
}

export interface ConsoleCommand {
  readonly usage: string;
  /** If an admin may give less. */
  readonly adminUsage?: string;
  readonly help: string;
  /** Returns the lines to print, or throws an error that is ready to print. */
  run(context: ConsoleContext, rest: string): string[] | Promise<string[]>;
}

export function nameOf({ usage }: ConsoleCommand): string {
  return usage.replace(/ .*/, "");
}

/** Returns `typed` if it is the id of one of the session's mods. `remedy` is for a name that is no typing error. */
export function modNamed({ hosting }: ConsoleContext, typed: string | null, verb: string, remedy = ""): string {
  const ids = hosting.session.loaded.content.mods.map(({ id }) => id);
  if (!typed) throw new Error(`Say which mod to ${verb}, as in: ${verb} ${ids.at(-1)}`);
  if (ids.includes(typed)) return typed;
  const hint = didYouMean(typed, ids, `the mods are ${ids.join(", ")}${remedy && `. ${remedy}`}`);
  throw new Error(`No mod here is ${quote(typed)}; ${hint}`);
}
