import {
  AmbientLight,
  Color,
  DirectionalLight,
  Fog,
  NeutralToneMapping,
  PerspectiveCamera,
  PMREMGenerator,
  Quaternion,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import type { Vec3 } from "../../../sdk/vectors.ts";
import { type Lamp, type Lighting, type LightingTarget, noonLighting } from "../../page/lighting.ts";
import type { Aim } from "../../wire/peer-messages.ts";
import type { PageMap } from "../content/page-map.ts";
import { createLampSwitch, LAMPS_PER_SWITCH, MAX_LAMPS, writeLamps } from "./lamps.ts";
import { Landscape } from "./landscape.ts";
import { noiseTexture } from "./noise.ts";
import { Quality } from "./quality.ts";
import { buildEnvironment, buildSky, HAZE, lightSky, SKY_UNIFORMS } from "./sky.ts";

const SUN_DISTANCE = 120;
const SUN_COLOR = new Color("#fff1d8");
/** The environment map's intensity at noon, and the plain ambient light that is as bright. */
const AMBIENT = { mapped: 0.75, plain: 1.6 } as const;
const UNDERWATER = { color: "#1f6f93", metres: 14 } as const;
const MAX_PIXEL_RATIO = 2;
/** In degrees. */
const MAX_WIDENED_FOV = 110;

/** The renderer and all that is there before any entity: sky, sun, ground and the camera. */
export class Stage implements LightingTarget {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(62, 1, 0.1, 2500);
  readonly renderer: WebGLRenderer;
  /** Whether the browser draws without a GPU. */
  readonly software = drawsInSoftware();

  readonly maxLamps: number;
  readonly quality: Quality;
  /** The field of view that the player has chosen, in degrees. */
  fov = 62;

  readonly #noise = noiseTexture();
  readonly #fog = new Fog(HAZE, 30, 200);
  readonly #sun = new DirectionalLight(SUN_COLOR, 2.3);
  /** The environment map can only be dimmed, so this adds the colour of the ambient light. */
  readonly #tint = new AmbientLight(0, AMBIENT.plain);
  readonly #background = new Color(HAZE);
  readonly #seconds = { value: 0 };
  readonly landscape = new Landscape(this.#noise, this.#seconds);
  /** The visible distance above water. */
  #range = 200;
  #lighting = noonLighting();
  #lamps: readonly Lamp[] = [];
  #expectsLamps = false;
  #fitted = "";
  /** The window size and camera of the last frame drawn. */
  #shown = "";

  /** Throws when the browser has no WebGL 2. `quality` is the name of a level to keep to, if any. */
  constructor(canvas: HTMLCanvasElement, quality: string | null) {
    this.renderer = new WebGLRenderer({ canvas, antialias: !this.software || quality === "high" });
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.shadowMap.enabled = true;
    this.quality = new Quality(quality, this.software);
    this.maxLamps = this.software && quality !== "high" ? LAMPS_PER_SWITCH : MAX_LAMPS;
    this.#sun.castShadow = true;
    Object.assign(this.#sun.shadow, { radius: 2, bias: -0.0002 });
    this.camera.rotation.order = "YXZ";
    this.scene.fog = this.#fog;
    this.scene.background = this.#background;
    this.scene.add(buildSky(this.#noise, this.#seconds), this.landscape.group, this.#sun, this.#sun.target, this.#tint);
    // On a GPU, lamps that are not lit cost nothing.
    if (!this.software) this.expectLamps();
    this.#light();
    canvas.addEventListener("webglcontextrestored", () => this.#light());
  }

  setWorld(map: PageMap, viewDistance: number): void {
    this.#shown = "";
    this.landscape.show(map);
    // Things come into view inside the fog, not out of thin air.
    this.#range = Math.min(2000, viewDistance * 1.15);
  }

  get visibleDistance(): number {
    return this.#range;
  }

  get ambient(): Color {
    return this.#lighting.colors.ambient;
  }

  setLighting(lighting: Lighting): void {
    this.#lighting = lighting;
  }

  expectLamps(): void {
    if (this.#expectsLamps) return;
    this.#expectsLamps = true;
    this.scene.add(...Array.from({ length: this.maxLamps / LAMPS_PER_SWITCH }, createLampSwitch));
  }

  setLamps(lamps: readonly Lamp[]): void {
    if (lamps.length > 0) this.expectLamps();
    this.#lamps = lamps;
  }

  /** Fog goes by depth, so at the picture's edges one sees further. */
  get drawRange(): number {
    return this.#range * 1.3;
  }

  /** Forces the next frame to be drawn, after a change that `draw` does not know of. */
  redraw(): void {
    this.#shown = "";
  }

  /** In metres: the fog hides all that is further. */
  get fogFar(): number {
    return this.#fog.far;
  }

  look(eye: Vec3, { yaw, pitch }: Aim, degrees = this.fov): void {
    const fov = widenForPortrait(degrees);
    if (this.camera.fov !== fov) {
      Object.assign(this.camera, { fov }).updateProjectionMatrix();
      this.redraw();
    }
    this.camera.position.set(...eye);
    // A camera looks along its own -z.
    this.camera.rotation.set(pitch, yaw + Math.PI, 0);
    this.camera.updateMatrixWorld();
  }

  /** `elapsedMs` is the time since the frame before, and `changed` whether anything in the scene has since then. */
  draw(elapsedMs: number, changed: boolean): void {
    const viewpoint = [
      innerWidth,
      innerHeight,
      ...this.camera.matrixWorld.elements.map((part) => Math.round(part * 2000)),
    ].join();
    const grown = this.landscape.update(this.camera.position, this.drawRange);
    // Without a GPU, a frame is not drawn just to move the clouds.
    if (this.software && !changed && !grown && viewpoint === this.#shown) return;
    this.#shown = viewpoint;
    this.quality.frame(elapsedMs);
    this.#seconds.value += elapsedMs / 1000;
    this.#fit();
    this.#applyLighting();
    this.#followWithSun();
    this.renderer.render(this.scene, this.camera);
  }

  #applyLighting(): void {
    const { colors, amounts } = this.#lighting;
    const { ambient, haze } = colors;
    lightSky(this.#lighting);
    this.#background.copy(haze);
    this.#sun.color.copy(SUN_COLOR).multiply(SKY_UNIFORMS.directLight.value);
    const white = Math.min(ambient.r, ambient.g, ambient.b);
    // Tone mapping darkens dim colours, so these materials need more of a dim light than the ground does.
    this.scene.environmentIntensity = AMBIENT.mapped * Math.max(white, white ** 0.7);
    this.#tint.color.copy(ambient).addScalar(-white);
    writeLamps(this.#lamps, this.camera, Math.max(0, 1 - ambient.g));

    const underwater = this.landscape.isUnderwater(this.camera.position);
    if (underwater) this.#fog.color.set(UNDERWATER.color).multiply(ambient);
    else this.#fog.color.copy(haze);
    this.#fog.far = Math.min(underwater ? UNDERWATER.metres : Infinity, this.#range * amounts.fogFar);
    this.#fog.near = underwater ? -UNDERWATER.metres / 3 : this.#range * amounts.fogNear;
  }

  #light(): void {
    const sky = buildEnvironment();
    this.#shown = "";
    const generator = new PMREMGenerator(this.renderer);
    this.scene.environment = generator.fromScene(new Scene().add(sky), 0, 0.1, 10, { size: 32 }).texture;
    for (const used of [generator, sky.geometry, sky.material]) used.dispose();
  }

  #fit(): void {
    const { scale, shadowSize, shadowMetres } = this.quality.level;
    const ratio = scale * Math.min(MAX_PIXEL_RATIO, devicePixelRatio);
    const fitted = [innerWidth, innerHeight, ratio, shadowSize].join();
    if (fitted === this.#fitted) return;
    this.#fitted = fitted;
    this.renderer.setDrawingBufferSize(Math.max(1, innerWidth), Math.max(1, innerHeight), ratio);
    this.camera.aspect = innerWidth / Math.max(1, innerHeight);
    this.camera.updateProjectionMatrix();

    const { shadow } = this.#sun;
    const half = shadowMetres / 2;
    Object.assign(shadow.camera, { left: -half, right: half, top: half, bottom: -half, far: SUN_DISTANCE * 2 });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = (1.5 * shadowMetres) / shadowSize;
    if (shadow.mapSize.x === shadowSize) return;
    shadow.mapSize.setScalar(shadowSize);
    shadow.map?.dispose();
    shadow.map = null;
  }

  /** Shadows cover what is ahead, and move by whole texels so that their edges do not crawl. */
  #followWithSun(): void {
    const { shadowSize, shadowMetres } = this.quality.level;
    const texel = shadowMetres / shadowSize;
    const turn = new Quaternion().copy(this.#sun.shadow.camera.quaternion);
    const center = this.camera.getWorldDirection(new Vector3()).multiplyScalar(shadowMetres * 0.3);
    center.add(this.camera.position).applyQuaternion(turn.clone().invert());
    center.divideScalar(texel).round().multiplyScalar(texel).applyQuaternion(turn);
    this.#sun.target.position.copy(center);
    this.#sun.position.copy(center).addScaledVector(SKY_UNIFORMS.towardLight.value, SUN_DISTANCE);
  }
}

/** Uses a throwaway context, because antialiasing is fixed when the real one is created. */
export function drawsInSoftware(): boolean {
  const gl = document.createElement("canvas").getContext("webgl2");
  const info = gl?.getExtension("WEBGL_debug_renderer_info");
  const name = String(info && gl?.getParameter(info.UNMASKED_RENDERER_WEBGL));
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return /swiftshader|llvmpipe|software|basic render/i.test(name);
}

/** The angle is from top to bottom, so an upright phone would otherwise show only a slit of the world. */
function widenForPortrait(degrees: number): number {
  if (innerWidth >= innerHeight || degrees >= MAX_WIDENED_FOV) return degrees;
  const half = Math.atan(Math.tan((degrees * Math.PI) / 360) * Math.sqrt(innerHeight / innerWidth));
  return Math.min(MAX_WIDENED_FOV, (half * 360) / Math.PI);
}
