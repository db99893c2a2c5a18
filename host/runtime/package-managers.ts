import { accessSync, constants, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { succeeds } from "./attempt.ts";
import { runTool } from "./run-tool.ts";

/** Installs one package below `folder`, with its dependencies inside it and no install script run. Gives its folder. */
export async function npmInstall(name: string, version: string, folder: string): Promise<string> {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies: { [name]: version } }));
  const args = [
    ...["install", "--prefix", folder, "--ignore-scripts", "--install-strategy=nested", "--no-audit", "--no-fund"],
    // An npm that started us hands down its own flags through the environment.
    ...["--global=false", "--dry-run=false", "--package-lock-only=false", "--engine-strict=false", "--loglevel=error"],
  ];
  await runTool(...npmCommand(args));
  return join(folder, "node_modules", name);
}

export function findCondaClient(): string | undefined {
  const suffix = process.platform === "win32" ? ".exe" : "";
  return ["micromamba", "mamba", "conda"].map((name) => findOnPath(name + suffix)).find(Boolean);
}

export async function condaCreate(client: string, spec: string, prefix: string): Promise<void> {
  await runTool(client, ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "--override-channels", spec]);
}

/** The path of an executable in one of PATH's folders. */
export function findOnPath(file: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, file)).find((path) => succeeds(() => accessSync(path, constants.X_OK)));
}

/** How to start the user's npm. On Windows it is a batch file, which only a shell can run, so its script is run instead. */
export function npmCommand(args: readonly string[]): [program: string, args: string[]] {
  return process.platform === "win32" ? [process.execPath, [findNpmScript(), ...args]] : ["npm", [...args]];
}

/** The `bin/npm-cli.js` of the user's npm. It may not exist. */
export function findNpmScript(): string {
  const link = process.platform === "win32" ? undefined : findOnPath("npm");
  if (link) return realpathSync(link);
  return join(dirname(findOnPath("npm.cmd") ?? process.execPath), "node_modules", "npm", "bin", "npm-cli.js");
}
