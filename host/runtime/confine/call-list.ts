import { distFile } from "../package-paths.ts";
import { type Architecture, type CallName, callNumber } from "./system-calls.ts";

/** Where the first stage puts the list in its memory, and the room that it has there. */
export const LIST_ADDRESS = 0x100_0000;
export const LIST_BYTES = 0x100_0000;

const HEADER_BYTES = 8;
const ARGUMENTS = 5;

export function firstStageFor(arch: Architecture): string {
  return distFile(`confine-${arch}`);
}

/** The address of 8 bytes that hold a value when the list runs, such as the result of an earlier call. */
interface ResultSlot {
  readonly at: number;
}

/** Text and bytes are passed by their address. */
type Argument = number | string | Uint8Array | ResultSlot;

/**
 * System calls for the first stage (scripts/build/first-stage.ts) to make in order. The last must be an exec or an exit.
 *
 * Every field is a u32. The list begins with the addresses of its end and of its first call, and its data follow. A call
 * is its number, the addresses of its five arguments, the address for its result, and the address and length of the
 * message for its failure.
 */
export class CallList {
  readonly arch: Architecture;
  #bytes = Buffer.alloc(2 ** 15);
  readonly #calls: number[] = [];
  #length = HEADER_BYTES;
  readonly #zero = this.#reserve(8);

  constructor(arch: Architecture) {
    this.arch = arch;
  }

  /** Stores bytes, or a text with a terminating zero, and returns the address that they will have. */
  put(data: string | Uint8Array): number {
    const at = this.#length;
    const address = this.#reserve(typeof data === "string" ? Buffer.byteLength(data) + 1 : data.length);
    if (typeof data === "string") this.#bytes.write(data, at);
    else this.#bytes.set(data, at);
    return address;
  }

  /** Adds a call that must succeed. On failure, the process writes to stderr and exits with the error's number. */
  call(name: CallName, args: readonly Argument[], result?: ResultSlot): ResultSlot {
    return this.#add(
      name,
      args,
      result,
      `Error: Modyard could not start a confined process, because ${name} failed.\n`,
    );
  }

  /** Adds a call that may fail. The result is then the negated error number, and the list goes on. */
  attempt(name: CallName, args: readonly Argument[], result?: ResultSlot): ResultSlot {
    return this.#add(name, args, result, "");
  }

  exec(program: string, args: readonly string[], env: Readonly<Record<string, string | undefined>>): void {
    const array = (texts: readonly string[]) => uint64s(...texts.map((text) => this.put(text)), 0);
    const variables = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
    this.call("execve", [program, array([program, ...args]), array(variables)]);
  }

  toBytes(): Buffer {
    const calls = uint32s(this.#calls);
    const first = LIST_ADDRESS + this.#length;
    this.#bytes.set(uint32s([first + calls.length, first]));
    return Buffer.concat([this.#bytes.subarray(0, this.#length), calls]);
  }

  #add(name: CallName, args: readonly Argument[], result: ResultSlot | undefined, message: string): ResultSlot {
    const number = callNumber(name, this.arch);
    if (number === undefined) throw new Error(`${this.arch} has no system call ${name}`);
    const at = result?.at ?? this.#reserve(8);
    this.#calls.push(number);
    for (let index = 0; index < ARGUMENTS; index++) this.#calls.push(this.#slotOf(args[index]));
    this.#calls.push(at, message ? this.put(message) : 0, message.length);
    return { at };
  }

  #slotOf(argument: Argument | undefined): number {
    if (argument === undefined) return this.#zero;
    if (typeof argument === "object" && !(argument instanceof Uint8Array)) return argument.at;
    const value = typeof argument === "number" ? argument : this.put(argument);
    const address = this.#reserve(8);
    // The only negative arguments are of 32 bits.
    this.#bytes.writeUInt32LE(value >>> 0, address - LIST_ADDRESS);
    return address;
  }

  #reserve(bytes: number): number {
    const address = LIST_ADDRESS + this.#length;
    this.#length += bytes + (-bytes & 7);
    if (this.#length > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * this.#length);
    return address;
  }
}

/** Encodes 64-bit integers. Each value must fit in 32 bits. */
export function uint64s(...values: readonly number[]): Uint8Array {
  return uint32s(values.flatMap((value) => [value, 0]));
}

export function uint32s(values: readonly number[]): Uint8Array {
  return new Uint8Array(new Uint32Array(values).buffer);
}
