import { onTestFinished } from "vitest";
import { DevLoop } from "../../host/server/dev/dev-loop.ts";

/** `modyard dev` in this process, closed when the test ends, with what it has logged and reloaded. */
export async function devOf(workshop: string, options = {}) {
  const [logs, reloads] = [[], []];
  const loop = await DevLoop.open({
    workshop,
    port: 0,
    onLog: ({ mod, message }) => mod !== "" && logs.push(message),
    onReload: (reload) => reloads.push(reload),
    onWaiting() {},
    onTypes() {},
    ...options,
  });
  onTestFinished(async () => {
    await loop.hosting.close();
    await loop.closed;
  });
  return { loop, logs, reloads, url: loop.hosting.listener.url };
}
