import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CallList, firstStageFor } from "../../host/runtime/confine/call-list.ts";
import { callNumber, SYSTEM_CALLS } from "../../host/runtime/confine/system-calls.ts";
import { codeOf, LISTINGS } from "../../scripts/build/first-stage.ts";
import { folderWith } from "../support/workshop.ts";

const has = (program: string) => !spawnSync(program, ["--version"]).error;

describe.each([
  ["x64", "x86_64", ".intel_syntax noprefix", "/usr/include/x86_64-linux-gnu/asm/unistd_64.h"],
  ["arm64", "aarch64", "", "/usr/include/asm-generic/unistd.h"],
])("the first stage for %s", (arch, machine, syntax, header) => {
  test("is what its listing assembles to", ({ skip }) => {
    const tool = (name: string) => `${machine}-linux-gnu-${name}`;
    skip(!has(tool("as")), `it needs ${tool("as")}`);
    const cwd = folderWith({ "a.s": `${syntax}\n${LISTINGS[arch].replace(/^ +[\da-f]+/gm, "")}\n` });
    execFileSync(tool("as"), ["a.s", "-o", "a.o"], { cwd });
    execFileSync(tool("objcopy"), ["-O", "binary", "-j", ".text", "a.o", "a.bin"], { cwd });
    expect(codeOf(arch).toString("hex")).toBe(readFileSync(join(cwd, "a.bin"), "hex"));
  });

  test("knows each system call by the kernel's number", ({ skip }) => {
    skip(!existsSync(header), `it needs ${header}`);
    const defined = [...readFileSync(header, "utf8").matchAll(/^#define __NR(?:3264)?_(\w+)\s+(\d+)/gm)];
    const numbers = Object.fromEntries(defined.map(([, name, number]) => [name, Number(number)]));
    numbers.newfstatat ??= numbers.fstatat;
    const names = Object.keys(SYSTEM_CALLS);
    expect(names.map((name) => [name, callNumber(name, arch)])).toEqual(names.map((name) => [name, numbers[name]]));
  });

  test("makes its calls in order, passes over an attempt that fails, and stops at a call that does", ({ skip }) => {
    const isNative = process.platform === "linux" && process.arch === arch;
    skip(!isNative && !has(`qemu-${machine}`), `it needs qemu-${machine}`);
    const [program, ...args] = [...(isNative ? [] : [`qemu-${machine}`]), firstStageFor(arch)];
    const list = new CallList(arch);
    // More than a pipe holds, so that it is read in pieces.
    list.put(new Uint8Array(2 ** 20));
    list.attempt("close", [99]);
    list.call("write", [list.call("dup", [1]), "hello", 5]);
    list.call("close", [99]);
    list.call("write", [1, "never", 5]);
    const run = (input: Buffer) => spawnSync(program, args, { input, encoding: "utf8" });
    expect(run(list.toBytes())).toMatchObject({
      stdout: "hello",
      stderr: expect.stringContaining("close failed"),
      status: 9,
    });
    expect(run(list.toBytes().subarray(0, -1))).toMatchObject({ stdout: "", status: 127 });
  });
});
