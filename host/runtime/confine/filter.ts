// The pieces of a seccomp filter, in classic BPF.
import { type CallList, uint32s, uint64s } from "./call-list.ts";
import { SECCOMP_SET_MODE_FILTER } from "./layers.ts";
import { type CallName, callNumber } from "./system-calls.ts";

/** BPF instructions, of two numbers each. Every path through them returns an action, such as allowing the call. */
export type FilterAction = readonly number[];

/** A placeholder for the process's id, which the first stage fills in. */
export const OWN_PID = -1;

const [LOAD, AND, IF_EQUAL, RETURN] = [0x20, 0x54, 0x15, 0x06];
/** In struct seccomp_data. */
const [NUMBER_AT, ARCH_AT, ARGUMENTS_AT] = [0, 4, 16];
const AUDIT_ARCH = { x64: 0xc000_003e, arm64: 0xc000_00b7 };
const KILL_PROCESS = 0x8000_0000;

export const ALLOW: FilterAction = instruction(RETURN, 0x7fff_0000);

export function fail(errno: number): FilterAction {
  return instruction(RETURN, 0x5_0000 | errno);
}

/** Branches on the low 32 bits of an argument. The kernel uses no other bits of the arguments that are tested here. */
export function ifArgument(
  { index, mask = 0xffff_ffff, among }: { index: number; mask?: number; among: readonly number[] },
  then: FilterAction,
  otherwise: FilterAction,
): FilterAction {
  const tests = among.flatMap((value, at) =>
    instruction(IF_EQUAL, value, among.length - 1 - at + otherwise.length / 2),
  );
  return instruction(LOAD, ARGUMENTS_AT + 8 * index).concat(instruction(AND, mask), tests, otherwise, then);
}

/** Adds the calls that install a filter. A call of another architecture, which has other numbers, ends the process. */
export function addFilter(
  list: CallList,
  actions: Partial<Record<CallName, FilterAction>>,
  otherwise: FilterAction,
): void {
  const filter = [
    ...instruction(LOAD, ARCH_AT),
    ...instruction(IF_EQUAL, AUDIT_ARCH[list.arch], 1),
    ...instruction(RETURN, KILL_PROCESS),
    ...instruction(LOAD, NUMBER_AT),
  ];
  for (const name in actions) {
    const number = callNumber(name as CallName, list.arch);
    const action = actions[name as CallName] ?? otherwise;
    if (number !== undefined) filter.push(...instruction(IF_EQUAL, number, 0, action.length / 2), ...action);
  }
  filter.push(...otherwise);
  const address = list.put(uint32s(filter));
  for (let at = filter.indexOf(OWN_PID); at >= 0; at = filter.indexOf(OWN_PID, at + 1))
    list.call("getpid", [], { at: address + 4 * at });
  list.call("seccomp", [SECCOMP_SET_MODE_FILTER, 0, uint64s(filter.length / 2, address)]);
}

function instruction(code: number, constant: number, skipIfTrue = 0, skipIfFalse = 0): number[] {
  return [code | (skipIfTrue << 16) | (skipIfFalse << 24), constant];
}
