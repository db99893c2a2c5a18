// Runs in Chromium, for models.test.ts.
import { AmbientLight, DirectionalLight, OrthographicCamera, Scene, Sphere, WebGLRenderer } from "three";
import { collisionSceneOf } from "../../host/web/content/collision-scene.ts";
import { GltfLoading } from "../../host/web/content/load-gltf.ts";
import { drawablesIn, Model, texturesOf } from "../../host/web/content/model.ts";
import { Batch } from "../../host/web/render/batch.ts";
import { ModelClone } from "../../host/web/render/model-clone.ts";
import { rgbOf } from "../../host/web/render/tint.ts";

const SIDE = 64;
const renderer = new WebGLRenderer({ alpha: true });
renderer.setSize(SIDE, SIDE);
const loading = new GltfLoading();

/** Loads a model as the player does, and draws it both as a copy and in a batch. */
export async function examine(address, references) {
  const blobAt = async (url) => (await fetch(url)).blob();
  const files = await Promise.all(references.map(async ([uri, url]) => [uri, await blobAt(url)]));
  const { scene, animations } = await loading.load(await blobAt(address), new Map(files));
  const model = new Model(scene, animations);
  const copied = picture(model, (parent) => new ModelClone(parent, model, false, () => {}));
  const batched = model.pieces && picture(model, (parent) => inBatch(parent, model));
  const { nodes, meshes, drawnBounds } = await collisionSceneOf(model);
  const textures = drawablesIn(scene).flatMap(({ material }) => texturesOf(material));
  return {
    covered: copied.filter((alpha, at) => at % 4 === 3 && alpha > 0).length,
    unlikeInBatch: batched ? copied.filter((value, at) => Math.abs(value - batched[at]) > 12).length / 4 : 0,
    textured: textures.some(({ image }) => image.width > 0),
    clips: animations.map(({ name }) => name),
    nodes,
    meshes,
    drawnBounds,
  };
}

/** Which pixels a model covers, with these parts set and its first animation at its end; and in a batch, if it can be. */
export async function silhouettes(address, parts) {
  const { scene, animations } = await loading.load(await (await fetch(address)).blob(), new Map());
  const model = new Model(scene, animations);
  const animation = animations[0] ? { name: animations[0].name, tick: 0, speed: 1, loop: false } : null;
  const covered = (draw) =>
    picture(model, draw, new Sphere(undefined, 4)).flatMap((value, at) => (at % 4 === 3 && value > 127 ? at : []));
  const copied = covered((parent) => {
    const copy = new ModelClone(parent, model, false, () => {});
    copy.applyLook({ parts: new Map(parts), animation }, null, null);
    copy.animate(59.999);
    return copy;
  });
  const batches = model.pieces && parts.length === 0 && !animation;
  return {
    copied,
    batched: batches ? covered((parent) => inBatch(parent, model)) : copied,
    scene: await collisionSceneOf(model),
  };
}

function inBatch(parent, { pieces }) {
  const batch = new Batch(parent, pieces);
  const drawing = batch.add(rgbOf("#ffffff"));
  batch.flush();
  return drawing;
}

function picture(model, draw, { center, radius } = model.bounds.getBoundingSphere(new Sphere())) {
  const camera = new OrthographicCamera(-radius, radius, radius, -radius, 0, radius * 6);
  const scene = new Scene().add(new AmbientLight(), new DirectionalLight());
  draw(scene).place([0, 0, 0, 0, 0, 0, 1, 1, 1, 1], [1, 1, 1]);
  // From both sides, for a model that is a single face.
  return [radius, -radius].flatMap((distance) => {
    camera.position.set(0.6, 0.9, 1.5).multiplyScalar(distance).add(center);
    camera.lookAt(center);
    renderer.render(scene, camera);
    const [gl, pixels] = [renderer.getContext(), new Uint8Array(SIDE * SIDE * 4)];
    gl.readPixels(0, 0, SIDE, SIDE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return [...pixels];
  });
}
