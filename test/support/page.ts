import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { expect, onTestFinished } from "vitest";
import { LAN_NAME } from "./browser.ts";

/** Browsers without a GPU, on a busy machine, can be this slow. */
export const PATIENCE = { timeout: 40_000 };

/** A browser profile of its own, closed when the test ends. The test fails if a page throws or logs an error. */
export async function newProfile(browser, { expectedErrors = /(?!)/, ...device } = {}) {
  const profile = await browser.newContext({ viewport: { width: 480, height: 360 }, ...device });
  profile.setDefaultTimeout(PATIENCE.timeout);
  const errors = [];
  profile.on("weberror", (error) => errors.push(String(error.error())));
  profile.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  onTestFinished(async () => {
    await profile.close();
    expect(errors.filter((error) => !expectedErrors.test(error))).toEqual([]);
  });
  return profile;
}

export async function joinAs(profile, address, name) {
  const page = await profile.newPage();
  await page.goto(new URL(`?${new URLSearchParams({ name, quality: "low" })}`, address).href);
  await until(page, ({ predicting }) => predicting);
  return page;
}

export function snapshot(page) {
  return page.evaluate("modyard.snapshot()");
}

/** Waits for a condition on the page's snapshot. It runs in the page, where `argument` is all that it can refer to. */
export async function until(page, holds, argument = null) {
  const check = `Boolean(window.modyard && (${holds})(modyard.snapshot(), ${JSON.stringify(argument)}))`;
  await expect.poll(() => page.evaluate(check), { ...PATIENCE, interval: 30, message: String(holds) }).toBe(true);
}

export async function chat(page, text) {
  await page.keyboard.press("Enter");
  await page.keyboard.insertText(text);
  await page.keyboard.press("Enter");
}

/**
 * Stands before a host as a plain-HTTP proxy on a LAN would, under a path, and lets nothing be cached. Its address is
 * no secure context, although it is on loopback. With `password`, it keeps the offer from those who do not give it.
 */
export async function lanProxy(hostAddress, { password } = {}) {
  const { host, hostname, port, origin } = new URL(hostAddress);
  const [asked, tunnels] = [[], new Set()];
  let silent = false;
  const inward = ({ url, headers }) => ({
    path: url.startsWith("/game/") ? url.slice("/game".length) : "/outside",
    headers: { ...headers, host, origin },
  });
  const server = createServer((incoming, outgoing) => {
    asked.push(inward(incoming).path);
    if (silent) return;
    if (
      password &&
      incoming.url.endsWith("session.json") &&
      incoming.headers.authorization !== `Bearer ${encodeURIComponent(password)}`
    ) {
      outgoing.writeHead(401).end(JSON.stringify({ reason: "That is not the password." }));
      return;
    }
    const forwarded = request({ hostname, port, agent: false, ...inward(incoming) }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, { ...answer.headers, "cache-control": "no-store" }));
    });
    forwarded.on("error", () => outgoing.destroy()).end();
  });
  server.on("upgrade", (incoming, near) => {
    const { path, headers } = inward(incoming);
    const far = connect(Number(port), hostname);
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    far.write(`GET ${path} HTTP/1.1\r\n${lines.join("")}\r\n`);
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) tunnels.add(socket.on("error", () => {}));
  });
  const cut = () => {
    for (const socket of tunnels) socket.destroy();
  };
  /** As a link that loses everything: what is open stays so for good, and new requests hang until `recover`. */
  const fallSilent = () => {
    silent = true;
    for (const socket of tunnels) socket.unpipe();
  };
  onTestFinished(() => {
    cut();
    server.close().closeAllConnections();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    address: `http://${LAN_NAME}:${server.address().port}/game/`,
    asked,
    cut,
    fallSilent,
    recover: () => (silent = false),
  };
}
