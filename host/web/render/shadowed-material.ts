import { type IUniform, ShaderMaterial, UniformsLib, UniformsUtils } from "three";

/** Offsets a ground in depth, so that a floor that a mod lays flush with it is drawn over it. */
export const BEHIND = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 2 };

/** GLSL: the declarations, and the body of `main`. */
type Shader = readonly [head: string, main: string];

/** A material with fog and the sun's shadows, but without three.js's lighting, which would be most of a frame's cost. */
export function shadowedMaterial(vertex: Shader, fragment: Shader, uniforms: Record<string, IUniform>): ShaderMaterial {
  const vertexShader = `
#include <common>
#include <fog_pars_vertex>
#include <shadowmap_pars_vertex>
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
}`;
  const fragmentShader = `
#include <common>
#include <fog_pars_fragment>
#include <lights_pars_begin>
#include <shadowmap_pars_fragment>
#include <shadowmask_pars_fragment>
${fragment[0]}
void main() {
  ${fragment[1]}
  #include <colorspace_fragment>
  #include <fog_fragment>
}`;
  const all = { ...UniformsUtils.merge([UniformsLib.lights, UniformsLib.fog]), ...uniforms };
  return new ShaderMaterial({ uniforms: all, vertexShader, fragmentShader, lights: true, fog: true });
}
