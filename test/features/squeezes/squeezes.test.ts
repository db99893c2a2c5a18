import { expect, test } from "vitest";
import { box, script, sessionOf, takeLogs } from "../../support/session.ts";
import { mod } from "../../support/workshop.ts";

const HOOK =
  "export function on_squeeze({ player, entity, target }) { console.log(player.name, entity.alive, target); }";
const DOORS = mod(
  "a:doors",
  box("block", [1, 1, 1]),
  script(`${HOOK}
  export function init() { Entity.spawn("block", { position: [12, 2, 0], scale: [0.2, 4, 10] }); }
  export function on_chat({ text }) {
    const door = Entity.ensure("door", "block", { position: [9, 1, 0], scale: 2 });
    if (text === "close") door.moveTo([10.9, 1, 0], { speed: 2 });
    else door.walkTo([9, 1, 2], { speed: 6 });
  }`),
);
const GAME = mod("a:game", '[declares]\nroles = ["gamemode"]', HOOK);

test("the mover's mod and the gamemode hear of a squeeze once, also across a reload, and a walker causes none", async () => {
  const session = await sessionOf([DOORS, GAME, mod("a:other", "", HOOK)]);
  const ada = await session.join("ada");
  await ada.teleport([11, 0, 0]);
  await ada.chat("close");
  await session.step(50);
  await session.reload();
  await session.step(30);
  expect(session.logs.map((log) => log.mod).sort()).toEqual(["a:doors", "a:game"]);
  expect(takeLogs(session).sort()).toEqual(["ada true ", "ada true door"]);
  expect(ada.position[0]).toBeCloseTo(11.57, 1);
  await ada.walkTo([9, 0, 3.25]);
  const { position } = ada;
  expect(position[0]).toBeCloseTo(9);

  // Only the walk's last step reaches the player.
  await ada.chat("walk");
  await session.step(40);
  expect([ada.position, takeLogs(session)]).toEqual([position, []]);
});
