import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../host/runtime/package-paths.ts";

export function readPage(path: string) {
  return readFileSync(join(packageRoot, path), "utf8");
}

/** Its fenced blocks in order, each with what follows the opening fence. */
export function codeBlocks(path: string) {
  return [...readPage(path).matchAll(/^```(.*)\n([\s\S]*?)^```$/gm)].map(([, info, code]) => ({ info, code }));
}
