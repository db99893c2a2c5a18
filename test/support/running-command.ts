import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { distFile } from "../../host/runtime/package-paths.ts";

/** Starts `modyard host` or `modyard dev` on a free port. It is killed when the test ends. */
export function runHost(args: string[], options = {}) {
  return runProgram([distFile("cli.js"), ...args, "--port", "0"], options);
}

/** Starts Node with these arguments. It is killed when the test ends. */
export function runProgram(args: string[], options = {}) {
  const child = spawn(process.execPath, args, options);
  const exited = once(child, "close");
  let unread = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (unread += text));
  onTestFinished(() => void child.kill("SIGKILL"));

  /** Types the line, if any, and waits for output that matches. */
  async function answer(line: string, pattern: RegExp) {
    if (line) child.stdin.write(`${line}\n`);
    await expect.poll(() => unread, { timeout: 30_000, interval: 10 }).toMatch(pattern);
    const match = pattern.exec(unread);
    unread = unread.slice(match.index + match[0].length);
    return match;
  }
  return { child, exited, answer };
}
