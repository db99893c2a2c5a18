import { type Color, Mesh, PlaneGeometry, type Texture } from "three";
import { BEHIND, shadowedMaterial } from "./shadowed-material.ts";

/** The ground follows the viewer in steps of this many metres, over which its pattern repeats. */
export const GROUND_PERIOD = 192;
const SIDE = GROUND_PERIOD * 24;

const VARYING = "varying vec2 place;";

const FRAGMENT = `
  vec3 broad = texture2D(noise, place / 64.0).rgb;
  float grain = texture2D(noise, place / 3.0).g;
  vec3 ground = color * mix(vec3(0.74, 0.84, 0.92), vec3(1.42, 1.22, 0.92), smoothstep(0.25, 0.8, broad.r));
  ground *= 0.62 + 0.42 * grain + 0.34 * broad.g;

  // Squares of two metres give a sense of size and speed, and fade before they could shimmer.
  vec2 blur = fwidth(place) + 0.01;
  vec2 side = clamp((abs(fract(place / 4.0 + 0.25) - 0.5) - 0.25) * 8.0 / blur, -1.0, 1.0) * saturate(1.0 - blur);
  ground *= 1.0 + 0.045 * side.x * side.y;

  gl_FragColor = vec4(ground * lightOn(vec3(0.0, 1.0, 0.0), vec3(0.33, 0.42, 0.6)), 1.0);`;

/** Endless flat ground with its top at y = 0. It keeps `color`, which may be changed later. */
export function buildGround(noise: Texture, color: Color): Mesh {
  const material = shadowedMaterial(
    [VARYING, "place = position.xz;"],
    [`uniform sampler2D noise; uniform vec3 color; ${VARYING}`, FRAGMENT],
    { noise: { value: noise }, color: { value: color } },
  );
  // Rotated, because software rasterisers fail on a vertex exactly in the camera's plane, as at the spawn.
  const plane = new PlaneGeometry(SIDE, SIDE, 9, 9).rotateX(-Math.PI / 2).rotateY(0.3);
  const ground = new Mesh(plane, Object.assign(material, BEHIND));
  ground.receiveShadow = true;
  ground.renderOrder = 1;
  return ground;
}
