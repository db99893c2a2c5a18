import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { checkOffer, downloadFiles, fetchOffer, PasswordNeeded } from "../../host/peer/download.ts";
import { JoinRefused } from "../../host/peer/join-refused.ts";
import { PROTOCOL_VERSION } from "../../host/wire/handshake.ts";

const hashOf = (text) => createHash("sha256").update(text).digest("hex");
const wanted = (text) => ({ name: `${text.slice(0, 5)}.glb`, hash: hashOf(text), size: text.length });
const OFFER = { protocol: PROTOCOL_VERSION, name: "a", contentCheck: "hash", mods: [], catalog: hashOf("") };

async function serve(answer) {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    answer(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { address: `http://127.0.0.1:${server.address().port}/behind/proxy/`, asked };
}

function memoryStore() {
  const files = new Map();
  return { files, has: async (hash) => files.has(hash), put: async (hash, bytes) => void files.set(hash, bytes) };
}

test("each missing file is downloaded once, and a second time nothing is", async () => {
  const texts = ["small", "large".repeat(100_000), ""];
  const host = await serve(({ url }, response) => response.end(texts.find((text) => url.endsWith(hashOf(text)))));
  const [store, progress] = [memoryStore(), []];
  await downloadFiles(host, [...texts, "small"].map(wanted), store, (step) => progress.push(step));
  expect(texts.map((text) => Buffer.from(store.files.get(hashOf(text))).toString())).toEqual(texts);
  expect([progress[0].done, progress.at(-1)]).toEqual([0, { done: 500_005, total: 500_005 }]);
  await downloadFiles(host, texts.map(wanted), store);
  expect(host.asked.toSorted()).toEqual(texts.map((text) => `/behind/proxy/content/${hashOf(text)}`).sort());
});

test.each([
  ["other bytes", (response) => response.end("tree"), /rock.glb arrived damaged/],
  ["too many bytes", (response) => response.end("rocks"), /rock.glb is longer than the 4 bytes/],
  ["not found", (response) => response.writeHead(404).end(), /rock.glb could not be downloaded.*404/],
  ["cut off", (response) => response.write("ro", () => response.destroy()), /rock.glb was cut off/],
])("a file that is %s is named and not kept", async (_, answer, message) => {
  const store = memoryStore();
  const host = await serve((_, response) => answer(response));
  await expect(downloadFiles(host, [wanted("rock")], store)).rejects.toThrow(message);
  expect(store.files.size).toBe(0);
});

test("a password of any characters opens the offer, and its lack is told apart", async () => {
  const password = "sésame ouvre-toi";
  const host = await serve(({ headers }, response) => {
    if (headers.authorization === `Bearer ${encodeURIComponent(password)}`) response.end(JSON.stringify(OFFER));
    else response.writeHead(401).end('{ "reason": "Say the word." }');
  });
  await expect(fetchOffer(host)).rejects.toBeInstanceOf(PasswordNeeded);
  expect(await fetchOffer({ ...host, password })).toEqual(OFFER);
});

test("another protocol, another kind of server and a hash that is a path each get a sentence", async () => {
  expect(() => checkOffer({ protocol: 99 })).toThrow(/speaks version 99 .* Update Modyard/);
  await expect(fetchOffer(await serve((_, response) => response.end("<html>")))).rejects.toThrow(/not a Modyard host/);
  const mods = [{ id: "a:b", version: "1.0.0", hash: "", files: [{ path: "a", hash: "../../x", size: 1 }] }];
  expect(() => checkOffer({ ...OFFER, mods })).toThrow(JoinRefused);
});
