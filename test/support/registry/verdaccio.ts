import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cleanEnvironment } from "./npm-user.ts";

/** Starts a real registry on loopback, with no uplink and one user. `login` is that user's line for npm's settings. */
export async function startVerdaccio() {
  const folder = mkdtempSync(join(tmpdir(), "modyard-verdaccio-"));
  const options = { cwd: folder, env: cleanEnvironment(), execArgv: ["--no-deprecation"] };
  const child = fork(join(import.meta.dirname, "verdaccio-main.ts"), [folder], options);
  const exited = once(child, "exit");
  const [port] = await Promise.race([
    once(child, "message"),
    exited.then(() => Promise.reject(new Error("Verdaccio did not start."))),
  ]);
  const url = `http://127.0.0.1:${port}/`;

  async function put(path: string, body: object, headers = {}) {
    const request = { method: "PUT", headers: { "content-type": "application/json", ...headers } };
    const answer = await fetch(url + path, { ...request, body: JSON.stringify(body) });
    if (!answer.ok) throw new Error(`Verdaccio answered ${answer.status}: ${await answer.text()}`);
    return answer.json();
  }
  const { token } = await put("-/user/org.couchdb.user:ada", { name: "ada", password: "only for this test" });

  return {
    url,
    token,
    login: `//127.0.0.1:${port}/:_authToken=${token}`,
    /** Publishes what `packageOf` made, without the second that npm takes to start. */
    upload({ manifest, bytes }) {
      const { name, version } = manifest;
      const file = `${name}-${version}.tgz`;
      const versions = { [version]: { ...manifest, dist: { ...manifest.dist, tarball: `${url}${name}/-/${file}` } } };
      const attachments = { [file]: { data: Buffer.from(bytes).toString("base64"), length: bytes.length } };
      const body = { _id: name, name, "dist-tags": { latest: version }, versions, _attachments: attachments };
      return put(name.replace("/", "%2f"), body, { authorization: `Bearer ${token}` });
    },
    async close() {
      child.kill();
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
