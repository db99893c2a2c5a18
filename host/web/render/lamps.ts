// Lamps are uniforms that every lit shader reads. three.js's own point and spot lights are not used, because it
// compiles their number into each shader: a change stalls the page, and an unused one still costs every pixel.
import { type Camera, HemisphereLight, type Object3D, ShaderChunk, ShaderLib, Vector3 } from "three";
import type { Lamp } from "../../page/lighting.ts";

export const MAX_LAMPS = 8;
/** The brightness of a lamp whose intensity is 1. */
const CANDELA = 14;
/** A spot fades over this share of its cone. */
const PENUMBRA = 0.5;

/**
 * First the number of lamps, and of those that light the ground. Then for each lamp, in view space: its position and the
 * inverse square of its range; its colour and its factor on the ground; its direction, scaled, and an offset, which give the cone.
 * three.js copies uniforms for each material, but shares a typed array.
 */
export const LAMP_UNIFORMS = { lamps: { value: new Float32Array(4 * (1 + 3 * MAX_LAMPS)) } };

/**
 * Shaders have code for `LAMPS_PER_SWITCH` lamps for each of these in the scene. It gives no light: three.js puts the number
 * of such lights into each shader and its cache key, and has no other way to define something for a whole scene.
 */
export const createLampSwitch = (): Object3D => new HemisphereLight(0, 0, 0);
export const LAMPS_PER_SWITCH = 4;

/** GLSL that runs a statement for the first `count` lamps. It is unrolled, since a variable index is slow without a GPU. */
export function forEachLamp(count: string, statement: (lamp: number) => string): string {
  const blocks = Array.from({ length: MAX_LAMPS }, (_, lamp) => [
    `#if NUM_HEMI_LIGHTS > ${Math.floor(lamp / LAMPS_PER_SWITCH)}`,
    `if (${count} > ${lamp}.5) ${statement(lamp)}`,
    "#endif",
  ]);
  return blocks.flat().join("\n");
}

const DECLARATIONS = `
uniform vec4 lamps[${1 + 3 * MAX_LAMPS}];

// A software renderer runs both sides of a branch, so it runs this for unlit lamps too. So it is kept short.
vec3 lampIrradiance(const in int lamp, const in vec3 position, const in vec3 normal) {
  vec4 place = lamps[3 * lamp + 1], cone = lamps[3 * lamp + 3];
  vec3 toLamp = place.xyz - position;
  float squared = max(dot(toLamp, toLamp), 0.01), nearness = inversesqrt(squared);
  float reach = saturate(1.0 - pow2(squared * place.w)) * saturate(dot(cone.xyz, toLamp) * nearness + cone.w) * nearness;
  return lamps[3 * lamp + 2].rgb * (reach * reach * max(0.0, dot(normal, toLamp)) * nearness);
}`;

// Lamps make no highlights. Their light counts as reflected too, or it would not show on metal.
const LOOP = `
#if NUM_HEMI_LIGHTS > 0
vec3 lamplight = vec3(0.0);
${forEachLamp("lamps[0].x", (lamp) => `lamplight += lampIrradiance(${lamp}, geometryPosition, geometryNormal);`)}
#ifdef RE_IndirectDiffuse
irradiance += lamplight;
#endif
#ifdef RE_IndirectSpecular
radiance += lamplight * RECIPROCAL_PI;
#endif
#endif`;

ShaderChunk.lights_pars_begin += DECLARATIONS;
ShaderChunk.lights_fragment_begin += LOOP;
for (const shader of [ShaderLib.physical, ShaderLib.lambert]) Object.assign(shader.uniforms, LAMP_UNIFORMS);

/** Call before each frame is drawn. `darkness` is from 0 to 1. */
export function writeLamps(lamps: readonly Lamp[], { matrixWorldInverse }: Camera, darkness: number): void {
  const out = LAMP_UNIFORMS.lamps.value;
  const onGround = (lamp: Lamp): number => (lamp.isMapLamp ? darkness : 1);
  const sorted = lamps.slice(0, MAX_LAMPS).sort((a, b) => onGround(b) - onGround(a));
  out.set([sorted.length, sorted.filter((lamp) => onGround(lamp) > 0).length]);
  const vector = new Vector3();
  for (const [index, lamp] of sorted.entries()) {
    const { position, range, color, direction, coneCosine } = lamp;
    const at = 4 * (1 + 3 * index);
    out.set([...vector.copy(position).applyMatrix4(matrixWorldInverse), range ** -2], at);
    out.set([color.r * CANDELA, color.g * CANDELA, color.b * CANDELA, onGround(lamp)], at + 4);
    const slope = 1 / ((1 - coneCosine) * PENUMBRA);
    vector.copy(direction).transformDirection(matrixWorldInverse).multiplyScalar(-slope);
    out.set(coneCosine > -1 ? [...vector, -coneCosine * slope] : [0, 0, 0, 1], at + 8);
  }
}
