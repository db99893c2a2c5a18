// What add-ons can use. A `player` is a player's id, and an `enemy` an entity's uid.
//
// Components, which add-ons may write too:
//   health   on players and enemies. Whoever is at 0 or less dies within a quarter of a second
//   enemy    on enemies: metres a second, the damage of a bite, and the coins that each player gets for its death
//   fighter  on players: their coins, the damage of their strike, and the number of the game that these are from
//
// The game drives every entity whose archetype extends "zombie", whoever spawns it. A wave lasts until all are dead.
// Add-ons may propose `damage`, `hit` and `wave`, which the game then carries out. It denies their other proposals.
// lib.ts has the places in the camp.
import type { Vec3 } from "modyard/sdk";
import type { ShopItem } from "./lib.ts";

declare module "modyard/sdk" {
  interface ModApis {
    "games:survival": {
      events: {
        /** A player is hurt. `amount` is changeable. An add-on may give null for `enemy`. */
        damage: { player: string; enemy: number | null; amount: number };
        /** An enemy is hurt. `amount` is changeable. An add-on may give null for `player`. */
        hit: { player: string | null; enemy: number; amount: number };
        /** An enemy's health has run out, by `player`'s hit if any. `bounty` is changeable. If denied, it keeps 1 health. */
        kill: { player: string | null; enemy: number; archetype: string; position: Vec3; bounty: number };
        /** A player's health has run out. If this is denied, they keep 1 health. */
        death: { player: string };
        /** A wave begins, and its zombies rise four a second. `zombies` is changeable. If denied, the day goes on. */
        wave: { wave: number; zombies: number };
        /** The shop is about to be shown, or to sell. `items` is changeable: add to it to sell something. */
        shop: { player: string; items: ShopItem[] };
        /** A player who can afford an item buys it. The game takes the coins; hand an added item over in `on_after`. */
        purchase: { player: string; item: string; price: number };
      };
      signals: {
        /** The stage has changed, as `published` now shows. */
        stage: { stage: "day" | "night" | "won" | "lost" };
      };
      /** `game` rises with each new game. `wave` is the current or next one, counted from 1. */
      published: { game: number; stage: "day" | "night" | "won" | "lost"; wave: number; lives: number };
    };
  }
}
