import { distFile } from "../package-paths.ts";
import { type Architecture, type CallName, numberOf } from "./system-calls.ts";

/** Where the first stage puts the list in its memory, and the room that it has there. */
export const LIST_ADDRESS = 0x100_0000;
export const LIST_BYTES = 0x100_0000;

const HEADER_BYTES = 8;
const ARGUMENTS = 5;

export function firstStageFor(arch: Architecture): string {
  return distFile(`confine-${arch}`);
}

/** The address of 8 bytes that hold a value when the list runs, such as the result of an earlier call. */
export interface Cell {
  readonly at: number;
}

/** Text and bytes are passed by their address. */
type Argument = number | string | Uint8Array | Cell;

/**
 * System calls for the first stage (scripts/build/first-stage.ts) to make in order. The last must be an exec or an exit.
 *
 * Every field is a u32. The list begins with the addresses of its end and of its first call, and its data follow. A call
 * is its number, the addresses of its five arguments, the address for its result, and the address and length of the
 * message for its failure.
 */
export class CallList {
  readonly arch: Architecture;
  readonly #data: Uint8Array[] = [];
  readonly #calls: number[] = [];
  #end = LIST_ADDRESS + HEADER_BYTES;

  constructor(arch: Architecture) {
    this.arch = arch;
  }

  /** Gives the address that these bytes, or this text with a zero after it, will have. */
  put(data: string | Uint8Array): number {
    const bytes = typeof data === "string" ? Buffer.from(`${data}\0`) : data;
    const address = this.#end;
    const padding = -bytes.length & 7;
    this.#data.push(bytes, new Uint8Array(padding));
    this.#end += bytes.length + padding;
    return address;
  }

  /** If it fails, the process ends with a message on stderr, and the error's number as its status. */
  call(name: CallName, args: readonly Argument[], result?: Cell): Cell {
    return this.#add(
      name,
      args,
      result,
      `Error: Modyard could not start a confined process, because ${name} failed.\n`,
    );
  }

  /** If it fails, the result is minus the error's number, and the list goes on. */
  attempt(name: CallName, args: readonly Argument[], result?: Cell): Cell {
    return this.#add(name, args, result, "");
  }

  exec(program: string, args: readonly string[], env: Readonly<Record<string, string | undefined>>): void {
    const array = (texts: readonly string[]) => words(...texts.map((text) => this.put(text)), 0);
    const variables = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
    this.call("execve", [program, array([program, ...args]), array(variables)]);
  }

  toBytes(): Buffer {
    const calls = new Uint8Array(Uint32Array.from(this.#calls).buffer);
    const header = new Uint8Array(Uint32Array.of(this.#end + calls.length, this.#end).buffer);
    return Buffer.concat([header, ...this.#data, calls]);
  }

  #add(name: CallName, args: readonly Argument[], result: Cell | undefined, message: string): Cell {
    const number = numberOf(name, this.arch);
    if (number === undefined) throw new Error(`${this.arch} has no system call ${name}`);
    const { at } = result ?? this.#cellOf(0);
    const cells = Array.from({ length: ARGUMENTS }, (_, index) => this.#cellOf(args[index] ?? 0).at);
    this.#calls.push(number, ...cells, at, this.put(message), message.length);
    return { at };
  }

  #cellOf(argument: Argument): Cell {
    if (typeof argument === "object" && "at" in argument && !(argument instanceof Uint8Array)) return argument;
    return { at: this.put(words(typeof argument === "number" ? argument : this.put(argument))) };
  }
}

/** As 64-bit integers. */
export function words(...values: readonly number[]): Uint8Array {
  return new Uint8Array(BigInt64Array.from(values, BigInt).buffer);
}
