import { once } from "node:events";
import type { MatchMakerDriver } from "@colyseus/core";
import { plainText } from "../formats/plain-text.ts";
import { importOptional } from "../runtime/optional-packages.ts";
import type { Backend } from "./backend.ts";
import type { NodeLog } from "./hosted-room.ts";
import type { RedisAddress } from "./redis-address.ts";

export const REDIS_PACKAGES = ["@colyseus/redis-presence", "@colyseus/redis-driver"] as const;

/** While Redis is down a command fails at once. None is queued for later, when it would be stale. */
const CLIENT = {
  enableOfflineQueue: false,
  autoResendUnfulfilledCommands: false,
  maxRetriesPerRequest: 0,
  // The presence subscribes again by itself.
  autoResubscribe: false,
  connectTimeout: 5000,
  commandTimeout: 3000,
  socketTimeout: 3000,
  disconnectTimeout: 200,
  retryStrategy: (tries: number) => Math.min(1000, 100 * tries),
};

/** Rejects when Redis cannot be used now. After that, it keeps reconnecting. */
export async function openRedisBackend(address: RedisAddress, log: (entry: NodeLog) => void): Promise<Backend> {
  const [{ RedisPresence }, { RedisDriver }] = await Promise.all([
    importOptional<typeof import("@colyseus/redis-presence")>(REDIS_PACKAGES[0]),
    importOptional<typeof import("@colyseus/redis-driver")>(REDIS_PACKAGES[1]),
  ]);
  class OpenPresence extends RedisPresence {
    readonly commands = this.pub;
    readonly clients = [this.pub, this.sub];
  }
  const presence = new OpenPresence({ ...address.options, ...CLIENT });
  const { commands, clients } = presence;
  const isUp = (): boolean => clients.every(({ status }) => status === "ready");
  const close = (): void => {
    for (const client of clients) client.removeAllListeners("close").disconnect();
  };
  try {
    await Promise.all(clients.map((client) => once(client, "ready")));
    await commands.hlen("roomcaches");
  } catch (error) {
    close();
    const why = plainText(address.redact((error as Error).message)).replace(/\.$/, "");
    throw new Error(`Cannot use Redis at ${address.shown}: ${why}. Start it, or check --redis or MODYARD_REDIS.`);
  }

  let wasUp = true;
  const report = (): void => {
    if (wasUp === isUp()) return;
    wasUp = !wasUp;
    if (wasUp) log({ level: "info", message: `Redis at ${address.shown} is back, and so is matchmaking.` });
    else
      log({ level: "warn", message: `Redis at ${address.shown} is away. Sessions go on; matchmaking waits for it.` });
  };
  for (const client of clients) client.on("ready", report).on("close", report);

  const driver: MatchMakerDriver = new RedisDriver(commands);
  // A driver keeps a query that failed, and answers every later one with it.
  driver.query = (conditions, order) => new RedisDriver(commands).query(conditions, order);
  ignoreFailures(presence, ["publish", "subscribe", "unsubscribe", "hset", "hdel"]);
  ignoreFailures(driver, ["persist", "update", "remove"]);
  return {
    ...{ presence, driver, isUp, close },
    async claim(key, field, value) {
      await commands.hsetnx(key, field, value);
      return commands.hget(key, field);
    },
  };
}

/** Colyseus does not await these methods, so a failure would end the process. The next heartbeat repairs a loss. */
function ignoreFailures<Name extends string>(
  target: Record<Name, (...args: never[]) => unknown>,
  names: readonly Name[],
): void {
  for (const name of names) {
    const method = target[name].bind(target);
    target[name] = (...args) => Promise.resolve(method(...args)).catch(() => false);
  }
}
