import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { joinSession } from "../../host/node-peer/index.ts";
import { playerIdOf } from "../../host/server/peers/hello.ts";
import { describeInBrowser, LAN_NAME, launchBrowser } from "../support/browser.ts";
import { COUNTER, describeWithRedis, twoNodes } from "../support/fleet.ts";
import { newProfile, PATIENCE, snapshot, until } from "../support/page.ts";
import { mod } from "../support/workshop.ts";

const HOME = '[session]\nname = "Home"\n[fleet]\nsave = "home.db"';
const DUEL = "[network]\nmax_players = 2\n[fleet]\nseat_seconds = 600";
const ADA = "?name=ada&quality=low";
const SEATS = "modyard.seats.v1";
const OUTAGES =
  /ERR_CONNECTION|ERR_SOCKET_NOT_CONNECTED|ERR_EMPTY|status of (410|503)|WebSocket connection|Back-Forward Cache/;

const playing = (page) =>
  page.waitForSelector("#dialog", { state: "hidden" }).then(() => until(page, (now) => now.predicting));
const textOf = (page, selector) => expect.poll(() => page.innerText(selector), PATIENCE);

describeWithRedis("a fleet of two nodes", () => {
  describeInBrowser("in a browser", () => {
    let browser: Awaited<ReturnType<typeof launchBrowser>>;
    beforeAll(async () => {
      browser = await launchBrowser();
    });
    afterAll(() => browser.close());
    const newPage = async (expectedErrors = OUTAGES) => (await newProfile(browser, { expectedErrors })).newPage();

    test("a row counts tickets and kept seats, and lets their owner back in through either lobby", async () => {
      const { a, b } = await twoNodes({ "duel.toml": DUEL });
      const { room } = await a.post("kinds/duel");
      const [page, stranger] = [await newPage(), await newPage()];
      await page.goto(`${b.url}?quality=low`);
      await textOf(page, "#rooms .count").toBe("1 / 2");
      await page.click(`[aria-label="Join ${room}"]`);
      await page.waitForSelector("#name");
      await stranger.goto(a.url);
      await textOf(stranger, "#rooms").toMatch(/2 places are kept.*2 \/ 2/s);
      expect(await stranger.isDisabled(`[aria-label="Full ${room}"]`)).toBe(true);

      await page.goto(`${b.url}${ADA}`);
      await page.click(`[aria-label="Rejoin ${room}"]`);
      await playing(page);
      await page.goto(`${a.url}${ADA}`);
      await textOf(stranger, "#rooms").toContain("2 places are kept");
      await page.click(`[aria-label="Rejoin ${room}"]`);
      await playing(page);

      await page.click("#players .to-lobby");
      await page.waitForURL(`${a.url}${ADA}`);
      await textOf(stranger, "#rooms .count").toBe("1 / 2");
    }, 240_000);

    test("a link opens a new world; its drain counts down and leads to the other lobby; and its page comes back", async () => {
      const workshop = { ...mod("ada:counter", "", COUNTER), "server.toml": "[fleet]\ndrain_seconds = 600" };
      const { a, b, start } = await twoNodes({ "home.toml": HOME }, workshop);
      const [page, lobby] = [await newPage(), await newPage()];
      await page.goto(`${b.url}rooms/home/${ADA}`);
      await textOf(page, "#chat-log").toContain("visit 1");
      await lobby.goto(`${a.url}rooms/home/?quality=low`);
      expect(lobby.url()).toMatch(b.url);
      await lobby.waitForSelector("#name");

      await lobby.goto(a.url);
      void b.signal("SIGTERM");
      await page.waitForSelector("#ending");
      const secondsLeft = async () => Number(/ends in (\d+) s/.exec(await page.innerText("#ending"))?.[1]);
      await expect.poll(secondsLeft, PATIENCE).toBeLessThan((await secondsLeft()) - 1);
      await expect.poll(() => page.getAttribute("#ending a", "href"), PATIENCE).toBe(`${a.url}${ADA}`);
      await textOf(lobby, "#rooms").toMatch(/Players: ada.*shutting down\. It ends in \d+ s.*1 \/ 256\s+Closing/s);
      expect(await lobby.innerText("main")).not.toMatch(/is down|Nobody/);

      await b.signal("SIGINT");
      await textOf(page, "#status").toContain("Reconnecting");
      await lobby.goto(`${a.url}rooms/home/`);
      await textOf(lobby, "#refusal").toContain("Home cannot be opened now. The node that holds this world is down");
      await start("b");
      await textOf(page, "#chat-log").toContain("visit 2");
      expect(await page.isVisible("#ending")).toBe(false);
      await textOf(lobby, "#rooms").toContain("Players: ada");
      await lobby.waitForSelector("#refusal", { state: "hidden" });
    }, 240_000);

    test("when a node is killed, its game and its lobby both lead to the other's lobby", async () => {
      const { a, b } = await twoNodes({ "duel.toml": DUEL });
      const [page, lobby] = [await newPage(), await newPage()];
      await page.goto(`${a.url}${ADA}`);
      await page.click('[aria-label="Create duel"]');
      await page.waitForURL(/rooms/);
      await playing(page);
      await lobby.goto(a.url);
      await lobby.waitForSelector("#rooms button");
      await a.signal("SIGKILL");

      await page.click(`#status a[href="${b.url}${ADA}"]`);
      await page.waitForSelector('[aria-label="Create duel"]');
      await lobby.waitForSelector("#other-lobby");
      expect(await lobby.isDisabled("#rooms button")).toBe(true);
      await lobby.click("#other-lobby");
      await lobby.waitForURL(b.url);
    }, 240_000);

    test("the lobby fits a phone, has no live button while Redis is away, and says nothing of that afterwards", async () => {
      const named = `[session]\nname = "Neighbourhood championship"\n[network]\npassword = "x"\n[fleet]\nsave = "x.db"`;
      const { a, redis, restartRedis } = await twoNodes({ "duel.toml": DUEL, "championship.toml": named });
      const bot = await joinSession(a.url, { name: "Bartholomew", create: "duel" });
      onTestFinished(() => bot.leave());
      const page = await newPage();
      await page.setViewportSize({ width: 320, height: 640 });
      await page.goto(a.url);
      await textOf(page, "#rooms").toContain("Bartholomew");
      const brokenWords = await page.evaluate(`(() => {
        const [broken, walker] = [[], document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT)];
        for (let node; (node = walker.nextNode()); ) {
          for (const { 0: word, index } of node.data.matchAll(/\\S+/g)) {
            const range = new Range();
            range.setStart(node, index);
            range.setEnd(node, index + word.length);
            const boxes = [...range.getClientRects()];
            if (boxes.length > 1 || boxes.some(({ right }) => right > innerWidth)) broken.push(word);
          }
        }
        return broken;
      })()`);
      expect(brokenWords).toEqual([]);

      // The click comes before the page has seen the outage in a list.
      await page.route("**/lobby.json", () => {});
      await redis.signal("SIGKILL");
      await page.click('[aria-label="Create duel"]');
      await textOf(page, "main").toContain("Matchmaking is down");
      await page.unroute("**/lobby.json");
      await textOf(page, "#trouble").toContain("Matchmaking is down");
      await page.waitForSelector("#lists:disabled");
      expect(await page.locator("#lists button:enabled").count()).toBe(0);
      await restartRedis();
      await textOf(page, "main").not.toContain("Matchmaking is down");
      expect(await page.isEnabled("#rooms button")).toBe(true);
    }, 240_000);

    test("a browser is one player on both nodes, with its token in no address, log or Redis, and no stop in its history", async () => {
      const { a, b, traffic } = await twoNodes({ "duel.toml": DUEL });
      const [onA, onB] = [await a.post("kinds/duel"), await b.post("kinds/duel")];
      expect([onA.url, onB.url]).toEqual([expect.stringContaining(a.url), expect.stringContaining(b.url)]);
      const page = await newPage();
      const asked: string[] = [];
      page
        .on("request", (request) => asked.push(request.url()))
        .on("framenavigated", (frame) => asked.push(frame.url()));
      await page.goto(a.url);
      const entries = await page.evaluate("history.length");
      await page.goto(`${onA.url}${ADA}`, { waitUntil: "commit" });
      // Looking into the page would count as the player's gesture, after which a browser adds to its history.
      await expect.poll(() => JSON.stringify(a.logs), PATIENCE).toContain("ada joined");
      expect(await page.evaluate("[history.length, sessionStorage.length]")).toEqual([entries + 1, 0]);
      const [{ token }] = JSON.parse(await page.evaluate(`localStorage["${SEATS}"]`));
      const stops = asked.filter((url) => url.endsWith("/token-sync")).length;

      // The second node has the player already, and does not need the first.
      await a.signal("SIGKILL");
      await page.goto(`${onB.url}?name=lovelace&quality=low`);
      await playing(page);
      for (const { logs } of [a, b]) {
        await expect.poll(() => JSON.stringify(logs), PATIENCE).toContain(`with the id ${playerIdOf(token)}`);
      }
      expect(asked.filter((url) => url.endsWith("/token-sync"))).toHaveLength(stops);
      expect(JSON.stringify([asked, a.logs, b.logs, traffic()])).not.toContain(token);
    }, 240_000);

    test("a token that a browser has at one node goes to a node that has none, and never replaces another", async () => {
      const { a, b } = await twoNodes({ "duel.toml": "" });
      const [onA, onB] = [await a.post("kinds/duel"), await b.post("kinds/duel")];
      const [first, second] = ["1".repeat(48), "2".repeat(48)];
      async function idsWith(stored: [string, string][]) {
        const page = await newPage();
        for (const [node, token] of stored) {
          await page.goto(node);
          await page.evaluate(`localStorage["${SEATS}"] = '[{"token":"${token}","name":"ada","takenUntil":0}]'`);
        }
        const ids = [];
        for (const { url } of [onB, onA]) {
          await page.goto(`${url}${ADA}`);
          await textOf(page, "#player-list").toContain("ada");
          ids.push((await snapshot(page)).playerId);
        }
        await page.close();
        return ids;
      }
      expect(await idsWith([[a.url, first]])).toEqual([first, first].map(playerIdOf));
      expect(
        await idsWith([
          [a.url, first],
          [b.url, second],
        ]),
      ).toEqual([second, first].map(playerIdOf));
    }, 240_000);

    test("a page that is no node's can neither give a node a token nor be sent one", async () => {
      const { a, b } = await twoNodes({ "duel.toml": "" });
      const received: string[] = [];
      const site = createServer((request, response) => {
        received.push(`${request.method} ${request.url}`);
        response.setHeader("content-type", "text/html").end("<p>Another site");
      });
      await once(site.listen(0, "127.0.0.1"), "listening");
      onTestFinished(() => site.close().closeAllConnections());
      const elsewhere = `http://${LAN_NAME}:${site.address().port}/`;
      const page = await newPage(/status of 40[34]/);
      async function post(trip: object) {
        await page.evaluate(
          `document.body.innerHTML = '<form method="post" action="${a.url}token-sync"><input name="message"><button>'`,
        );
        await page.fill("input", JSON.stringify({ route: [], waiting: [], ...trip }));
        await page.click("button");
      }

      await page.goto(elsewhere);
      await post({ home: a.url, ahead: [], seats: [{ token: "3".repeat(48), name: "" }] });
      await textOf(page, "body").toContain("Only a node of this fleet");
      await page.goto(a.url);
      expect(await page.evaluate("localStorage.length")).toBe(0);

      await page.goto(`${b.url}nodes.json`);
      await post({ home: elsewhere, ahead: [elsewhere], seats: [] });
      await page.waitForURL(a.url);
      expect(received.filter((line) => line.includes("token-sync"))).toEqual([]);
    }, 240_000);
  });
});
