import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { clearScreenDown, createInterface, cursorTo, type Interface, moveCursor } from "node:readline";

interface InputHandler {
  line(text: string): void;
  /** `name` is Node's name for the key, such as "f8". */
  key(name: string): void;
  /** Ctrl-C, which a terminal in raw mode does not turn into a signal. */
  interrupt(): void;
  complete(line: string): string[];
}

/** Prints above the line that is being typed. Standard input may be closed or absent, and that ends nothing. */
export class Terminal {
  #lines: Interface | undefined;
  #prompting = false;

  readonly log = (text: string): void => this.#print(process.stdout, text);
  readonly error = (text: string): void => this.#print(process.stderr, text);
  /** Whether a person at a terminal gets a prompt. */
  protected readonly prompts: boolean = true;

  /** How a picture can be printed. A program that reads the output gets none. */
  get drawing(): "color" | "plain" | "none" {
    if (!this.prompts) return "none";
    return process.stdout.isTTY && process.stdout.hasColors() ? "color" : "plain";
  }

  get isInteractive(): boolean {
    return this.#prompting;
  }

  listen(handler: InputHandler): void {
    const { stdin, stdout } = process;
    if (stdin.isTTY && isInBackground()) return;
    const terminal = Boolean(this.prompts && stdin.isTTY && stdout.isTTY);
    const completer = (line: string): [string[], string] => [handler.complete(line), line];
    const lines = createInterface({ input: stdin, ...(terminal && { output: stdout }), terminal, completer });
    const onKey = (_: unknown, key?: { name?: string }): void => handler.key(key?.name ?? "");
    this.#lines = lines;
    this.#prompting = terminal;
    stdin.on("keypress", onKey);
    lines
      .on("error", () => lines.close())
      .on("SIGINT", handler.interrupt)
      .on("line", (text) => {
        if (this.#prompting) lines.prompt();
        handler.line(text);
      })
      .on("close", () => {
        stdin.off("keypress", onKey);
        this.#erasePrompt(lines);
        this.#prompting = false;
        if (terminal && this.#lines) this.log("The console is closed, and the session goes on. Ctrl-C ends it.");
      });
    if (terminal) lines.prompt();
  }

  close(): void {
    const lines = this.#lines;
    this.#lines = undefined;
    lines?.close();
    // An open pipe would keep the process alive.
    if (lines) process.stdin.destroy();
  }

  #print(stream: NodeJS.WriteStream, text: string): void {
    const lines = stream.isTTY && this.#prompting ? this.#lines : undefined;
    if (!lines) return void stream.write(`${text}\n`);
    this.#erasePrompt(lines);
    // readline redraws by first moving up as many rows as the typed line had wrapped.
    stream.write(`${text}\n${"\n".repeat(lines.getCursorPos().rows)}`);
    lines.prompt(true);
  }

  #erasePrompt(lines: Interface): void {
    if (!this.#prompting) return;
    moveCursor(process.stdout, 0, -lines.getCursorPos().rows);
    cursorTo(process.stdout, 0);
    clearScreenDown(process.stdout);
  }
}

/** A job that was started with & is stopped as soon as it touches the terminal's input. */
function isInBackground(): boolean {
  if (process.platform === "win32") return false;
  try {
    const [group, foreground] =
      process.platform === "linux"
        ? (/\) \S+ \S+ (\S+) \S+ \S+ (\S+)[^)]*$/.exec(readFileSync("/proc/self/stat", "utf8"))?.slice(1) ?? [])
        : execFileSync("ps", ["-o", "pgid=,tpgid=", "-p", String(process.pid)], { encoding: "utf8" })
            .trim()
            .split(/\s+/);
    return Number(foreground) > 0 && group !== foreground;
  } catch {
    return false;
  }
}
