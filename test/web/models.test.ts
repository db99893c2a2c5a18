import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { readScene } from "../../host/formats/gltf/read-scene.ts";
import { along, layOut } from "../../host/physics/layout.ts";
import { distFile, packageRoot } from "../../host/runtime/package-paths.ts";
import { ONE, readVec3, vec } from "../../sdk/vectors.ts";
import { read } from "../formats/gltf/support.ts";
import { describeInBrowser, launchBrowser } from "../support/browser.ts";
import { corpusOf } from "../support/corpus.ts";
import { cubesAt, modelOf, ODD_MODELS } from "./odd-models.ts";

const OWN = ["tutorial/balloons/balloon.glb", "tutorial/doors/door.glb", "modyard/freeroam/body.glb"];

describeInBrowser("models in Chromium", () => {
  const served = new Map([["/", "<!doctype html>"]]);
  const errors = [];
  let browser: Browser;
  let page: Page;

  beforeAll(async () => {
    const entryPoints = [join(import.meta.dirname, "model-page.ts")];
    const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
    served.set("/page.js", outputFiles[0].text);
    for (const name of ["draco_wasm_wrapper.js", "draco_decoder.wasm"]) {
      served.set(`/${name}`, readFileSync(distFile(`web/${name}`)));
    }
    browser = await launchBrowser();
    page = await browser.newPage();
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    // No request leaves the browser.
    await page.route("**", (route) => {
      const path = route.request().url().replace("http://127.0.0.1", "");
      const contentType = path === "/" ? "text/html" : "text/javascript";
      return served.has(path) ? route.fulfill({ body: served.get(path), contentType }) : route.abort();
    });
    await page.goto("http://127.0.0.1/");
  });
  afterAll(() => browser?.close());

  async function loadBothWays(path, { withoutImages = false } = {}) {
    const serve = (file) => {
      const address = `/file-${served.size}`;
      served.set(address, readFileSync(file));
      return address;
    };
    const readReferenced = (relative) => {
      const file = join(dirname(path), relative);
      const missing = !existsSync(file) || (withoutImages && !relative.endsWith(".bin"));
      return missing
        ? { code: "missing-file", message: "", hint: "", missing }
        : { path: file, bytes: readFileSync(file) };
    };
    const { scene, references } = await readScene({ file: path, bytes: readFileSync(path), readReferenced });
    const files = JSON.stringify([serve(path), references.map(([uri, file]) => [uri, serve(file)])]);
    const seen = await page.evaluate(`import("/page.js").then(({ examine }) => examine(...${files}))`);
    expect(errors.splice(0)).toEqual([]);
    return { scene, seen };
  }

  const corpus = corpusOf("gltf");
  test.each([...OWN.map((name) => ({ name, path: join(packageRoot, "workshop", name) })), ...corpus])(
    "$name is drawn with its textures, alike in a batch, and collides as on the host",
    async ({ path }) => {
      const { scene, seen } = await loadBothWays(path);
      expect(seen.covered > 0).toBe(scene.bounds !== null);
      expect(seen.unlikeInBatch).toBeLessThanOrEqual(seen.covered / 50);
      expect(seen.textured).toBe(/"\w+Texture"\s*:/.test(readFileSync(path, "latin1")));
      expect(seen.clips).toEqual(scene.animations.map(({ name }) => name));
      const size = scene.drawnBounds ? vec.distance(scene.drawnBounds.min, scene.drawnBounds.max) : 1;
      const expected = collidersOf(scene, size).map((numbers) => numbers.map((value) => expect.closeTo(value, 3)));
      expect(collidersOf(seen, size)).toEqual(expected);
      expect(boundsOf(seen, size)).toEqual(boundsOf(scene, size).map((value) => expect.closeTo(value, 3)));
      expect(seen.nodes.map(({ skeleton }) => skeleton)).toEqual(scene.nodes.map(({ skeleton }) => skeleton));
    },
  );

  async function silhouettesOf(model, parts = []) {
    const address = `/file-${served.size}`;
    served.set(address, Buffer.from(model.glb()));
    const given = JSON.stringify([address, parts]);
    const seen = await page.evaluate(`import("/page.js").then(({ silhouettes }) => silhouettes(...${given}))`);
    expect(errors.splice(0)).toEqual([]);
    return seen;
  }

  test.for(ODD_MODELS.map((odd) => [odd.name, odd]))("%s", async ([, { build, drawn, solid = drawn, parts = [] }]) => {
    const model = modelOf(build);
    const plain = await silhouettesOf(cubesAt(...drawn));
    const seen = await silhouettesOf(model, parts);
    expect(plain.copied.length).toBeGreaterThan(100);
    expect([seen.copied, seen.batched]).toEqual([plain.copied, plain.copied]);

    const { scene } = await read(model.glb());
    const corners = cornersOf((await read(cubesAt(...solid))).scene);
    expect([cornersOf(scene, parts), cornersOf(seen.scene, parts)]).toEqual([corners, corners]);
    expect(boundsOf(seen.scene, 1)).toEqual(boundsOf(scene, 1).map((value) => expect.closeTo(value, 3)));
  });

  const withImageFiles = corpus.find(({ name }) => name.startsWith("box-with-spaces"));
  test.skipIf(!withImageFiles)("a model whose textures are missing is drawn without them", async () => {
    const { seen } = await loadBothWays(withImageFiles.path, { withoutImages: true });
    expect([seen.covered > 0, seen.textured]).toEqual([true, false]);
  });
});

function boundsOf({ drawnBounds }, size) {
  return drawnBounds ? [...drawnBounds.min, ...drawnBounds.max].map((value) => value / size) : [];
}

/** The distinct vertices of a scene's colliders, but for those of one that has shrunk to a point. */
function cornersOf(scene, parts = []) {
  const poses = new Map(
    parts.map(([part, fields]) => [scene.nodes.findIndex(({ fileIndex }) => fileIndex === part), fields]),
  );
  const corners = layOut({ kind: "scene", scene: 0, collider: "mesh" }, [scene], ONE, poses).flatMap(
    ({ position, rotation, geometry: { mesh, stretch } }) =>
      [...(vec.length(stretch[0]) < 0.01 ? [] : mesh.indices)].map((vertex) =>
        vec.add(position, vec.rotate(along(stretch, readVec3(mesh.positions, vertex * 3)), rotation)),
      ),
  );
  return [...new Set(corners.map((corner) => corner.map((value) => value.toFixed(3)).join()))].sort();
}

/** For each collider, its node in the file and its box, in units of `size`. */
function collidersOf(scene, size) {
  return layOut({ kind: "scene", scene: 0, collider: "mesh" }, [scene], ONE).map(
    ({ node, position, rotation, geometry }) => {
      const { mesh, stretch } = geometry;
      const box = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
      for (const vertex of mesh.indices) {
        const point = vec.add(position, vec.rotate(along(stretch, readVec3(mesh.positions, vertex * 3)), rotation));
        for (const [axis, value] of point.entries()) {
          box[axis] = Math.min(box[axis], value / size);
          box[axis + 3] = Math.max(box[axis + 3], value / size);
        }
      }
      return [scene.nodes[node].fileIndex, ...box];
    },
  );
}
