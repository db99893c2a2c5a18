import "modyard/sdk";

export type Transfer = {
  /** A player's id. */
  player: string;
  /** A whole number from 1 to 1,000,000. */
  amount: number;
};

/** After anything but "done", no coins have moved. "forbidden": the sender is neither the gamemode nor a merchant. */
export type Verdict = "done" | "too-poor" | "absent-player" | "forbidden" | "malformed";

declare module "modyard/sdk" {
  interface ModApis {
    "games:coins": {
      requests: {
        /** Takes coins from a player who is connected. */
        charge: { data: Transfer; value: Verdict };
        /** Gives coins to any player, so that a refund reaches one who has left. */
        pay: { data: Transfer; value: Verdict };
      };
      /** The balances of those who are connected, by player id. For show: only `charge` decides a sale. */
      published: Record<string, number>;
    };
  }
}
