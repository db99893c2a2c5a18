// What add-ons can use. A `player` is a player's id, and an `enemy` an entity's uid.
//
// Components, which add-ons may write too:
//   health   on players and enemies
//   enemy    on enemies: metres a second, the damage of a bite, and the coins that each player gets for its death
//   fighter  on players: their coins, and the damage of their strike. A new game takes it back to its defaults
//
// The game drives every entity whose archetype extends "zombie", whoever spawns it. A wave lasts until all are dead.
// lib.ts has the places in the camp.
import type { ShopItem } from "./lib.ts";

declare module "modyard/sdk" {
  interface ModApis {
    "games:survival": {
      events: {
        /** An enemy bites a player. `amount` is changeable. */
        damage: { player: string; enemy: number; amount: number };
        /** A player strikes an enemy. `amount` is changeable. */
        hit: { player: string; enemy: number; amount: number };
        /** A player's health has run out. If this is denied, they keep 1 health. */
        death: { player: string };
        /** A wave begins; the first is 1. `zombies` is changeable. If this is denied, the day goes on. */
        wave: { wave: number; zombies: number };
        /** The shop is about to be shown, or to sell. `items` is changeable: add to it to sell something. */
        shop: { player: string; items: ShopItem[] };
        /** A player who can afford an item buys it. The game takes the coins; hand an added item over in `on_after`. */
        purchase: { player: string; item: string; price: number };
      };
      signals: {
        /** The game is won or lost. A new one begins after a day. */
        over: { won: boolean };
      };
    };
  }
}
