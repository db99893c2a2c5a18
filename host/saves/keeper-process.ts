import { type ChildProcess, spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import { CHANNEL_FD, CHANNEL_STDIO, Channel } from "../runtime/channel.ts";
import { distFile } from "../runtime/package-paths.ts";
import type { FromKeeper, KeeperRequests, ToKeeper } from "./keeper-link.ts";
import { DamagedSaveError, SaveError } from "./save-error.ts";

/** The supervisor's handle on the process that holds a save file. */
export class KeeperProcess {
  readonly #child: ChildProcess;
  readonly #channel: Channel<FromKeeper, ToKeeper>;
  readonly #waiting: { resolve(value: unknown): void; reject(error: Error): void }[] = [];
  readonly #ended: Promise<void>;
  #end: SaveError | undefined;

  constructor(node: string, file: string, temporary: boolean) {
    const { NODE_OPTIONS, ...env } = process.env;
    this.#child = spawn(node, [distFile("keeper.js"), file, temporary ? "temporary" : "kept"], {
      env,
      stdio: ["ignore", "ignore", "ignore", CHANNEL_STDIO],
      windowsHide: true,
    });
    this.#channel = new Channel(this.#child.stdio[CHANNEL_FD] as Duplex, {
      value: (answer) => {
        const asker = this.#waiting.shift();
        if ("error" in answer) asker?.reject(new (answer.isDamage ? DamagedSaveError : SaveError)(answer.error));
        else asker?.resolve(answer.value);
      },
    });
    // A process that cannot be started closes too.
    this.#child.on("error", () => {});
    this.#ended = new Promise((resolve) => {
      this.#child.on("close", (status, signal) => {
        this.#end = new SaveError(
          `The process that writes the save ${file} ended (${signal ?? `status ${status}`}). Check that the machine has memory to spare.`,
        );
        for (const { reject } of this.#waiting.splice(0)) reject(this.#end);
        resolve();
      });
    });
  }

  get hasEnded(): boolean {
    return this.#end !== undefined;
  }

  request<Name extends keyof KeeperRequests>(
    name: Name,
    ...args: Parameters<KeeperRequests[Name]>
  ): Promise<ReturnType<KeeperRequests[Name]>> {
    if (this.#end) return Promise.reject(this.#end);
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      this.#channel.sendValue({ name, args });
    });
  }

  /** Resolves once the file is closed and unlocked. */
  close(): Promise<void> {
    (this.#child.stdio[CHANNEL_FD] as Duplex).end();
    return this.#ended;
  }
}
