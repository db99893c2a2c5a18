// `modyard save` reaches the host that has a save open through a Unix socket, in a folder beside the save that only the
// host's user can enter. On Windows that folder has the random name of a pipe, to which only that user can write.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { messageOf } from "../../formats/wording.ts";
import { attempt } from "../../runtime/attempt.ts";
import { removePath, tryRemovePath } from "../../runtime/remove-path.ts";
import { decodeValue, encodeValue } from "../../runtime/value-codec.ts";
import { SaveError } from "../../saves/save-error.ts";
import type { SaveOperations } from "./save-operations.ts";

/** It is sent as one line of JSON. The answer, which can hold bytes, is all that the host then sends. */
interface Request {
  readonly name: keyof SaveOperations;
  readonly args: readonly unknown[];
}
type Answer = { readonly value: unknown } | { readonly error: string };

const NAMES: readonly string[] = ["backup", "inspect", "rollback"] satisfies Request["name"][];
/** The longest path of a socket on macOS. Linux allows a few bytes more. */
const MAX_SOCKET_PATH = 103;

/**
 * Answers `modyard save` until the returned function is called. The caller must hold the save's lock for that long.
 * Where no socket can be made, the session does without, and the command says so.
 */
export async function serveSave(save: string, operations: SaveOperations): Promise<() => void> {
  const server = createServer((socket) => {
    // A command that does not hang up must not keep the host from exiting.
    createInterface(socket.unref().on("error", () => socket.destroy()))
      .on("error", () => {})
      .once("line", async (line) =>
        socket.ref().end(Buffer.concat(encodeValue(await answer(operations, line))), () => socket.destroy()),
      );
  });
  let folder: string | undefined;
  function close(): void {
    server.close();
    if (folder) tryRemovePath(folder);
  }
  try {
    folder = folderOf(save);
    // A host that was killed has left its own.
    removePath(folder);
    mkdirSync(folder, { mode: 0o700 });
    if (process.platform === "win32") writeFileSync(join(folder, "pipe"), randomUUID());
    await withAddress(folder, (address) => once(server.listen(address).unref(), "listening"));
    server.on("error", () => {});
  } catch {
    close();
  }
  return close;
}

/** Asks the host that has this save open. Resolves with undefined if none can be reached. */
export async function askHost<Name extends keyof SaveOperations>(
  save: string,
  name: Name,
  ...args: Parameters<SaveOperations[Name]>
): Promise<Awaited<ReturnType<SaveOperations[Name]>> | undefined> {
  const socket = await connectTo(save).catch(() => undefined);
  if (!socket) return undefined;
  socket.write(`${JSON.stringify({ name, args } satisfies Request)}\n`);
  const bytes = await buffer(socket).catch(() => Buffer.alloc(0));
  const result = attempt(() => decodeValue(bytes) as Answer) ?? {
    error: `The host of ${save} ended before it answered. To see what was done, run: modyard save inspect`,
  };
  if ("error" in result) throw new SaveError(result.error);
  return result.value as Awaited<ReturnType<SaveOperations[Name]>>;
}

async function answer(operations: SaveOperations, line: string): Promise<Answer> {
  try {
    const request = JSON.parse(line) as Request;
    if (!NAMES.includes(request.name))
      throw new Error("The host is of another release. Use the command that started it.");
    return { value: await (operations[request.name] as (...given: unknown[]) => unknown)(...request.args) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

async function connectTo(save: string): Promise<Socket | undefined> {
  const folder = folderOf(save);
  // Where several users can write, another user could have made the folder, to pass for the host.
  if (![statSync(save).uid, process.getuid?.()].includes(lstatSync(folder).uid)) return undefined;
  return withAddress(folder, async (address) => {
    const socket = connect(address);
    await once(socket, "connect");
    return socket;
  });
}

function folderOf(save: string): string {
  const real = realpathSync(save);
  return join(dirname(real), `.${basename(real)}.host`);
}

/** A socket whose path is too long is reached through a link, which is needed only while `use` runs. */
async function withAddress<T>(folder: string, use: (address: string) => Promise<T>): Promise<T> {
  if (process.platform === "win32") return use(`\\\\.\\pipe\\modyard-${readFileSync(join(folder, "pipe"), "utf8")}`);
  if (Buffer.byteLength(join(folder, "socket")) <= MAX_SOCKET_PATH) return use(join(folder, "socket"));
  const short = mkdtempSync(join(tmpdir(), "modyard-"));
  try {
    symlinkSync(folder, join(short, "host"));
    return await use(join(short, "host", "socket"));
  } finally {
    tryRemovePath(short);
  }
}
