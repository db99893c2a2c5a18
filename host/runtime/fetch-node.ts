import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { cachedInstall } from "./cached-install.ts";
import { condaCreate, findCondaClient, npmInstall } from "./package-managers.ts";
import { runTool } from "./run-tool.ts";

const NPM_NODE_VERSION = "24.18.1";

/** A Node 24 in the cache that has loaded `isolatedVm`: from conda-forge if a conda client can get it, else from npm. */
export function fetchNode(isolatedVm: string): Promise<string> {
  return cachedInstall(`node-24-${process.platform}-${process.arch}`, existsSync, async (folder) => {
    const failures: string[] = [];
    for (const { name, install } of listSources(folder)) {
      process.stderr.write(`modyard: mods need Node 24 or 26; fetching Node 24 from ${name} into ${dirname(folder)}\n`);
      try {
        const node = await install();
        await probeNode(node, isolatedVm);
        return node;
      } catch (error) {
        failures.push(`From ${name}: ${(error as Error).message}`);
      }
    }
    throw new Error(
      [
        `Mods cannot run on Node ${process.versions.node}, and Modyard could not fetch Node 24.`,
        ...failures,
        "Install Node 24 (https://nodejs.org/en/download, or `nvm install 24`) and run Modyard with it, " +
          "or set MODYARD_NODE to its path.",
      ].join("\n"),
    );
  });
}

interface Source {
  readonly name: string;
  install(): Promise<string>;
}

function listSources(folder: string): Source[] {
  const windows = process.platform === "win32";
  const fromNpm: Source = {
    name: "npm",
    async install() {
      const system = windows ? "win" : process.platform === "darwin" ? "bin-darwin" : process.platform;
      const installed = await npmInstall(`node-${system}-${process.arch}`, NPM_NODE_VERSION, join(folder, "npm"));
      return join(installed, "bin", windows ? "node.exe" : "node");
    },
  };
  const client = findCondaClient();
  if (!client) return [fromNpm];
  const fromConda: Source = {
    name: "conda-forge",
    async install() {
      await condaCreate(client, "nodejs=24", join(folder, "conda"));
      return join(folder, "conda", windows ? "node.exe" : "bin/node");
    },
  };
  return [fromConda, fromNpm];
}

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
