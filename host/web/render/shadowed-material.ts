import { type IUniform, ShaderMaterial, UniformsLib, UniformsUtils } from "three";
import { forEachLamp, LAMP_UNIFORMS } from "./lamps.ts";
import { SKY_UNIFORMS, TOWARD_SUN } from "./sky.ts";

/** Offsets a ground in depth, so that a floor that a mod lays flush with it is drawn over it. */
export const BEHIND = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 2 };

/** GLSL: the declarations, and the body of `main`. */
type Shader = readonly [head: string, main: string];

/** Each function gives a factor on a surface's colour, which is 1 for level ground in noon's sun. */
const LIGHT = `
uniform vec3 towardLight, directLight, ambientLight;
varying vec3 viewPosition;

vec3 lamplightOn(vec3 normal) {
  vec3 sum = vec3(0.0);
  #if NUM_HEMI_LIGHTS > 0
  vec3 turned = mat3(viewMatrix) * normal;
${forEachLamp("lamps[0].y", (lamp) => `sum += lampIrradiance(${lamp}, viewPosition, turned) * lamps[${3 * lamp + 2}].w;`)}
  // These materials have no tone mapping, so a near lamp is kept from burning them white.
  sum /= PI + 0.6 * max3(sum);
  #endif
  return sum;
}

// shade is the light that is left in noon's shadows.
vec3 lightOn(vec3 normal, vec3 shade) {
  float sunlit = saturate(dot(normal, towardLight) / ${TOWARD_SUN.y}) * getShadowMask();
  return shade * ambientLight + (1.0 - shade) * directLight * sunlit + lamplightOn(normal);
}`;

/** A material with fog, lamps and the sun's shadows, but without three.js's lighting, which would be most of a frame's cost. */
export function shadowedMaterial(vertex: Shader, fragment: Shader, uniforms: Record<string, IUniform>): ShaderMaterial {
  const vertexShader = `
#include <common>
#include <fog_pars_vertex>
#include <shadowmap_pars_vertex>
varying vec3 viewPosition;
${vertex[0]}
void main() {
  ${vertex[1]}
  #include <beginnormal_vertex>
  #include <defaultnormal_vertex>
  #include <begin_vertex>
  #include <project_vertex>
  #include <worldpos_vertex>
  #include <shadowmap_vertex>
  #include <fog_vertex>
  viewPosition = mvPosition.xyz;
}`;
  const fragmentShader = `
#include <common>
#include <fog_pars_fragment>
#include <lights_pars_begin>
#include <shadowmap_pars_fragment>
#include <shadowmask_pars_fragment>
${LIGHT}
${fragment[0]}
void main() {
  ${fragment[1]}
  #include <colorspace_fragment>
  #include <fog_fragment>
}`;
  const all = {
    ...UniformsUtils.merge([UniformsLib.lights, UniformsLib.fog]),
    ...SKY_UNIFORMS,
    ...LAMP_UNIFORMS,
    ...uniforms,
  };
  return new ShaderMaterial({ uniforms: all, vertexShader, fragmentShader, lights: true, fog: true });
}
