import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { distFile } from "../../../host/runtime/package-paths.ts";
import { writeFiles } from "../write-mods.ts";

/** This process's environment, without anything that could lead npm to a registry or a proxy. */
export function cleanEnvironment() {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !/npm|proxy/i.test(name)));
}

/** An environment in which npm has only these settings, and keeps its cache in `home`. */
export function npmEnvironment(home: string, registry: string, settings: string[] = []) {
  if (new URL(registry).hostname !== "127.0.0.1") throw new Error("Tests use only registries on loopback.");
  const lines = [`registry=${registry}`, `cache=${join(home, "npm/cache")}`, "update-notifier=false", ...settings];
  writeFiles(home, { "npm/user": lines.join("\n"), "npm/global": "" });
  // npm looks for a project's settings in the nearest folder that has this.
  mkdirSync(join(home, "node_modules"), { recursive: true });
  const files = { npm_config_userconfig: join(home, "npm/user"), npm_config_globalconfig: join(home, "npm/global") };
  return { ...cleanEnvironment(), ...files };
}

/** Someone in the folder `home`, with npm settings of their own. Commands do not block, so a mock here can answer them. */
export function npmUser(home: string, registry: string, settings: string[] = []) {
  const env = npmEnvironment(home, registry, settings);

  async function modyard(...args: string[]) {
    const child = spawn(process.execPath, [distFile("cli.js"), ...args], {
      cwd: home,
      env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const printed = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].setEncoding("utf8").on("data", (text) => (printed[name] += text));
    const [status] = await once(child, "close");
    return { status, ...printed };
  }

  async function json(...args: string[]) {
    const { status, stdout, stderr } = await modyard(...args, "--json");
    if (stdout === "") throw new Error(stderr);
    return { status, ...JSON.parse(stdout) };
  }
  return { home, env, workshop: join(home, "workshop"), modyard, json };
}
