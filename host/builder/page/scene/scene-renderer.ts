import {
  Color,
  DirectionalLight,
  Fog,
  HemisphereLight,
  NeutralToneMapping,
  PerspectiveCamera,
  Raycaster,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { CellArea } from "../../../content/ground/terrain-faces.ts";
import { noiseTexture } from "../../../web/render/noise.ts";
import { HAZE, TOWARD_SUN } from "../../../web/render/sky.ts";
import { drawsInSoftware } from "../../../web/render/stage.ts";
import { TerrainRenderer } from "../../../web/render/terrain-renderer.ts";
import type { Preview } from "../../protocol.ts";
import type { Editor, Pane } from "../editor.ts";
import type { Point } from "../model/items.ts";
import type { Viewport } from "../plan/viewport.ts";
import { ItemRenderer } from "./item-renderer.ts";
import { Scenes } from "./scenes.ts";

/** In metres. However large the map, only the ground within `range` of what is looked at is meshed. */
const SIGHT = { distance: 160, range: 220, softwareRange: 110 } as const;
const CLICK_PIXELS = 4;

/** The map in 3D, drawn only when something has changed. Its camera orbits what the plan is centred on. */
export class SceneRenderer implements Pane {
  readonly #editor: Editor;
  readonly #renderer: WebGLRenderer;
  readonly #scene = new Scene();
  readonly #camera = new PerspectiveCamera(45, 1, 0.2, 2000);
  readonly #controls: OrbitControls;
  readonly #sun = new DirectionalLight("#fff1d8", 2.3);
  readonly #fog = new Fog(HAZE, 1, 2);
  readonly #noise = noiseTexture();
  readonly #scenes: Scenes;
  readonly #items: ItemRenderer;
  readonly #isSoftware = drawsInSoftware();
  #terrain: TerrainRenderer | null = null;
  #followed = "";
  #worked: Point | undefined;
  /** What the last picture was made from. */
  #shown: unknown[] = [];

  /** Throws when the browser has no WebGL 2. */
  constructor(editor: Editor, canvas: HTMLCanvasElement) {
    this.#editor = editor;
    this.#renderer = new WebGLRenderer({ canvas, antialias: !this.#isSoftware });
    this.#renderer.toneMapping = NeutralToneMapping;
    this.#renderer.shadowMap.enabled = true;
    this.#scenes = new Scenes(editor);
    this.#items = new ItemRenderer(editor, this.#scenes);
    this.#sun.castShadow = true;
    this.#sun.shadow.mapSize.setScalar(this.#isSoftware ? 1024 : 2048);
    Object.assign(this.#scene, { background: new Color(HAZE), fog: this.#fog });
    const sky = new HemisphereLight("#dcebff", "#8a8468", 1.5);
    this.#scene.add(sky, this.#sun, this.#sun.target, this.#items.group, this.#scenes.ground);
    this.#camera.position.set(0.35, 0.75, 1);
    this.#controls = new OrbitControls(this.#camera, canvas);
    Object.assign(this.#controls, { minDistance: 2, maxDistance: SIGHT.distance, screenSpacePanning: false });
    this.#controls.maxPolarAngle = 0.495 * Math.PI;
    this.#controls.addEventListener("change", () => editor.refresh());
    const pressed = new Vector2();
    canvas.addEventListener("pointerdown", ({ offsetX, offsetY }) => {
      (document.activeElement as HTMLElement | null)?.blur();
      pressed.set(offsetX, offsetY);
    });
    canvas.addEventListener("click", ({ offsetX, offsetY }) => {
      if (pressed.distanceTo(new Vector2(offsetX, offsetY)) > CLICK_PIXELS) return;
      const caster = new Raycaster();
      const at = new Vector2((2 * offsetX) / canvas.clientWidth - 1, 1 - (2 * offsetY) / canvas.clientHeight);
      caster.setFromCamera(at, this.#camera);
      editor.select(this.#items.pick(caster.ray));
    });
    canvas.addEventListener("webglcontextrestored", () => this.#redraw());
  }

  async show(preview: Preview): Promise<void> {
    this.#items.views = preview.views;
    await this.#scenes.load(preview);
    this.#redraw();
  }

  painted(area: CellArea): void {
    this.#terrain?.repaint(area);
  }

  /** Follows the plan when it moves, or looks at the `worked` point when that is out of sight. */
  follow({ middle, scale, width, height }: Viewport, worked: Point | undefined): void {
    const { target } = this.#controls;
    const followed = [...middle, scale].join();
    const isNew = worked && worked !== this.#worked;
    const isFar = isNew && Math.hypot(worked[0] - target.x, worked[1] - target.z) > this.#range / 2;
    this.#worked = worked;
    if (followed === this.#followed && !isFar) return;
    this.#followed = followed;
    const [x, z] = isFar ? worked : middle;
    const away = this.#camera.position.clone().sub(target);
    target.set(x, this.#editor.ground?.heightAt(x, z) ?? target.y, z);
    this.#camera.position.copy(target).add(away.setLength((1.9 * Math.min(width, height)) / scale));
    this.#controls.update();
  }

  refresh(): void {
    const { draft, selectedId, looks } = this.#editor;
    const { clientWidth, clientHeight } = this.#renderer.domElement;
    const [{ target }, { position }] = [this.#controls, this.#camera];
    if (draft.terrain !== (this.#terrain?.terrain ?? null)) {
      this.#terrain?.dispose();
      this.#terrain = draft.terrain && new TerrainRenderer(draft.terrain, this.#noise, { value: 0 });
      if (this.#terrain) this.#scene.add(this.#terrain.group);
    }
    // Without a GPU, rendering is slow enough to make a drag stutter.
    if (this.#isSoftware && this.#editor.isDragging) return;
    const distance = position.distanceTo(target);
    const range = this.#range;
    const hasGrown = this.#terrain?.update(target.x, target.z, range);
    if (this.#terrain?.waiting) this.#editor.refresh();
    const state = [clientWidth, clientHeight, draft.map, selectedId, looks, ...position, ...target];
    if (!hasGrown && state.every((part, index) => part === this.#shown[index])) return;
    if (clientWidth !== this.#shown[0] || clientHeight !== this.#shown[1]) this.#fit(clientWidth, clientHeight);
    this.#shown = state;
    this.#items.update(target, range);
    Object.assign(this.#fog, { near: distance + range * 0.3, far: distance + range * 0.9 });
    const half = 8 + distance * 0.7;
    Object.assign(this.#sun.shadow.camera, { left: -half, right: half, top: half, bottom: -half, far: 600 });
    this.#sun.shadow.camera.updateProjectionMatrix();
    this.#sun.shadow.normalBias = half / 500;
    this.#sun.target.position.copy(target);
    // The game's sun, turned to light the side that the camera starts on.
    this.#sun.position.copy(target).addScaledVector(new Vector3(-1, 1, -1).multiply(TOWARD_SUN), 300);
    this.#renderer.render(this.#scene, this.#camera);
  }

  get #range(): number {
    const wanted = 60 + 2 * this.#camera.position.distanceTo(this.#controls.target);
    return Math.min(this.#isSoftware ? SIGHT.softwareRange : SIGHT.range, wanted);
  }

  #fit(width: number, height: number): void {
    const ratio = Math.min(2, devicePixelRatio);
    const size = this.#renderer.getSize(new Vector2());
    if (size.x !== width || size.y !== height) this.#renderer.setDrawingBufferSize(width, height, ratio);
    this.#camera.aspect = width / Math.max(1, height);
    this.#camera.updateProjectionMatrix();
  }

  #redraw(): void {
    this.#shown = [];
    this.#editor.refresh();
  }
}
