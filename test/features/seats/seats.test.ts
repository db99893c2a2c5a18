import { join } from "node:path";
import { expect, test } from "vitest";
import { replaySession, startSession } from "../../../host/testing/index.ts";
import { box, script, sessionOf, takeLogs } from "../../support/session.ts";
import { folderWith, mod, workshopWith } from "../../support/workshop.ts";

const near = (point) => point.map((part) => expect.closeTo(part, 1));

/** `/<name> code` runs the code on the player's command, and `/<name> later code` in a timer, with no authority. */
const scripted = (name, manifest, body = "") =>
  mod(
    `a:${name}`,
    `${manifest}\n[[declares.command]]\nid = "${name}"`,
    script(`${body}
    function run(code, player) {
      try {
        const result = new Function("player", "cart", "Entity", "state", "return " + code)(player, Entity.find("a:carts/archetype/cart")[0], Entity, state);
        if (result !== undefined) console.log(JSON.stringify(result));
      } catch (error) { console.log(error.message); }
    }
    export function on_chat({ player, command, text }) {
      if (command && text.startsWith("later ")) timers.after("later", 0, [text.slice(6), player.id]);
      else if (command) run(text, player);
    }
    export function on_timer({ data }) { run(data[0], Player.byId(data[1])); }`),
  );
const CARTS = scripted(
  "carts",
  `${box("cart", [1.5, 1, 2.5], "interact = true")}${box("ball", [1, 1, 1], 'body = "dynamic"')}${box("wall", [1, 1, 1])}
   ${box("zone", [1, 4, 1], "solid = false", "contact = true")}`,
  `export function init() { Entity.spawn("cart", { position: [10, 0.5, 0], yaw: 1 }).setId("cart"); }
   export function on_interact({ player, entity }) { player.sit(entity, [0, 0.2, 0]); }
   export function on_contact({ other, edge }) { if (other.kind === "player") console.log(edge); }
   export function on_tick() {
     for (const player of Player.all()) {
       const { seat, input } = player;
       if (state.logsInput && (input.forward || input.right || input.jump)) console.log(Object.values(input).join());
       if (state.grabs) player.sit(Entity.byId("cart"));
       if (state.hangs) for (;;);
       if (state.aims && seat) seat.yaw = player.yaw;
       else if (seat?.is("cart")) {
         seat.yaw -= input.right / 60;
         seat.position = vec.add(seat.position, vec.rotate([0, 0, input.forward / 6], seat.rotation));
       }
     }
   }`,
);
const OTHER = scripted("other", `[needs]\n"a:carts" = "*"`);
const GAME = scripted("game", `[needs]\n"a:carts" = "*"\n[declares]\nroles = ["gamemode"]`);

async function board(session, player) {
  const { position } = player.entity("cart");
  await player.teleport([position[0] - 2.2, 0, position[2]]);
  await player.use(position);
  expect(player.seat).toBe("cart");
  takeLogs(session);
}

async function seated(options = {}) {
  const session = await sessionOf([CARTS, OTHER, GAME], options);
  const ada = await session.join("ada");
  await board(session, ada);
  const run = async (line) => {
    await ada.chat(line);
    await session.step(2);
    return takeLogs(session);
  };
  return { session, ada, run };
}

test("a rider faces the seat's front, drives it, turns with it, touches zones", async () => {
  const { session, ada, run } = await seated();
  expect([ada.position, ada.yaw]).toEqual([near([10, 0.7, 0]), expect.closeTo(1)]);
  await ada.hold({ right: 1 }, 60);
  expect([ada.position, ada.yaw]).toEqual([near([10, 0.7, 0]), expect.closeTo(0)]);
  await run(`/carts void Entity.spawn("zone", { position: [10, 2, 5] })`);
  await ada.hold({ forward: 1, jump: true }, 60);
  await session.step(10);
  expect(ada.position).toEqual(near([10, 0.7, 10]));
  expect(takeLogs(session)).toEqual(["started", "ended"]);
  expect(await run("/other [player.seat === cart, player.grounded]")).toEqual(["[true,true]"]);
  const bob = await session.join("bob");
  expect([ada, bob].map((player) => player.seat)).toEqual(["cart", null]);
});

test("input is relative to the view, lasts as long as it is held, and is right on foot, frozen and seated", async () => {
  const { session, ada, run } = await seated();
  await run("/carts void (state.logsInput = true)");
  for (const before of ["", "player.stand()", "void (player.speed = 0)", "player.teleport([0, 0, 9], { yaw: -2.5 })"]) {
    await run(`/carts ${before}`);
    await ada.hold({ forward: 1 }, 2);
    await ada.hold({ forward: -1, right: 1, jump: true }, 2);
    await ada.hold({ forward: 0.25, right: -0.5 }, 1);
    await session.step(3);
    expect(takeLogs(session)).toEqual(["1,0,false", "1,0,false", "-1,1,true", "-1,1,true", "0.25,-0.5,false"]);
  }
  await expect(ada.hold({ forward: 2 }, 1)).rejects.toThrow("forward");
});

