import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startSession } from "modyard/testing";
import { expect, onTestFinished, test, vi } from "vitest";

async function start(options = {}) {
  const session = await startSession({ mods: ["games:race"], ...options });
  onTestFinished(() => session.close());
  return session;
}

function newSave() {
  const folder = mkdtempSync(join(tmpdir(), "race-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, "world.db");
}

/** The course as a player runs it, in two halves. */
function racer(session, player) {
  const leap = async (to) => {
    await player.jump();
    await player.walkTo(to);
    await session.stepUntil(() => player.grounded);
  };
  /** Until a platform comes to this end of its route: one that is there already may be about to leave. */
  const meet = async (id, axis, end) => {
    const isThere = () => Math.abs(player.entity(id).position[axis] - end) < 0.05;
    await session.stepUntil(() => !isThere(), { every: 10 });
    await session.stepUntil(isThere, { every: 10 });
  };
  return {
    async toTheFerry() {
      await player.walkTo([0, 2, 5.5]);
      await leap([0, 2.2, 8.5]);
      await leap([1.8, 2.6, 11.2]);
      await leap([0.6, 3, 14.2]);
      await player.walkTo([0.5, 3, 15]);
      await leap([0.3, 3, 18]);
      await player.walkTo([0, 3, 20]);
    },
    async home() {
      await player.walkTo([2.5, 3, 20]);
      await meet("ferry", 0, 4.6);
      await player.walkTo([4.6, 3, 20]);
      await session.step(90);
      await session.reload();
      await meet("ferry", 0, 15.4);
      expect(player.position[0]).toBeCloseTo(player.entity("ferry").position[0], 2);
      await player.walkTo([20, 3, 20]);
      await player.walkTo([20, 3, 17.5]);
      await meet("lift", 1, 3);
      await player.walkTo([20, 3, 15]);
      await meet("lift", 1, 8);
      await player.walkTo([20, 8, 12.5]);
      await player.walkTo([20, 8, 7.3]);
      await session.stepUntil(() => Math.abs(player.entity("slider").position[0] - 20) > 3, { every: 5 });
      await session.stepUntil(() => Math.abs(player.entity("slider").position[0] - 20) < 1.6, { every: 3 });
      await leap([20, 8, 4]);
      await leap([20, 8, 1]);
      await player.walkTo([20, 8, -2]);
      await player.walkTo([17.8, 8, -3]);
      await session.stepUntil(() => player.grounded, { every: 5 });
      await player.walkTo([0, 2, -2]);
      await player.walkTo([-4.5, 2, -2]);
    },
  };
}

test("a run goes on after a restart and a reload, sets the record, and the record survives another", async () => {
  const save = newSave();
  let session = await start({ save });
  let ada = await session.join("ada");
  await racer(session, ada).toTheFerry();
  await session.step(6);
  expect(ada.viewText("clock")).toContain("1 of 5 gates");
  await session.close();

  session = await start({ save });
  ada = await session.join("ada");
  expect(ada.position).toEqual([0, expect.closeTo(3), 20]);
  await racer(session, ada).home();
  const [, time] = /^ada finished in (\d\d\.\d\d s), a new record!$/.exec(ada.messages.at(-1)) ?? [];
  expect(ada.viewText("results")).toBe(`Your time: ${time}\n1. ada ${time}\nRace again`);
  expect(ada.sounds).not.toContain("sounds/splash.wav");
  await ada.click("results", "again");
  expect(ada.position).toEqual([0, expect.closeTo(2), -3]);
  await session.close();

  session = await start({ save, config: { session: { admins: [ada.id] } } });
  const bob = await session.join("bob");
  await bob.chat("/wipe");
  await bob.chat("/top");
  expect(bob.viewText("results")).toContain(`1. ada ${time}`);
  expect(bob.entity("crown")).toBeUndefined();
  ada = await session.join("ada");
  await ada.walkTo([2, 2, -3]);
  expect(bob.entity("crown").position).toEqual([expect.closeTo(2), expect.closeTo(3.8), expect.closeTo(-3)]);
  await ada.chat("/wipe");
  expect(bob.viewText("leaders")).toContain("Nobody has finished yet");
  expect(session.logs).toEqual([]);
}, 180_000);

test("gates count only in order, a fall goes back to the last one, and each racer sees their own arrow", async () => {
  const session = await start();
  const [ada, bob] = [await session.join("ada"), await session.join("bob")];
  await ada.walkTo([0, 2, 4]);
  expect(ada.entity(`beacon/${ada.id}`)).toMatchObject({ position: [0, expect.closeTo(4.3), 20], animation: "bob" });
  expect(bob.entity(`beacon/${ada.id}`)).toBeUndefined();

  await ada.walkTo([0, 2, -2]);
  await ada.walkTo([-4.5, 2, -2]);
  expect(ada.messages).toEqual([]);
  await ada.walkTo([-8, 2, -2]);
  await session.stepUntil(() => ada.sounds.includes("sounds/splash.wav"));
  expect(ada.position[1]).toBeCloseTo(2);
  await session.step(6);
  expect(ada.viewText("clock")).toContain("0 of 5 gates");

  await ada.act("restart");
  await session.step(6);
  expect(ada.viewText("clock")).toBe("Run through the hoop to start");
  expect(session.logs).toEqual([]);
});

test("a host that has the ranking service is sent each finish, and the racer is told their place", async () => {
  const ranking = vi.fn(() => 12);
  const grants = [{ mod: "games:race", services: ["ranking"] }];
  const session = await start({ config: { grants }, services: { ranking } });
  const ada = await session.join("ada");
  for (let gate = 0; gate < 6; gate++) {
    const [x, y, z] = ada.entity(`beacon/${ada.id}`).position;
    await ada.teleport([x, y - 1.3, z]);
    await session.step(6);
  }
  const finish = { player: ada.id, name: "ada", ms: expect.any(Number) };
  expect(ranking.mock.calls).toEqual([[finish, { mod: "games:race" }]]);
  expect(ada.messages.at(-1)).toBe("That is number 12 in the overall ranking.");
  expect(session.logs).toEqual([]);
});

test("a kart drives a timed lap, a drift earns a boost, and an abandoned kart goes back to the grid", async () => {
  const session = await start();
  const [ada, bob] = [await session.join("ada"), await session.join("bob")];
  const grid = ada.entity("kart/0").position;
  await ada.walkTo([0, 2, -14]);
  await ada.walkTo([grid[0] + 2.2, 2, grid[2]]);
  await ada.use([grid[0], 2.3, grid[2]]);
  expect(ada.seat).toBe("kart/0");
  expect(ada.camera).toMatchObject({ mode: "follow", target: ada.id });
  await bob.teleport([grid[0] + 2.2, 2, grid[2]]);
  await bob.use([grid[0], 2.3, grid[2]]);
  expect(bob.seat).toBeNull();
  await bob.act("restart");

  /** Steers for the middle of the track, a little ahead. */
  const steer = () => {
    const [x, , z] = ada.position;
    const angle = Math.atan2(x, z + 36) + 0.4;
    const radius = 21 - 6 * Math.cos(2 * angle);
    const bearing = Math.atan2(radius * Math.sin(angle) - x, radius * Math.cos(angle) - 36 - z);
    return Math.max(-1, Math.min(1, 3 * Math.sin(ada.yaw - bearing)));
  };
  for (let turns = 0; turns < 300 && ada.messages.length === 0; turns++)
    await ada.hold({ forward: 1, right: steer() }, 4);
  expect(ada.messages).toEqual([expect.stringMatching(/^ada drove a lap in 1\d\.\d\d s, a new record!$/)]);

  for (let turns = 0; turns < 150 && !ada.viewText("clock").includes("Let go"); turns++)
    await ada.hold({ forward: 1, right: steer(), jump: true }, 4);
  await ada.hold({ forward: 1, right: steer() }, 12);
  expect(ada.viewText("clock")).toContain("Boost!");

  await ada.use([0, 0, 0]);
  expect([ada.seat, ada.camera]).toEqual([null, { mode: "first" }]);
  await session.step(11 * 60);
  expect(ada.entity("kart/0").position).toEqual(grid.map((part) => expect.closeTo(part, 1)));
  expect(session.logs).toEqual([]);
}, 180_000);
