import {
  type Color,
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  type Object3D,
  PlaneGeometry,
  ShaderMaterial,
  UniformsLib,
  UniformsUtils,
  type Vector3,
} from "three";

/** Position and size; colour and alpha; and how much it hides of what is behind it. */
const STRIDE = 9;
/** A glowing sprite adds its light, but also hides a little, or it would not show against the sky by day. */
const GLOW_HIDES = 0.35;

const vertexShader = `
#include <colorspace_pars_fragment>
uniform float fogNear, fogFar;
attribute vec4 place, tint;
attribute float hides;
varying vec2 corner;
varying vec4 color;
void main() {
  vec4 center = viewMatrix * vec4(place.xyz, 1.0);
  // A sprite fades in the fog, and at the eye, where it would only block the sight.
  float alpha = tint.a * smoothstep(0.2, 1.0, -center.z) * (1.0 - smoothstep(fogNear, fogFar, -center.z));
  color = vec4(sRGBTransferOETF(tint).rgb, hides) * alpha;
  corner = position.xy * 2.0;
  gl_Position = projectionMatrix * (center + vec4(position.xy * place.w * sign(alpha), 0.0, 0.0));
}`;

const fragmentShader = `
varying vec2 corner;
varying vec4 color;
void main() { gl_FragColor = color * (1.0 - smoothstep(0.0, 1.0, dot(corner, corner))); }`;

/** Soft discs that face the camera, all in one draw call. They are not sorted. */
export class Sprites {
  readonly #geometry = new InstancedBufferGeometry();
  readonly #buffer: InstancedInterleavedBuffer;
  #count = 0;

  constructor(parent: Object3D, capacity: number) {
    this.#buffer = new InstancedInterleavedBuffer(new Float32Array(capacity * STRIDE), STRIDE);
    this.#buffer.setUsage(DynamicDrawUsage);
    const square = new PlaneGeometry();
    this.#geometry.instanceCount = 0;
    this.#geometry
      .setIndex(square.index)
      .setAttribute("position", square.getAttribute("position"))
      .setAttribute("place", new InterleavedBufferAttribute(this.#buffer, 4, 0))
      .setAttribute("tint", new InterleavedBufferAttribute(this.#buffer, 4, 4))
      .setAttribute("hides", new InterleavedBufferAttribute(this.#buffer, 1, 8));
    const material = new ShaderMaterial({
      ...{ vertexShader, fragmentShader, uniforms: UniformsUtils.clone(UniformsLib.fog), fog: true },
      // With premultiplied alpha, one blend mode does for both glowing and plain sprites.
      ...{ transparent: true, premultipliedAlpha: true, depthWrite: false },
    });
    // It is drawn after water and glass, and also while empty, so that its shader is compiled before the first burst.
    parent.add(Object.assign(new Mesh(this.#geometry, material), { frustumCulled: false, renderOrder: 10 }));
  }

  add({ x, y, z }: Vector3, size: number, { r, g, b }: Color, alpha: number, glows: boolean): void {
    this.#buffer.array.set([x, y, z, size, r, g, b, alpha, glows ? GLOW_HIDES : 1], this.#count++ * STRIDE);
  }

  /** Shows those that were added since the last call. */
  flush(): void {
    this.#geometry.instanceCount = this.#count;
    this.#buffer.needsUpdate = true;
    this.#count = 0;
  }
}
