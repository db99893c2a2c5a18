import { type Browser, chromium } from "playwright-core";
import { launch } from "puppeteer-core";
import { describe, test } from "vitest";
import { findOnPath } from "../../host/runtime/package-managers.ts";

/** A name that the browser resolves to loopback by itself, and does not take for a secure context. */
export const LAN_NAME = "lan.test";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const MISSING = "No Chromium was found. Put `chromium` on PATH, or set MODYARD_CHROMIUM to a Chromium or Chrome.";

/** `describe` for tests that call `launchBrowser`. With no Chromium they are skipped aloud, and under CI they fail. */
export function describeInBrowser(title: string, body: () => void): void {
  describeWith(findChromium(), MISSING, title, body);
}

/** The same for `launchFirefox`. */
export function describeInFirefox(title: string, body: () => void): void {
  describeWith(findFirefox(), "No Firefox was found. Put `firefox-esr` or `firefox` on PATH.", title, body);
}

export function describeWith(program: string | undefined, missing: string, title: string, body: () => void): void {
  if (program) {
    describe(title, body);
  } else if (process.env.CI) {
    test(title, () => {
      throw new Error(missing);
    });
  } else {
    // Straight to the stream: vitest hides the console of a file whose tests are all skipped.
    process.stderr.write(`Skipping "${title}". ${missing}\n`);
    describe.skip(title, body);
  }
}

/** A headless Chromium with WebGL2 in software, whose pages all run at full rate. The caller closes it. */
export function launchBrowser(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(MISSING);
  // Playwright itself turns off background networking, updates, sync and the throttling of hidden pages.
  return chromium.launch({
    executablePath,
    // Users' browsers keep a page that they leave, with whatever it holds open.
    ignoreDefaultArgs: ["--disable-back-forward-cache"],
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-quic",
      `--host-resolver-rules=MAP ${LAN_NAME} 127.0.0.1`,
      "--no-proxy-server",
    ],
  });
}

/** The system's own Firefox, through Puppeteer: Playwright drives only a build of its own. The caller closes it. */
export function launchFirefox() {
  const extraPrefsFirefox = { "webgl.force-enabled": true };
  const defaultViewport = { width: 480, height: 360 };
  // With no display, WebGL needs Mesa's EGL.
  const env = { ...process.env, MOZ_WEBGL_FORCE_EGL: "1", EGL_PLATFORM: "surfaceless" };
  return launch({ browser: "firefox", executablePath: findFirefox(), extraPrefsFirefox, defaultViewport, env });
}

function findFirefox(): string | undefined {
  return findOnPath("firefox-esr") ?? findOnPath("firefox");
}

function findChromium(): string | undefined {
  if (process.env.MODYARD_CHROMIUM) return process.env.MODYARD_CHROMIUM;
  const suffix = process.platform === "win32" ? ".exe" : "";
  return NAMES.map((name) => findOnPath(name + suffix)).find(Boolean);
}
