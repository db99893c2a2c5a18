import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/**
 * A registry on loopback that serves `packages`, from `packageOf`, until the test ends. The last version of each is its
 * latest. If `intercept` returns anything truthy, it has taken the request over.
 */
export async function mockRegistry(...packages) {
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url).slice(1);
    mock.requests.push({ path, headers: request.headers });
    if (mock.intercept(path, response)) return;
    const fileOf = ({ name, version }) => `${name}/-/${name.split("/")[1]}-${version}.tgz`;
    const tarball = packages.find(({ manifest }) => fileOf(manifest) === path);
    if (tarball) return response.end(tarball.bytes);
    const all = packages.map(({ manifest }) => manifest).filter(({ name }) => name === path);
    if (all.length === 0) return response.writeHead(404).end("{}");
    const versions = all.map((each) => [
      each.version,
      { ...each, dist: { tarball: mock.url + fileOf(each), ...each.dist } },
    ]);
    const tags = { latest: all.at(-1).version, ...mock.tags };
    response.end(JSON.stringify({ name: path, "dist-tags": tags, versions: Object.fromEntries(versions) }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  const host = `127.0.0.1:${server.address().port}`;
  const mock = {
    host,
    url: `http://${host}/`,
    packages,
    tags: {},
    requests: [],
    intercept: (_path, _response): unknown => false,
    close,
  };
  return mock;
}
