import { afterAll, beforeAll, onTestFinished } from "vitest";
import { serve } from "../../host/server/hosting.ts";
import { HostSession } from "../../host/server/session.ts";
import { launchBrowser } from "./browser.ts";
import { newProfile } from "./page.ts";
import { workshopWith } from "./workshop.ts";

/** One Chromium for the tests of a `describe`. The result gives each a profile of its own. */
export function shareBrowser() {
  let browser: Awaited<ReturnType<typeof launchBrowser>>;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());
  return (options = {}) => newProfile(browser, options);
}

/** A session of these mods in real time, closed when the test ends, with what the mods have logged. */
export async function hostOf(...mods) {
  const logs: string[] = [];
  const onLog = ({ mod, message }) => mod !== "" && logs.push(message);
  const { listener, close } = await serve(await HostSession.open({ workshop: workshopWith(...mods), port: 0, onLog }));
  onTestFinished(close);
  return { listener, logs, url: listener.url };
}
