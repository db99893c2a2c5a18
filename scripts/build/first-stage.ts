// The program that confines a process and then becomes Node. Landlock and seccomp bind only the calling thread, and Node
// has several threads and an io_uring before it runs any script. A first stage in Node would cost a second start of
// Node, and one in C would need a compiler wherever Modyard is built. So it is these few instructions, which hold no
// policy: they read a list of system calls and make them. host/runtime/confine/call-list.ts has the list's layout.
import { firstStageFor, LIST_ADDRESS, LIST_BYTES } from "../../host/runtime/confine/call-list.ts";
import type { Architecture } from "../../host/runtime/confine/system-calls.ts";
import type { Output } from "./write-outputs.ts";

/**
 * Each line is an instruction's bytes, and the source that GNU as makes them from. Both do the same:
 * - read: read standard input until the whole list is in memory. If it ends early, exit with 127.
 * - next: load five arguments, make the call, and store its result. If it failed and has a message, write that to
 *   standard error and exit with the error's number.
 */
export const LISTINGS: Readonly<Record<Architecture, string>> = {
  x64: `
    bb00000001             mov ebx, 0x1000000
    31c0            read:  xor eax, eax
    31ff                   xor edi, edi
    89de                   mov esi, ebx
    ba00000002             mov edx, 0x2000000
    29da                   sub edx, ebx
    0f05                   syscall
    bf7f000000             mov edi, 127
    85c0                   test eax, eax
    7e5c                   jle exit
    01c3                   add ebx, eax
    3b1c2500000001         cmp ebx, [0x1000000]
    72dd                   jb read
    8b1c2504000001         mov ebx, [0x1000004]
    8b4304          next:  mov eax, [rbx+4]
    488b38                 mov rdi, [rax]
    8b4308                 mov eax, [rbx+8]
    488b30                 mov rsi, [rax]
    8b430c                 mov eax, [rbx+12]
    488b10                 mov rdx, [rax]
    8b4310                 mov eax, [rbx+16]
    4c8b10                 mov r10, [rax]
    8b4314                 mov eax, [rbx+20]
    4c8b00                 mov r8, [rax]
    8b03                   mov eax, [rbx]
    0f05                   syscall
    8b4b18                 mov ecx, [rbx+24]
    8901                   mov [rcx], eax
    8b731c                 mov esi, [rbx+28]
    8b5320                 mov edx, [rbx+32]
    83c324                 add ebx, 36
    85c0                   test eax, eax
    79cc                   jns next
    85d2                   test edx, edx
    74c8                   jz next
    89c5                   mov ebp, eax
    bf02000000             mov edi, 2
    b801000000             mov eax, 1
    0f05                   syscall
    89ef                   mov edi, ebp
    f7df                   neg edi
    b8e7000000      exit:  mov eax, 231
    0f05                   syscall`,
  arm64: `
    1420a0d2               mov x20, 0x1000000
    f30314aa               mov x19, x20
    000080d2        read:  mov x0, 0
    e10313aa               mov x1, x19
    0240a0d2               mov x2, 0x2000000
    420013cb               sub x2, x2, x19
    e80780d2               mov x8, 63
    010000d4               svc 0
    7302008b               add x19, x19, x0
    1f0000f1               cmp x0, 0
    e00f80d2               mov x0, 127
    2d030054               b.le exit
    890240b9               ldr w9, [x20]
    7f0209eb               cmp x19, x9
    83feff54               b.lo read
    930640b9               ldr w19, [x20, 4]
    68024029        next:  ldp w8, w0, [x19]
    610a4129               ldp w1, w2, [x19, 8]
    63124229               ldp w3, w4, [x19, 16]
    000040f9               ldr x0, [x0]
    210040f9               ldr x1, [x1]
    420040f9               ldr x2, [x2]
    630040f9               ldr x3, [x3]
    840040f9               ldr x4, [x4]
    010000d4               svc 0
    691a40b9               ldr w9, [x19, 24]
    200100b9               str w0, [x9]
    618a4329               ldp w1, w2, [x19, 28]
    73920091               add x19, x19, 36
    60feff36               tbz w0, 31, next
    42feff34               cbz w2, next
    f503004b               neg w21, w0
    400080d2               mov x0, 2
    080880d2               mov x8, 64
    010000d4               svc 0
    e003152a               mov w0, w21
    c80b80d2        exit:  mov x8, 94
    010000d4               svc 0`,
};

const ELF_MACHINES = { x64: 62, arm64: 183 };
const CODE_ADDRESS = 0x40_0000;
const [HEADER_BYTES, SEGMENT_BYTES, SEGMENTS] = [64, 56, 3];
const [PT_LOAD, PT_GNU_STACK] = [1, 0x6474_e551];
const [READ_EXECUTE, READ_WRITE] = [5, 6];

export function buildFirstStages(): Output[] {
  return (["x64", "arm64"] as const).map((arch) => ({ path: firstStageFor(arch), contents: elfOf(arch), mode: 0o755 }));
}

export function codeOf(arch: Architecture): Buffer {
  return Buffer.from(
    LISTINGS[arch]
      .match(/^ +[\da-f]+/gm)
      ?.join("")
      .replaceAll(" ", "") ?? "",
    "hex",
  );
}

/** A static executable: its code, zeroed memory for the list, and a stack that cannot be executed. */
function elfOf(arch: Architecture): Buffer {
  const codeAt = HEADER_BYTES + SEGMENTS * SEGMENT_BYTES;
  const file = Buffer.concat([Buffer.alloc(codeAt), codeOf(arch)]);
  // 64 bits, little-endian, version 1.
  file.write("\x7fELF\x02\x01\x01", "latin1");
  file.writeUInt16LE(2, 16); // ET_EXEC
  file.writeUInt16LE(ELF_MACHINES[arch], 18);
  file.writeUInt32LE(1, 20); // e_version
  file.writeUInt32LE(CODE_ADDRESS + codeAt, 24); // e_entry
  file.writeUInt32LE(HEADER_BYTES, 32); // e_phoff
  file.writeUInt16LE(HEADER_BYTES, 52);
  file.writeUInt16LE(SEGMENT_BYTES, 54);
  file.writeUInt16LE(SEGMENTS, 56);
  const segments = [
    { type: PT_LOAD, flags: READ_EXECUTE, address: CODE_ADDRESS, inFile: file.length, inMemory: file.length },
    { type: PT_LOAD, flags: READ_WRITE, address: LIST_ADDRESS, inFile: 0, inMemory: LIST_BYTES },
    { type: PT_GNU_STACK, flags: READ_WRITE, address: 0, inFile: 0, inMemory: 0 },
  ];
  for (const [index, { type, flags, address, inFile, inMemory }] of segments.entries()) {
    const segment = file.subarray(HEADER_BYTES + index * SEGMENT_BYTES);
    segment.writeUInt32LE(type, 0);
    segment.writeUInt32LE(flags, 4);
    segment.writeUInt32LE(address, 16);
    segment.writeUInt32LE(inFile, 32);
    segment.writeUInt32LE(inMemory, 40);
    segment.writeUInt32LE(0x1_0000, 48); // p_align: the largest page of either
  }
  return file;
}
