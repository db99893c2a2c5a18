import { spawnSync } from "node:child_process";
import { distFile } from "../../host/runtime/package-paths.ts";

/** Runs the `modyard` command in this folder, to its end. */
export function modyardIn(cwd: string) {
  return (...args: string[]) => spawnSync(process.execPath, [distFile("cli.js"), ...args], { cwd, encoding: "utf8" });
}
