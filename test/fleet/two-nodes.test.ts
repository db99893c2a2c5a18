import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { tokenForHost } from "../../host/node-peer/host-address.ts";
import { joinSession } from "../../host/node-peer/index.ts";
import { connect, type PeerSocket, socketAddress } from "../../host/peer/connection.ts";
import { fetchOffer } from "../../host/peer/download.ts";
import { describeWithRedis, twoNodes } from "../support/fleet.ts";
import { PATIENCE } from "../support/page.ts";

const HOME = '[fleet]\nsave = "home.db"';

describeWithRedis("two nodes", () => {
  test("a reader of Redis sees no password, right or wrong, and no ticket or token", async () => {
    const { a, b, traffic } = await twoNodes({ "shut.toml": '[network]\npassword = "open-sesame"' });
    const bearer = (password: string) => ({ authorization: `Bearer ${password}` });
    // One goes to each node, so one of them is ordered through Redis.
    const passes = [
      await a.post("kinds/shut", bearer("open-sesame")),
      await a.post("kinds/shut", bearer("open-sesame")),
    ];
    const { room, url } = passes.find((pass) => pass.url.startsWith(b.url)) as (typeof passes)[number];
    expect((await a.post(`rooms/${room}/ticket`, bearer("open-barley"))).status).toBe(401);
    const token = "a-token-of-some-length";
    await (await joinSession(a.url, { room, token, password: "open-sesame", name: "last" })).leave();
    await b.post("kinds/shut", bearer("open-sesame"));
    await expect.poll(() => traffic().split("ticketFor").length, PATIENCE).toBeGreaterThan(3);
    const secrets = [
      "open-sesame",
      "open-barley",
      tokenForHost(token, new URL(url)),
      ...passes.map(({ ticket }) => ticket),
    ];
    expect(secrets.filter((secret) => traffic().includes(secret))).toEqual([]);
  }, 120_000);

  test("a new world that is asked of both at once is made once, and not again while Redis is empty and its node down", async () => {
    const { a, b, folder, redis, restartRedis, start } = await twoNodes({ "home.toml": HOME });
    const [first, second] = await Promise.all([a.post("kinds/home"), b.post("kinds/home")]);
    expect([first.status, second.status, first.url]).toEqual([200, 200, second.url]);
    const [holder, other] = first.url.startsWith(a.url) ? (["a", "b"] as const) : (["b", "a"] as const);
    await expect.poll(() => existsSync(join(folder, other, "home.db.made")), PATIENCE).toBe(true);

    await Promise.all([a.signal("SIGINT"), b.signal("SIGINT")]);
    await redis.signal("SIGKILL");
    await restartRedis();
    const node = await start(other);
    expect(await node.post("kinds/home")).toMatchObject({
      status: 503,
      reason: expect.stringContaining("No node that is up"),
    });
    expect([holder, other].map((name) => existsSync(join(folder, name, "home.db")))).toEqual([true, false]);

    await start(holder);
    await (await joinSession(first.url)).leave();
    await expect(joinSession(`${node.url}rooms/home/`)).rejects.toThrow(`Join it at ${first.url}`);
  }, 120_000);

  test("a node that comes back without its world's folder does not make the world again", async () => {
    const { a, b, folder, start } = await twoNodes({ "home.toml": HOME });
    await (await joinSession(`${a.url}rooms/home/`)).leave();
    await Promise.all([a.signal("SIGINT"), b.signal("SIGINT")]);
    for (const file of ["home.db", "home.db.made"]) rmSync(join(folder, "a", file));
    expect((await (await start("a")).post("kinds/home")).reason).toContain("No node that is up");
    expect(existsSync(join(folder, "a", "home.db"))).toBe(false);
  }, 120_000);

  test("a crawler opens no world, and one whose first session fails is not tried again at once, but made elsewhere", async () => {
    const { a, b, folder } = await twoNodes({ "home.toml": HOME });
    await a.ask("rooms/home/robots.txt");
    expect((await a.lobby()).rooms).toEqual([]);

    mkdirSync(join(folder, "a", "home.db"));
    expect((await a.post("kinds/home")).status).not.toBe(200);
    rmSync(join(folder, "a", "home.db"), { recursive: true });
    await expect.poll(async () => (await a.post("kinds/home")).url, PATIENCE).toBe(`${b.url}rooms/home/`);
    expect(["a", "b"].map((name) => existsSync(join(folder, name, "home.db")))).toEqual([false, true]);
  }, 120_000);

  test("a peer whose seat is kept gets it back through the lobby, though the session is full for others", async () => {
    const { a, b } = await twoNodes({ "solo.toml": "[network]\nmax_players = 1\n[fleet]\nseat_seconds = 600" });
    const { room, url, ticket } = await a.post("kinds/solo");
    const token = "a-token-of-some-length";
    for (const choice of [{ room }, {}]) {
      const { mods } = await fetchOffer({ address: url });
      const hello = { name: "ada", token: tokenForHost(token, new URL(url)), mods };
      const pass = "room" in choice ? ticket : (await a.post(`rooms/${room}/ticket`)).ticket;
      const socket = new WebSocket(socketAddress(url));
      await connect(socket as PeerSocket, { ...hello, ticket: pass }, { packet() {}, closed() {} });
      await expect.poll(async () => (await b.lobby()).rooms, PATIENCE).toMatchObject([{ players: 1 }]);
      socket.terminate();
      await expect.poll(async () => (await b.lobby()).rooms, PATIENCE).toMatchObject([{ players: 0, taken: 1 }]);
      await expect(joinSession(b.url, { room })).rejects.toThrow("full");
      const back = await joinSession(b.url, { ...choice, token });
      expect(back.url).toBe(url);
      await back.leave();
      await expect.poll(async () => (await b.lobby()).rooms, PATIENCE).toMatchObject([{ taken: 0 }]);
    }
  }, 120_000);
});
