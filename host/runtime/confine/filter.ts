// The pieces of a seccomp filter, in classic BPF.
import { type CallList, words } from "./call-list.ts";
import { SECCOMP_SET_MODE_FILTER } from "./layers.ts";
import { type CallName, numberOf } from "./system-calls.ts";

type Instruction = readonly [code: number, skipIfTrue: number, skipIfFalse: number, constant: number];
/** Instructions that end by giving a verdict, whichever way they go. */
export type Verdict = readonly Instruction[];

const [LOAD, LOAD_X, AND, IF_EQUAL, IF_EQUAL_X, RETURN] = [0x20, 0x01, 0x54, 0x15, 0x1d, 0x06];
/** In struct seccomp_data. */
const [NUMBER_AT, ARCH_AT, ARGUMENTS_AT] = [0, 4, 16];
const AUDIT_ARCH = { x64: 0xc000_003e, arm64: 0xc000_00b7 };
const KILL_PROCESS = 0x8000_0000;

export const ALLOW: Verdict = [[RETURN, 0, 0, 0x7fff_0000]];

export function fail(errno: number): Verdict {
  return [[RETURN, 0, 0, 0x5_0000 | errno]];
}

/** Looks at the low 32 bits of an argument, which are all that the kernel uses of those that are judged here. */
export function ifArgument(
  { index, mask = 0xffff_ffff, among }: { index: number; mask?: number; among: readonly (number | "own pid")[] },
  then: Verdict,
  otherwise: Verdict,
): Verdict {
  const tests = among.map((value, at): Instruction => {
    const toThen = among.length - 1 - at + otherwise.length;
    return value === "own pid" ? [IF_EQUAL_X, toThen, 0, 0] : [IF_EQUAL, toThen, 0, value];
  });
  return [[LOAD, 0, 0, ARGUMENTS_AT + 8 * index], [AND, 0, 0, mask], ...tests, ...otherwise, ...then];
}

/** Adds the calls that install a filter. A call of another architecture, which has other numbers, ends the process. */
export function addFilter(list: CallList, verdicts: Partial<Record<CallName, Verdict>>, otherwise: Verdict): void {
  const judged = Object.entries(verdicts).flatMap(([name, verdict]): Verdict => {
    const number = numberOf(name as CallName, list.arch);
    if (number === undefined) return [];
    // Only here, since the kernel remembers the verdict on a call only if it needs none but the simplest instructions.
    const pid: Verdict = verdict.some(([code]) => code === IF_EQUAL_X) ? [[LOAD_X, 0, 0, 0]] : [];
    return [[IF_EQUAL, 0, pid.length + verdict.length, number], ...pid, ...verdict];
  });
  const filter: Verdict = [
    [LOAD, 0, 0, ARCH_AT],
    [IF_EQUAL, 1, 0, AUDIT_ARCH[list.arch]],
    [RETURN, 0, 0, KILL_PROCESS],
    [LOAD, 0, 0, NUMBER_AT],
    ...judged,
    ...otherwise,
  ];
  const encoded = filter.flatMap(([code, ifTrue, ifFalse, constant]) => [
    code | (ifTrue << 16) | (ifFalse << 24),
    constant,
  ]);
  const address = list.put(new Uint8Array(Uint32Array.from(encoded).buffer));
  for (const [index, [code]] of filter.entries()) {
    if (code === LOAD_X) list.call("getpid", [], { at: address + 8 * index + 4 });
  }
  list.call("seccomp", [SECCOMP_SET_MODE_FILTER, 0, words(filter.length, address)]);
}
