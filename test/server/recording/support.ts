import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll } from "vitest";
import { type SessionOptions, startSession, type TestSession } from "../../../host/testing/index.ts";
import { type Files, writeFiles } from "../../support/workshop.ts";

/** Records one session for all of a file's tests. `home` has the mods in workshop/, and the recording as play.rec. */
export function recordOnce(mods: Files[], options: SessionOptions, play: (session: TestSession) => Promise<void>) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "modyard-test-")));
  const [workshop, file] = [join(home, "workshop"), join(home, "play.rec")];
  beforeAll(async () => {
    writeFiles(workshop, Object.assign({}, ...mods));
    const session = await startSession({ workshop, record: file, ...options });
    await play(session).finally(() => session.close());
    return () => rmSync(home, { recursive: true });
  });
  return { home, workshop, file };
}
