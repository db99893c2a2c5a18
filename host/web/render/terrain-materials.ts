import { DoubleSide, type IUniform, type ShaderMaterial } from "three";
import { BEHIND, shadowedMaterial } from "./shadowed-material.ts";

const VARYINGS = `
varying vec3 local, world;
flat varying vec3 facing;
flat varying vec4 cells;
flat varying vec2 heights;`;

const VERTEX_HEAD = `${VARYINGS}
attribute vec4 span;
attribute vec2 ends;`;

const VERTEX = `
  local = position;
  world = (modelMatrix * vec4(position, 1.0)).xyz;
  facing = normal;
  cells = span;
  heights = ends;`;

const FRAGMENT_HEAD = `${VARYINGS}
uniform sampler2D noise, ground, details;
uniform float cellSize, levelHeight, waterBase, seconds;
uniform vec3 haze;

// Kept to the face's own cells, or its rim would take its neighbours' colours.
vec2 cellHere() { return clamp(floor(local.xz / cellSize), cells.xy, cells.zw - 1.0); }

// Metres to the nearest of the neighbours in a mask.
float distanceTo(float channel, vec2 within) {
  ivec4 mask = ivec4(channel * 255.0 + 0.5);
  vec4 sides = vec4(within.x, cellSize - within.x, within.y, cellSize - within.y);
  vec4 corners = sqrt(sides.xyxy * sides.xyxy + sides.zzww * sides.zzww);
  vec4 nearest = min(
    mix(sides, vec4(99.0), equal(mask & ivec4(1, 2, 4, 8), ivec4(0))),
    mix(corners, vec4(99.0), equal(mask & ivec4(16, 32, 64, 128), ivec4(0))));
  return min(min(nearest.x, nearest.y), min(nearest.z, nearest.w));
}`;

const GROUND = `
  vec2 cell = cellHere();
  vec4 block = texelFetch(ground, ivec2(cell), 0);
  vec4 detail = texelFetch(details, ivec2(cell), 0);
  vec2 within = local.xz - cell * cellSize;
  bool isTop = facing.y > 0.5;
  vec2 place = isTop ? world.xz : vec2(world.x + world.z, world.y * 2.5);
  vec3 broad = texture2D(noise, world.xz / 64.0).rgb;
  float grain = texture2D(noise, place / 3.0).g;
  float blur = length(fwidth(world));

  // What is green is taken for turf: it varies as a meadow does, and has soil below it.
  float turf = smoothstep(0.25, 0.5, 1.0 - max(block.r, block.b) / (block.g + 0.001));
  vec3 meadow = mix(vec3(0.74, 0.84, 0.92), vec3(1.42, 1.22, 0.92), smoothstep(0.25, 0.8, broad.r));
  vec3 color = block.rgb * mix(vec3(0.92 + 0.16 * broad.r), meadow, turf);
  float shade;
  if (isTop) {
    float tile = fract(sin(dot(floor(world.xz - within + cellSize * 0.5), vec2(12.99, 78.23))) * 437.58) - 0.5;
    color *= 1.0 + tile * mix(0.13, 0.06, turf) * saturate(1.0 - blur / cellSize);
    color *= 1.0 + 0.22 * (1.0 - smoothstep(0.02, 0.07 + blur, distanceTo(detail.r, within))) * saturate(1.0 - blur * 3.0);
    shade = mix(0.58, 1.0, smoothstep(-0.15, min(0.6, cellSize), distanceTo(block.a, within)));
  } else {
    float below = heights.y - world.y;
    float soil = smoothstep(-0.01 - blur, 0.01 + blur, below - 0.3 * grain + 0.03);
    color = mix(color, vec3(0.29, 0.17, 0.085) * (0.8 + 0.4 * broad.b), turf * soil);
    float course = abs(fract(world.y / levelHeight + 0.5) - 0.5) * levelHeight;
    color *= 1.0 - 0.2 * (1.0 - smoothstep(0.0, 0.02 + blur, course)) * saturate(1.0 - blur * 6.0) * step(0.05, below);
    shade = mix(0.68, 1.0, smoothstep(-0.1, 0.5, world.y - heights.x));
  }
  color *= mix(0.72 + 0.36 * grain + 0.2 * broad.g, 0.62 + 0.42 * grain + 0.34 * broad.g, turf);

  float sunk = detail.g > 0.0 ? max(0.0, waterBase + detail.g * 255.0 * levelHeight - world.y) : 0.0;
  color *= exp(-sunk * vec3(0.9, 0.35, 0.25));
  vec3 sky = isTop ? vec3(0.33, 0.42, 0.6) : vec3(0.47, 0.5, 0.6) + 0.06 * facing.z;
  gl_FragColor = vec4(color * shade * lightOn(facing, sky), 1.0);`;

const WATER = `
  vec2 cell = cellHere();
  vec4 detail = texelFetch(details, ivec2(cell), 0);
  vec2 place = facing.y > 0.5 ? world.xz : vec2(world.x + world.z, world.y * 0.3 + seconds * 0.4);
  vec3 swell = texture2D(noise, place / 9.0 + seconds * vec2(0.011, 0.007)).rgb;
  vec3 ripple = texture2D(noise, place.yx / 6.0 - seconds * vec2(0.009, 0.014)).rgb;
  vec3 normal = normalize(facing + vec3(swell.r - ripple.b, 0.0, ripple.r - swell.b) * 0.3);
  vec3 toEye = normalize(cameraPosition - world);
  float fresnel = pow(1.0 - abs(dot(normal, toEye)), 4.0);
  float lit = getShadowMask();
  vec3 light = 0.6 * ambientLight + 0.4 * lit * directLight + lamplightOn(normal);
  float deep = 1.0 - exp(-detail.b * 12.75 * 0.6);

  vec3 color = mix(vec3(0.06, 0.42, 0.5), vec3(0.02, 0.2, 0.42), deep) * light;
  color = mix(color, mix(vec3(0.22, 0.48, 0.85) * ambientLight, haze, fresnel), fresnel * 0.85);
  float glint = pow(saturate(dot(reflect(-toEye, normal), towardLight)), 180.0) * lit;
  float shore = distanceTo(detail.a, local.xz - cell * cellSize);
  float foam = 1.0 - smoothstep(0.0, 0.06, shore - min(0.3, cellSize * 0.5) * (swell.g + ripple.r - 0.6));
  float white = saturate(glint + foam * 0.6 * facing.y);
  gl_FragColor = vec4(mix(color, light, white), mix(mix(0.5, 0.8, deep), 1.0, max(fresnel, white)));`;

/** A terrain chunk's two materials. */
export function terrainMaterials(uniforms: Record<string, IUniform>): {
  ground: ShaderMaterial;
  water: ShaderMaterial;
} {
  const material = (fragment: string) => shadowedMaterial([VERTEX_HEAD, VERTEX], [FRAGMENT_HEAD, fragment], uniforms);
  return {
    ground: Object.assign(material(GROUND), BEHIND),
    water: Object.assign(material(WATER), {
      transparent: true,
      depthWrite: false,
      side: DoubleSide,
      forceSinglePass: true,
    }),
  };
}
