import { existsSync } from "node:fs";
import { runTool } from "./run-tool.ts";

const PROBE = `
try {
  new (require(process.argv[1]).Isolate)().dispose();
  console.log(process.execPath);
} catch (error) {
  console.error("it is Node " + process.versions.node + ", and isolated-vm says: " + error.message.split("\\n")[0]);
  process.exitCode = 1;
}`;

/** Has `node` make an isolate, and gives its real path, past any shim. Rejects with the reason if it cannot. */
export async function probeNode(node: string, isolatedVm: string): Promise<string> {
  const path = (await runTool(node, ["--no-node-snapshot", "--eval", PROBE, isolatedVm])).trim();
  if (!existsSync(path)) throw new Error("it is not Node");
  return path;
}
