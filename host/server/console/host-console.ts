import { dirname, join, resolve, sep } from "node:path";
import { checkText } from "../../../sdk/checks.ts";
import { oneLine, plainText } from "../../formats/plain-text.ts";
import { messageOf } from "../../formats/wording.ts";
import { TaskQueue } from "../../runtime/task-queue.ts";
import { MAX_CHAT_LENGTH } from "../../wire/peer-messages.ts";
import { applyReload, keepContentError } from "../apply-reload.ts";
import type { Seat } from "../peers/seat.ts";
import type { HostControls } from "../services/types.ts";
import { type ConsoleContext, nameOf } from "./command.ts";
import { commandsFor, runCommand } from "./commands.ts";
import type { PrintedReload } from "./print-reload.ts";

/** A page keeps 100 lines of chat. */
const MAX_CHAT_LINES = 60;
/** How many commands may wait before an admin's next one is refused. */
const MAX_WAITING = 16;

export type ConsoleOptions = Pick<ConsoleContext, "hosting" | "profiler" | "save"> &
  Partial<Pick<ConsoleContext, "reload" | "resetTarget">>;

/** Runs a session's console commands one at a time, from a terminal, a program and admins' chat. */
export class HostConsole {
  readonly #context: Omit<ConsoleContext, "caller">;
  readonly #queue = new TaskQueue();
  #waiting = 0;

  /** From now on, admins' commands are taken out of the session's chat. */
  constructor(options: ConsoleOptions) {
    const { hosting } = options;
    this.#context = { resetTarget: () => null, reload: (reset) => reloadOrReset(hosting, reset), ...options };
    const commands = commandsFor("admin").map((command) => ({ name: nameOf(command), help: command.help }));
    hosting.session.adminChatOf = (seat) =>
      hosting.session.loaded.config.session.admins.includes(seat.id)
        ? { commands, filter: (...args) => this.#filterChat(seat, ...args) }
        : undefined;
  }

  /** Resolves with the lines to print, or rejects with an error that is ready to print. */
  run(line: string, caller: ConsoleContext["caller"]): Promise<string[]> {
    this.#waiting++;
    return this.#queue.run(() => runCommand({ ...this.#context, caller }, line)).finally(() => this.#waiting--);
  }

  /** Resolves once the commands that have been given are done. */
  finish(): Promise<void> {
    return this.#queue.run(async () => {});
  }

  get controls(): HostControls {
    const { messenger } = this.#context.hosting.session;
    return {
      signal: (...args) => messenger.signal(...args),
      request: async (...args) => messenger.request(...args),
      command: async (line) => (await this.run(checkText(line, "a command", Infinity), "program")).join("\n"),
    };
  }

  /** The host's commands come before mods' of the same name, or a mod could make itself impossible to disable. */
  #filterChat({ id, name: admin }: Seat, typed: string, answer: (line: string) => void): string | null {
    const { session } = this.#context.hosting;
    if (typed.length > MAX_CHAT_LENGTH) return typed;
    const line = oneLine(typed);
    const [, slashes, word = ""] = /^(\/\/?)(\S+)/.exec(line) ?? [];
    const name = word.toLowerCase();
    if (!commandsFor("admin").some((command) => nameOf(command) === name)) return typed;
    const rival = session.loaded.content.mods.find(({ commands }) => commands.some((each) => each.name === name));
    if (rival && slashes === "//") return line.slice(1);
    if (this.#waiting >= MAX_WAITING) {
      answer("That was not done: too many commands are waiting.");
      return null;
    }
    const command = line.slice(slashes?.length);
    session.log("info", `${admin} (${id}) gave the command: ${command}`);
    void this.run(command, "admin")
      .catch((error) => [plainText(withoutFolder(messageOf(error), this.#context.save))])
      .then((lines) => {
        for (const each of lines.slice(0, MAX_CHAT_LINES)) answer(each);
        if (lines.length > MAX_CHAT_LINES) answer(`And ${lines.length - MAX_CHAT_LINES} more lines.`);
        if (rival) answer(`That was the host's /${name}. For that of ${rival.id}, type //${name}`);
      });
    return null;
  }
}

/** An admin is not shown where the save is on the host's disk. */
function withoutFolder(message: string, save: string | undefined): string {
  return save === undefined ? message : message.replaceAll(join(dirname(resolve(save)), sep), "");
}

/** Restarts every mod: from the workshop as it is now, or with these mods reset. */
export async function reloadOrReset(
  hosting: ConsoleContext["hosting"],
  reset: readonly string[],
): Promise<PrintedReload> {
  const { session } = hosting;
  const began = performance.now();
  const next = reset.length > 0 ? session.loaded : await session.load().catch(keepContentError);
  const outcome = await applyReload(hosting, next, { force: true, reset });
  return { ...outcome, reset, ms: performance.now() - began };
}