test("a dynamic seat does not collide with its rider, and a seat that aims where they look does not spin", async () => {
  const { session, ada, run } = await seated();
  await run("/carts void (state.aims = true)");
  await ada.walkTo([20, 0, 0]);
  await session.step(20);
  expect(await run("/carts [player.yaw, cart.yaw].map((yaw) => yaw.toFixed(2))")).toEqual(['["1.57","1.57"]']);
  await run("/carts void (state.aims = false)");
  await run(`/carts player.sit(Entity.spawn("ball", { position: [30, 3, 0] }), [0, -0.4, 0])`);
  await session.step(90);
  expect(ada.position).toEqual(near([30, 0.1, 0]));
});

test("sitting takes authority over both, and only the seating mod and the gamemode may stand a player at any time", async () => {
  const { session, ada, run } = await seated();
  expect(await run("/other player.sit(cart)")).toEqual([expect.stringContaining("belongs to another mod")]);
  expect(await run("/other later player.stand()")).toEqual([expect.stringContaining("only on their own press")]);
  expect(await run("/carts player.sit(null)")).toEqual([expect.stringContaining("call stand()")]);
  expect(await run("/carts player.sit(cart, [0, 99, 0])")).toEqual([expect.stringContaining("offset")]);
  const carried = `((hat) => (hat.attach(player), player.sit(hat)))(Entity.spawn("wall"))`;
  expect(await run(`/carts ${carried}`)).toEqual([expect.stringContaining("detach() it first")]);
  expect(ada.seat).toBe("cart");
  for (const name of ["carts", "game"]) {
    expect(await run(`/${name} later (player.stand(), player.seat)`)).toEqual(["null"]);
    expect(ada.seat).toBeNull();
    await board(session, ada);
  }
  await run("/carts player.stand()");
  expect(await run("/carts later player.sit(cart)")).toEqual([expect.stringContaining("only on their own press")]);
});

test("use always gets a player off, and a mod that seats them in every tick must then wait", async () => {
  const { session, ada, run } = await seated({ config: { grants: [{ mod: "a:carts", move_players: true }] } });
  await run("/carts void (state.grabs = true)");
  await ada.use([10, 0.5, 0]);
  await session.step(10);
  await session.reload();
  await session.step(280);
  expect(ada.seat).toBeNull();
  await session.step(20);
  expect(ada.seat).toBe("cart");
  await ada.use([10, 0.5, 0]);
  await ada.use([10, 0.5, 0]);
  expect(ada.seat, "their own press seats them at once").toBe("cart");
  expect(takeLogs(session)).toEqual([]);
});

test("a player stands up at a free place on their side of a wall, and whenever the ride ends", async () => {
  const { session, ada, run } = await seated();
  await run("/carts void (cart.yaw = 0)");
  await run(
    `/carts void [-1, 1].map((x) => Entity.spawn("wall", { position: [10 + x * 0.85, 3, 0], scale: [0.1, 6, 12] }))`,
  );
  await run("/carts player.stand()");
  await session.step(30);
  expect(Math.abs(ada.position[0] - 10)).toBeLessThan(0.6);
  expect(ada.position[1] > 0.99 || Math.abs(ada.position[2]) > 1.5).toBe(true);

  for (const ending of ["player.teleport([0, 0, 20])", "player.respawn()", "cart.attach(player)", "cart.despawn()"]) {
    await run("/carts (cart.detach(), player.sit(cart, [0, 0.2, 0]))");
    expect(ada.seat).toBe("cart");
    await run(`/carts void ${ending}`);
    expect(ada.seat, ending).toBeNull();
  }
  await run(`/carts player.sit(Entity.spawn("cart", { position: [40, 0.5, 0] }), [0, -0.3, 0])`);
  await ada.leave();
  const back = await session.join("ada");
  expect(back.seat).toBeNull();
  expect(back.position).toEqual(near([40, 1, 0]));
});

test("a ride lasts through a reload and a crash, replays exactly, and ends when its mod stops", async () => {
  const [workshop, record] = [workshopWith(CARTS, OTHER, GAME), join(folderWith(), "play.rec")];
  const session = await startSession({ workshop, record });
  try {
    const ada = await session.join("ada");
    await board(session, ada);
    await ada.hold({ forward: 1, right: 0.5 }, 30);
    await session.reload();
    await ada.hold({ forward: 1, right: 0.5 }, 30);
    expect([ada.seat, ada.yaw]).toEqual(["cart", expect.closeTo(0.5)]);
    await session.step(60);
    await ada.chat("/other new Array(2 ** 32 - 1).indexOf(1)");
    await session.step(2);
    await ada.hold({ forward: 1 }, 10);
    expect(ada.position).toEqual(near(ada.entity("cart").position.with(1, 0.7)));
    // This seat outlasts the mod that seats the player on it.
    await ada.chat(
      `/game void Entity.spawn("a:carts/archetype/cart", { position: [50, 0.5, 0], yaw: 1 }).setId("theirs")`,
    );
    await ada.chat(`/carts player.sit(Entity.find("cart").at(-1))`);
    expect(ada.seat, takeLogs(session).join()).toBe("theirs");
    await ada.chat("/carts void (state.hangs = true)");
    await session.stepUntil(() => ada.seat === null);
  } finally {
    await session.close();
  }
  expect((await replaySession(record, { workshop })).differences).toEqual([]);
});
