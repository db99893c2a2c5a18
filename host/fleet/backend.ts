import type { MatchMakerDriver, Presence } from "@colyseus/core";

export type Colyseus = typeof import("@colyseus/core");

/** Where the matchmaker keeps what nodes share: in Redis, or in this process. */
export interface Backend {
  readonly presence: Presence;
  readonly driver: MatchMakerDriver;
  /** False while Redis is unreachable. */
  isUp(): boolean;
  /** Sets a hash field unless it has a value, and returns the value that it then has. */
  claim(key: string, field: string, value: string): Promise<string | null>;
  close(): void;
}

export function openLocalBackend({ LocalPresence, LocalDriver }: Colyseus): Backend {
  const presence = new LocalPresence();
  return {
    presence,
    driver: new LocalDriver(),
    isUp: () => true,
    async claim(key, field, value) {
      await presence.hset(key, field, value);
      return value;
    },
    close: () => presence.shutdown(),
  };
}
