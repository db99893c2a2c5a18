import { execFile } from "node:child_process";

const TIMEOUT_MINUTES = 10;
const LINES_QUOTED = 8;

/** Runs a program with no shell and no input, and gives its stdout. Rejects with the end of what it printed. */
export function runTool(program: string, args: readonly string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { timeout: TIMEOUT_MINUTES * 60_000, maxBuffer: 64 << 20, windowsHide: true };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const printed = (stderr.trim() || stdout.trim()).split("\n").slice(-LINES_QUOTED).join("\n  ");
      if (error.code === "ENOENT") reject(new Error(`${program} was not found`));
      else if (error.killed) reject(new Error(`${program} did not finish in ${TIMEOUT_MINUTES} minutes`));
      else reject(new Error(printed || `${program} failed (${error.signal ?? error.code})`));
    });
    child.stdin?.end();
  });
}
