import { Group } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { SceneGround } from "../../../content/ground/scene-ground.ts";
import { byId, setText } from "../../../page/dom.ts";
import { collisionSceneOf } from "../../../web/content/collision-scene.ts";
import { GltfLoading } from "../../../web/content/load-gltf.ts";
import { Model } from "../../../web/content/model.ts";
import type { Preview } from "../../protocol.ts";
import type { Editor } from "../editor.ts";

/** The glTF files that the map draws. Each is fetched once. */
export class Scenes {
  /** Holds a glTF map's own scene. */
  readonly ground = new Group();
  /** By hash. */
  readonly models = new Map<string, Model>();
  readonly #editor: Editor;
  readonly #asked = new Set<string>();
  #groundModel: Model | undefined;

  constructor(editor: Editor) {
    this.#editor = editor;
  }

  async load({ scenes, ground }: Preview): Promise<void> {
    const gltf = new GltfLoading();
    const wanted = scenes.filter(({ hash }) => !this.#asked.has(hash) && this.#asked.add(hash));
    await Promise.all(
      wanted.map(async ({ hash, references }) => {
        try {
          const named = await Promise.all(references.map(async ([uri, target]) => [uri, await file(target)] as const));
          const { scene, animations } = await gltf.load(await file(hash), new Map(named));
          this.models.set(hash, new Model(scene, animations));
        } catch (error) {
          setText(byId("scene-note"), `A model cannot be drawn. Export it again, and reload the page. (${error})`);
        }
      }),
    );
    await gltf.close();
    const model = this.models.get(ground ?? "");
    if (!model || model === this.#groundModel) return;
    this.#groundModel = model;
    this.ground.clear().add(clone(model.template));
    this.#editor.sceneGround = new SceneGround(await collisionSceneOf(model));
  }
}

async function file(hash: string): Promise<Blob> {
  return (await fetch(`content/${hash}`)).blob();
}
