import { build } from "esbuild";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { newProfile } from "../support/page.ts";

describeInBrowser("the page's store of downloads", () => {
  let browser: Browser;
  let script: string;
  beforeAll(async () => {
    const entryPoints = ["host/web/content/browser-store.ts"];
    script = (await build({ entryPoints, bundle: true, globalName: "built", write: false })).outputFiles[0].text;
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  /** A tab that has loaded a session of these files. Each has 100,000 bytes, and there is spare room for two. */
  async function tabPlaying(profile, ...hashes) {
    const page = await profile.newPage();
    const body = `<!doctype html><script>${script}; var store = new built.BrowserStore(250_000)</script>`;
    await page.route("**", (route) => route.fulfill({ body, contentType: "text/html" }));
    await page.goto("http://127.0.0.1/");
    await page.evaluate(async (wanted) => {
      for (const hash of wanted) if (!(await store.has(hash))) await store.put(hash, new Uint8Array(100_000));
      await store.keepOnly(new Set(wanted));
    }, hashes);
    return page;
  }
  const storedOf = (page, hashes) =>
    page.evaluate(async (all) => {
      const found = await Promise.all(all.map((hash) => new built.BrowserStore().has(hash)));
      return all.filter((_, at) => found[at]);
    }, hashes);

  test("of other sessions' files, those that were used longest ago go first", async () => {
    const profile = await newProfile(browser);
    for (const hash of ["d", "a", "c", "d"]) await tabPlaying(profile, hash);
    expect(await storedOf(await tabPlaying(profile, "b"), [..."abcd"])).toEqual([..."bcd"]);
  });

  test("a session keeps all of its files, and can read them after another tab has dropped them", async () => {
    const profile = await newProfile(browser);
    await tabPlaying(profile, ..."abcd");
    const playing = await tabPlaying(profile, ..."abcd");
    expect(await storedOf(playing, [..."abcd"])).toEqual([..."abcd"]);
    await tabPlaying(profile, "e");
    expect(await storedOf(playing, [..."abcde"])).toEqual([..."abe"]);
    expect(await playing.evaluate(async () => (await store.get("d").arrayBuffer()).byteLength)).toBe(100_000);
  });
});
