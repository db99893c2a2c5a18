import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { distFile, packageRoot } from "../../host/runtime/package-paths.ts";
import { resolveRuntime } from "../../host/runtime/resolve-runtime.ts";

const { isolatedVm } = await resolveRuntime();

/** What a stand-in for npm or conda does in place of a download: it links to this machine's own copies. */
const PACKAGE_MANAGER = `
const fs = require("node:fs"), { basename, dirname, join } = require("node:path");
const tool = basename(process.argv[1]), args = process.argv.slice(2);
const folder = args[args.indexOf(tool === "npm" ? "--prefix" : "-p") + 1];
const link = (target, path) => (fs.mkdirSync(dirname(path), { recursive: true }), fs.symlinkSync(target, path));
const name = tool === "npm" ? Object.keys(require(join(folder, "package.json")).dependencies)[0] : args.at(-1);
fs.appendFileSync(process.env.CALLS, JSON.stringify({ tool, name, args }) + "\\n");
console.log("progress that must not reach the user's stdout");
if (process.env.FAILING?.includes(tool)) console.error(tool + " is offline"), process.exit(1);
if (name === "isolated-vm") link(${JSON.stringify(isolatedVm)}, join(folder, "node_modules", name));
else link(process.execPath, join(folder, tool === "npm" ? "node_modules/" + name : "", "bin/node"));
if (process.env.INTERRUPT) process.kill(process.ppid, "SIGKILL");
`;

interface Options {
  /** The body of dist/cli.js. */
  cli?: string;
  /** The isolated-vm that npm installed: the real one, none, or an empty one of the given version. */
  installed?: string;
  /** Whether the user's Node claims Node 20's ABI, and a path of its own. */
  oldNode?: boolean;
  tools?: string[];
}

/** The real launcher, installed in a scratch folder with a cache and a PATH of its own. */
export function fakeInstall({ cli = "console.log('ran')", installed = "real", oldNode, tools = [] }: Options) {
  const root = mkdtempSync(join(tmpdir(), "modyard launcher "));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: 0o755 });
  };
  write("package/package.json", '{ "type": "module" }');
  write("package/dist/cli.js", cli);
  cpSync(join(packageRoot, "bin"), join(root, "package/bin"), { recursive: true });
  for (const file of ["launcher.js", "relaunched.js"]) cpSync(distFile(file), join(root, "package/dist", file));
  for (const tool of tools) write(`path/${tool}`, `#!${process.execPath}\n${PACKAGE_MANAGER}`);
  write(
    "old-node.cjs",
    'Object.defineProperty(process.versions, "modules", { value: "115" }); process.execPath += "20"',
  );
  if (installed === "real") {
    write("node_modules/isolated-vm/package.json", readFileSync(join(isolatedVm, "package.json"), "utf8"));
    write("node_modules/isolated-vm/isolated-vm.js", `module.exports = require(${JSON.stringify(isolatedVm)})`);
    write(`node_modules/isolated-vm/prebuilds/${process.platform}-${process.arch}/a.abi137.node`, "");
    write(`node_modules/isolated-vm/prebuilds/${process.platform}-${process.arch}/a.abi147.node`, "");
  } else if (installed !== "none") {
    write("node_modules/isolated-vm/package.json", JSON.stringify({ version: installed }));
  }

  const log = join(root, "calls");
  const start = (args: string[] = [], env: Record<string, string> = {}) => {
    const flags = oldNode ? ["--require", join(root, "old-node.cjs")] : [];
    const child = spawn(process.execPath, [...flags, join(root, "package/bin/modyard.js"), ...args], {
      env: { PATH: join(root, "path"), MODYARD_CACHE: join(root, "cache"), CALLS: log, ...env },
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name].on("data", (text) => (output[name] += text));
    // "close" waits for every process that holds the streams, the launcher's child among them.
    return { child, ended: once(child, "close").then(([status, signal]) => ({ status, signal, ...output })) };
  };
  return {
    root,
    start,
    run: (args?: string[], env?: Record<string, string>) => start(args, env).ended,
    calls: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []).map((line) => JSON.parse(line)),
  };
}
