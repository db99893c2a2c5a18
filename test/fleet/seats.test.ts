import { expect, test } from "vitest";
import { Seats } from "../../host/fleet/seats.ts";

function seatsFor(seats: number, perAddress = Infinity) {
  const clock = { now: 0 };
  return { clock, seats: new Seats({ seats, keepMs: 1000, seatsAt: () => perAddress }, () => clock.now) };
}

test("a ticket that is not shown in time is worthless, and its place is free again", () => {
  const { clock, seats } = seatsFor(1);
  const ticket = seats.issue("192.0.2.1");
  clock.now = 999;
  expect(() => seats.issue("192.0.2.2")).toThrow("full");
  clock.now = 1000;
  expect(seats.admit("ada", "192.0.2.1", ticket)).toBe(false);
  expect(seats.admit("bob", "192.0.2.2", seats.issue("192.0.2.2"))).toBe(true);
});

test("a seat lasts while the player is connected, and for a while after they drop", () => {
  const { clock, seats } = seatsFor(1);
  seats.admit("ada", "192.0.2.1", seats.issue("192.0.2.1"));
  clock.now = 1e9;
  seats.hold("ada");
  clock.now += 999;
  expect([seats.admit("bob", "192.0.2.1", undefined), seats.admit("ada", "192.0.2.9", undefined)]).toEqual([
    false,
    true,
  ]);
  seats.hold("ada");
  clock.now += 1000;
  expect([seats.admit("ada", "192.0.2.1", undefined), seats.taken]).toEqual([false, 0]);
});

test("one who has a seat and shows a ticket too takes one place", () => {
  const { seats } = seatsFor(2);
  for (let round = 0; round < 3; round++) seats.admit("ada", "192.0.2.1", seats.issue("192.0.2.1"));
  expect(seats.taken).toBe(1);
});

test("a token's claim is another in each session, so the list does not show who comes back", () => {
  const claims = [seatsFor(1), seatsFor(1)].flatMap(({ seats }) => {
    seats.admit("ada", "192.0.2.1", seats.issue("192.0.2.1"), "a-token");
    return seats.claims;
  });
  expect(new Set(claims).size).toBe(4);
});

test("tickets and held seats count against an address, which is a whole IPv6 /64", () => {
  const { seats } = seatsFor(10, 2);
  seats.admit("ada", "2001:db8::1", seats.issue("2001:db8::1"));
  seats.hold("ada");
  seats.issue("2001:db8::2");
  expect(() => seats.issue("2001:db8::3")).toThrow("max_players_per_address is 2");
  expect(seats.issue("2001:db8:1::1")).toMatch(/^[\w-]{24}$/);
});
