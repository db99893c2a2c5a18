import { expect, test, vi } from "vitest";
import { simulationsOf } from "../../sandbox/support.ts";
import { linksOf } from "../../support/links.ts";
import { box, script } from "../../support/session.ts";
import { mod } from "../../support/workshop.ts";

const carts = (hooks = "") =>
  mod(
    "a:carts",
    `[declares]\nroles = ["gamemode"]\n${box("cart", [1.5, 1, 2.5])}`,
    script(`export function init() { Entity.spawn("cart", { position: [10, 0.5, 0] }).setId("cart"); }
      export function on_join({ player }) { if (!state.seated) player.sit(Entity.byId("cart")); state.seated = true; }
      ${hooks}`),
  );
const JOIN = { kind: "join", peer: 0, id: "ada", name: "ada" };

test("resetting the seat's mod ends the ride", async () => {
  const begin = await simulationsOf([carts()]);
  const first = begin();
  first.step(3, JOIN);
  const seatIn = ({ host }) => host.world.players.byId("ada").seat;
  first.simulation.checkpoint();
  const again = { records: first.records(), peers: [JOIN] };
  expect(seatIn(begin(again))).not.toBeNull();
  expect(seatIn(begin({ ...again, reset: ["a:carts"] }))).toBeNull();
});

test("sitting and standing in a loop costs one search", async () => {
  const loop = `export function on_tick({ tick }) {
    for (const player of tick === 5 ? Player.all() : [])
      for (let turn = 0; turn < 200; turn++) { player.sit(Entity.byId("cart")); player.stand(); }
  }`;
  const { host, step, logs } = (await simulationsOf([carts(loop)]))({ clock: () => 0 });
  step(2, JOIN);
  const { character } = host.world.players.byId("ada");
  const searches = vi.spyOn(character, "stepAside");
  step(30);
  expect([searches.mock.calls.length, logs]).toEqual([1, []]);
  const [x, y, z] = character.position;
  expect(Math.abs(x - 10) > 1 || y > 0.95 || Math.abs(z) > 1.5, "they are out of the cart").toBe(true);
});

test("a mod that recolours a rider pays for it, and the seat's mod does not", async () => {
  const code =
    'export function on_tick({ tick }) { for (const each of Player.all()) each.color = "#" + (100 + tick); }';
  const { send, join, bytesOf } = await linksOf([carts(), mod("b:paint", "", script(code))]);
  join("ada");
  send(22);
  const [seat, paint] = [bytesOf("a:carts"), bytesOf("b:paint")];
  send(10);
  expect(bytesOf("a:carts")).toBe(seat);
  expect(bytesOf("b:paint")).toBeGreaterThan(paint);
});
