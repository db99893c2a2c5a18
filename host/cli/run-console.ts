import { resolve } from "node:path";
import { plainText } from "../formats/plain-text.ts";
import { counted } from "../formats/wording.ts";
import { describeLayers } from "../runtime/confine/layers.ts";
import { completeCommand } from "../server/console/commands.ts";
import { type ConsoleOptions, HostConsole } from "../server/console/host-console.ts";
import { renderProfile } from "../server/console/print-profile.ts";
import type { Hosting } from "../server/hosting.ts";
import { describeLan } from "./print-lan.ts";
import type { Terminal } from "./terminal.ts";

export const NOTHING_KEPT =
  "Nothing is kept when this session ends. To keep a world, start the session with --save FILE.";
const PROFILE_EVERY_MS = 5000;

interface TerminalOptions {
  readonly printsProfile: boolean;
  /** The console command for each key, by Node's name for the key. */
  readonly keys?: Readonly<Record<string, string>>;
  readonly greeting?: string;
}

/** Announces a hosted session and takes commands for it until it ends. Rejects with the error that ended it, if any. */
export async function runConsole(
  context: ConsoleOptions & { readonly hosting: Hosting },
  terminal: Terminal,
  { printsProfile, keys, greeting }: TerminalOptions,
): Promise<void> {
  const { hosting, profiler, save } = context;
  const { mods } = hosting.session.loaded.content;
  const commands = new HostConsole(context);
  const stop = (): void => void hosting.close();
  // Under the launcher, one Ctrl-C arrives twice.
  process.on("SIGINT", stop).on("SIGTERM", stop).on("SIGHUP", stop);

  function line(text: string): void {
    commands.run(text, "terminal").then(
      (lines) => lines.length > 0 && terminal.log(lines.join("\n")),
      (error: Error) => terminal.error(plainText(error.message)),
    );
  }

  terminal.log(`Hosting ${counted(mods.length, "mod")}: ${mods.map(({ id }) => id).join(", ")}`);
  terminal.log(
    save === undefined ? NOTHING_KEPT : `The world is kept in ${plainText(resolve(save))}. To begin anew, add --fresh.`,
  );
  terminal.log(describeLayers());
  if (greeting) terminal.log(greeting);
  terminal.log(`Open ${hosting.listener.url} to play. Ctrl-C ends the session.`);
  for (const text of describeLan(hosting.listener, terminal.drawing)) terminal.log(text);
  terminal.listen({
    line,
    key: (name) => line(keys?.[name] ?? ""),
    interrupt: stop,
    complete: (typed) => completeCommand(context, typed),
  });
  if (terminal.isInteractive) terminal.log("Type help for the console's commands.");

  const printProfile = (): void => void (printsProfile && terminal.log(renderProfile(profiler.profile)));
  const timer = setInterval(printProfile, PROFILE_EVERY_MS);
  const error = await hosting.closed;
  clearInterval(timer);
  terminal.close();
  printProfile();
  if (error) throw error;
}
