import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { findOnPath } from "../../host/runtime/package-managers.ts";
import { distFile } from "../../host/runtime/package-paths.ts";
import type { Lobby } from "../../host/wire/lobby.ts";
import { describeWith } from "./browser.ts";
import { folderWith, writeFiles } from "./workshop.ts";

/** A script that tells each player who joins which visit to its world theirs is. */
export const COUNTER = `
import { state, type PlayerEvent } from "modyard/sdk";
export function on_join({ player }: PlayerEvent) {
  state.visits = (state.visits ?? 0) + 1;
  player.say("visit " + state.visits);
}`;

const redisServer = findOnPath("redis-server");

/** `describe` for tests that start Redis. With none they are skipped aloud, and under CI they fail. */
export function describeWithRedis(title: string, body: () => void): void {
  describeWith(redisServer, "No redis-server is on PATH. Install Debian's redis-server.", title, body);
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A Redis of the caller's own, on loopback, that keeps nothing. */
export async function startRedis(port: number, password: string) {
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--requirepass", password, "--save", ""];
  const child = spawn(redisServer as string, args, { stdio: ["ignore", "pipe", "inherit"] });
  const redis = handleOf(child);
  for await (const line of createInterface(child.stdout)) {
    if (!line.includes("Ready to accept")) continue;
    child.stdout.resume();
    return redis;
  }
  throw new Error(`redis-server did not start on port ${port}`);
}

export type Node = Awaited<ReturnType<typeof startFleetNode>>;

/** `modyard fleet`, once it has joined its fleet. The caller ends it. Rejects with its log if it ends before that. */
export async function startFleetNode(args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [distFile("cli.js"), "fleet", "--json-logs", "--port", "0", ...args], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const handle = handleOf(child);
  const logs: { level: string; message: string; room?: string }[] = [];
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stderr).on("line", (message) => logs.push({ level: "stderr", message }));
    createInterface(child.stdout).on("line", (line) => {
      logs.push(JSON.parse(line));
      const address = /"Open (\S+) for the lobby/.exec(line)?.[1];
      if (address) resolve(address);
    });
    void handle.status.then(() => reject(new Error(logs.map(({ message }) => message).join("\n"))));
  });
  async function ask(path: string, init: RequestInit = {}) {
    const response = await fetch(new URL(path, url), init);
    return { status: response.status, ...((await response.json()) as Record<string, string>) } as Answer;
  }
  return {
    ...{ ...handle, url, logs, ask },
    lobby: async () => (await ask("lobby.json")) as unknown as Lobby,
    post: (path: string, headers: Record<string, string> = {}) => ask(path, { method: "POST", headers }),
  };
}

/**
 * A Redis and two nodes that end with the test. To a browser the nodes are different sites, and each has a folder of kinds
 * of its own. `traffic()` is all that a reader of Redis has seen since before they started.
 */
export async function twoNodes(kinds: Record<string, string>, workshopFiles: Record<string, string> = {}) {
  const [workshop, folder, password] = [folderWith(workshopFiles), folderWith(), "of-redis"];
  const running: ReturnType<typeof handleOf>[] = [];
  const keep = <Handle extends (typeof running)[number]>(handle: Handle) => {
    running.unshift(handle);
    return handle;
  };
  onTestFinished(async () => {
    for (const each of running) await each.signal("SIGINT");
  });
  const [redisPort, ports] = [await freePort(), { a: await freePort(), b: await freePort() }];
  const restartRedis = async () => keep(await startRedis(redisPort, password));
  const redis = await restartRedis();

  const monitor = spawn("redis-cli", ["-p", String(redisPort), "--no-auth-warning", "-a", password, "monitor"]);
  keep(handleOf(monitor));
  let traffic = "";
  monitor.stdout.on("data", (text) => {
    traffic += text;
  });
  await once(monitor.stdout, "data");

  async function start(name: "a" | "b") {
    const url = `http://${name === "a" ? "127.0.0.1" : "localhost"}:${ports[name]}/`;
    const args = ["--workshop", workshop, "--kinds", join(folder, name), "--port", String(ports[name])];
    const env = { MODYARD_REDIS: `redis://:${password}@127.0.0.1:${redisPort}` };
    return keep(await startFleetNode([...args, "--public-url", url], env));
  }
  for (const name of ["a", "b"]) writeFiles(join(folder, name), kinds);
  const [a, b] = await Promise.all([start("a"), start("b")]);
  for (const node of [a, b]) {
    await expect.poll(() => node.ask("nodes.json"), { timeout: 30_000 }).toHaveProperty("nodes.length", 2);
  }
  return { a, b, folder, redis, start, restartRedis, traffic: () => traffic };
}

interface Answer {
  status: number | string;
  reason: string;
  room: string;
  url: string;
  ticket: string;
}

function handleOf(child: ChildProcess) {
  const status = once(child, "close").then(([code]) => code as number | null);
  return {
    pid: child.pid as number,
    status,
    signal(name: NodeJS.Signals) {
      child.kill(name);
      return status;
    },
  };
}
