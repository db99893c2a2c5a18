import { closeSync, openSync, readFileSync, readSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "../attempt.ts";

/** Shared libraries, and what Node reads to size its heap and to name its time zone. None of it is a user's. */
const SYSTEM = [
  ...["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/nix/store", "/gnu/store", "/etc/ld.so.cache"],
  ...["/usr/share/nodejs", "/usr/share/icu", "/usr/share/zoneinfo", "/dev/urandom"],
  ...["/sys/devices/system/cpu", "/sys/fs/cgroup", "/proc/meminfo"],
  // The first stage opens these, so they are the confined process's own.
  ...["/proc/self/stat", "/proc/self/maps", "/proc/self/cgroup"],
];
const PT_INTERP = 3;

let libraries: string[] | undefined;

/** What this Node must read in order to start. */
export function filesOfNode(node: string): string[] {
  // A package manager may keep its libraries anywhere. Those of the running Node are known, and conda's lie beside it.
  if (node !== process.execPath) return [...SYSTEM, join(dirname(realpathSync(node)), "..", "lib")];
  libraries ??= [...new Set(attempt(() => readFileSync("/proc/self/maps", "utf8").match(/(?<= )\/.*\.so(\.\d+)*$/gm)))];
  return [...SYSTEM, ...libraries];
}

/** The dynamic linker that an ELF program names, if any. The kernel starts that too. */
export function linkerOf(program: string): string[] {
  let fd: number | undefined;
  try {
    fd = openSync(program, "r");
    const read = (at: bigint, length: number): Buffer => {
      const bytes = Buffer.alloc(length);
      readSync(fd as number, bytes, 0, length, Number(at));
      return bytes;
    };
    const header = read(0n, 64);
    if (header.toString("latin1", 0, 4) !== "\x7fELF") return [];
    const [size, count] = [header.readUInt16LE(54), header.readUInt16LE(56)];
    const table = read(header.readBigUInt64LE(32), size * count);
    return Array.from({ length: count }, (_, index) => table.subarray(index * size))
      .filter((segment) => segment.readUInt32LE(0) === PT_INTERP)
      .map((segment) => read(segment.readBigUInt64LE(8), segment.readUInt32LE(32) - 1).toString());
  } catch {
    // Starting the program will report what is wrong with it.
    return [];
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
