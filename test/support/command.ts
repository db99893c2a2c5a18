import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { distFile, packageRoot } from "../../host/runtime/package-paths.ts";

/** Runs the `modyard` command in this folder, to its end. */
export function modyardIn(cwd: string) {
  return (...args: string[]) => spawnSync(process.execPath, [distFile("cli.js"), ...args], { cwd, encoding: "utf8" });
}

/** What an editor would underline in the project of this folder. */
export function editorErrors(folder: string) {
  const tsc = join(packageRoot, "node_modules/typescript/bin/tsc");
  const { stdout } = spawnSync(process.execPath, [tsc, "--pretty", "false"], { cwd: folder, encoding: "utf8" });
  return stdout.split("\n").filter((line) => /^\S/.test(line));
}
