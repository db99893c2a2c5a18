import { type Color, Mesh, PlaneGeometry, ShaderMaterial, type Texture, UniformsLib, UniformsUtils } from "three";

/** The ground follows the viewer in steps of this many metres, over which its pattern repeats. */
export const GROUND_PERIOD = 192;
const SIDE = GROUND_PERIOD * 24;

const VERTEX = `
#include <common>
#include <fog_pars_vertex>
#include <shadowmap_pars_vertex>
varying vec2 place;
void main() {
  place = position.xz;
  #include <beginnormal_vertex>
  #include <defaultnormal_vertex>
  #include <begin_vertex>
  #include <project_vertex>
  #include <worldpos_vertex>
  #include <shadowmap_vertex>
  #include <fog_vertex>
}`;

// Flat and evenly lit, it needs none of the lighting that would make it most of a frame's cost.
const FRAGMENT = `
#include <common>
#include <fog_pars_fragment>
#include <lights_pars_begin>
#include <shadowmap_pars_fragment>
#include <shadowmask_pars_fragment>
uniform sampler2D noise;
uniform vec3 color;
varying vec2 place;
void main() {
  vec3 broad = texture2D(noise, place / 64.0).rgb;
  float grain = texture2D(noise, place / 3.0).g;
  vec3 ground = color * mix(vec3(0.74, 0.84, 0.92), vec3(1.42, 1.22, 0.92), smoothstep(0.25, 0.8, broad.r));
  ground *= 0.62 + 0.42 * grain + 0.34 * broad.g;

  // Squares of two metres give a sense of size and speed, and fade before they could shimmer.
  vec2 blur = fwidth(place) + 0.01;
  vec2 side = clamp((abs(fract(place / 4.0 + 0.25) - 0.5) - 0.25) * 8.0 / blur, -1.0, 1.0) * saturate(1.0 - blur);
  ground *= 1.0 + 0.045 * side.x * side.y;

  gl_FragColor = vec4(ground * mix(vec3(0.33, 0.42, 0.6), vec3(1.0), getShadowMask()), 1.0);
  #include <colorspace_fragment>
  #include <fog_fragment>
}`;

/** Endless flat ground with its top at y = 0. It keeps `color`, which may be changed later. */
export function buildGround(noise: Texture, color: Color): Mesh {
  const material = new ShaderMaterial({
    uniforms: {
      ...UniformsUtils.merge([UniformsLib.lights, UniformsLib.fog]),
      noise: { value: noise },
      color: { value: color },
    },
    vertexShader: VERTEX,
    fragmentShader: FRAGMENT,
    lights: true,
    fog: true,
    // Offset in depth, so that a floor that a mod lays flush with the ground is drawn over it.
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 2,
  });
  // Rotated, because software rasterisers fail on a vertex exactly in the camera's plane, as at the spawn.
  const plane = new PlaneGeometry(SIDE, SIDE, 9, 9).rotateX(-Math.PI / 2).rotateY(0.3);
  const ground = new Mesh(plane, material);
  ground.receiveShadow = true;
  ground.renderOrder = 1;
  return ground;
}
