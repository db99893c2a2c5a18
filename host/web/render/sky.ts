import {
  BackSide,
  type BufferGeometry,
  Color,
  CylinderGeometry,
  Float32BufferAttribute,
  Group,
  Mesh,
  MeshBasicMaterial,
  ShaderMaterial,
  SphereGeometry,
  type Texture,
  Vector3,
} from "three";
import { type Lighting, noonLighting } from "../../page/lighting.ts";

const NOON = noonLighting();
export const TOWARD_SUN: Readonly<Vector3> = NOON.towardSun;
export const HAZE = `#${NOON.colors.haze.getHexString()}`;

/** The sky and the grounds share these. They are noon's until `lightSky` is called. */
export const SKY_UNIFORMS = {
  sun: { value: TOWARD_SUN.clone() },
  /** Toward the sun or the moon, whichever is up. */
  towardLight: { value: TOWARD_SUN.clone() },
  directLight: { value: NOON.colors.direct.clone() },
  ambientLight: { value: NOON.colors.ambient.clone() },
  zenith: { value: NOON.colors.zenith.clone() },
  haze: { value: NOON.colors.haze.clone() },
  hills: { value: NOON.colors.hills.clone() },
  sunset: { value: NOON.colors.sunset.clone() },
  /** In sRGB. */
  clouds: { value: NOON.colors.clouds.clone() },
  /** How brightly the sun shows, and the moon and the stars. */
  sunShows: { value: 1 },
  starsShow: { value: 0 },
};

export function lightSky({ towardSun, colors, amounts }: Lighting): void {
  const uniforms = SKY_UNIFORMS;
  uniforms.sun.value.copy(towardSun);
  uniforms.towardLight.value.copy(towardSun).multiplyScalar(towardSun.y < 0 ? -1 : 1);
  // The light fades at the horizon, so that the shadows do not jump as the moon takes over from the sun.
  uniforms.directLight.value.copy(colors.direct).multiplyScalar(Math.min(1, Math.abs(towardSun.y) * 12));
  uniforms.ambientLight.value.copy(colors.ambient);
  for (const name of ["zenith", "haze", "hills", "sunset"] as const) uniforms[name].value.copy(colors[name]);
  uniforms.clouds.value.copyLinearToSRGB(colors.clouds);
  uniforms.sunShows.value = amounts.clarity * (1 - amounts.night);
  uniforms.starsShow.value = amounts.night > 0.01 ? amounts.clarity * amounts.night : 0;
}

// Whatever can be is worked out per vertex, and in sRGB: without a GPU, the sky's pixels are most of a frame.
const vertexShader = (color: string): string => `
#include <colorspace_pars_fragment>
uniform vec3 sun, zenith, haze, hills, sunset;
attribute float clearness;
varying vec3 way, shade;
void main() {
  way = position;
  float nearSun = pow(0.5 + 0.5 * dot(normalize(position), sun), 6.0);
  shade = sRGBTransferOETF(vec4(${color}, 1.0)).rgb;
  gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0)).xyww;
}`;

const HILLS = {
  vertexShader: vertexShader("mix(haze, hills, clearness)"),
  fragmentShader: `
varying vec3 shade;
void main() { gl_FragColor = vec4(shade, 1.0); }`,
};

const DOME = {
  vertexShader: vertexShader("mix(haze, zenith, clearness) + sunset * nearSun * (1.0 - clearness)"),
  fragmentShader: `
uniform sampler2D noise;
uniform vec3 sun, clouds;
uniform float seconds, sunShows, starsShow;
varying vec3 way, shade;

vec3 moonAndStars(vec3 toward) {
  // At most one star in each cell of a grid, whose axis is the one that the sky turns about.
  vec3 axis = vec3(${new Vector3(1, 0, 1).cross(TOWARD_SUN).normalize().toArray()});
  vec3 grid = toward * mat3(sun, axis, cross(sun, axis)) * 60.0;
  vec3 random = fract(floor(grid) * vec3(0.1031, 0.103, 0.0973) + 0.37);
  random += dot(random, random.yxz + 33.33);
  random = fract((random.xxy + random.yxx) * random.zyx);
  float star = smoothstep(0.13, 0.03, distance(fract(grid), 0.2 + 0.6 * random)) * pow(fract(random.x * 37.0), 3.0);
  float fromMoon = distance(toward, -sun);
  float seas = textureLod(noise, (grid.yz + 9.0) * 0.045, 0.0).r;
  float moon = mix(star + 0.012 / (fromMoon + 0.03), 1.25 - 0.75 * seas, smoothstep(0.042, 0.039, fromMoon));
  return vec3(0.9, 0.93, 1.0) * moon * smoothstep(0.0, 0.15, toward.y);
}

void main() {
  vec3 fromSun = way - sun;
  vec3 color = shade + vec3(1.0, 0.9, 0.6) * 0.003 * sunShows / (dot(fromSun, fromSun) + 0.002);
  #ifdef STARS
  color += starsShow * moonAndStars(normalize(way));
  #endif
  float cloud = textureLod(noise, way.xz / (way.y + 0.22) * 0.16 + seconds * 0.0012, 0.0).r;
  vec3 white = clouds * mix(vec3(1.0), vec3(0.87, 0.91, 0.97), clamp(cloud * 5.0 - 3.1, 0.0, 1.0));
  gl_FragColor = vec4(mix(color, white, smoothstep(0.53, 0.64, cloud) * clamp(way.y * 6.0 - 0.3, 0.0, 0.95)), 1.0);
}`,
};

/** Sky, sun, moon, stars, clouds and far hills, at an endless distance. Below the horizon it leaves the clear colour. */
export function buildSky(noise: Texture, seconds: { value: number }): Group {
  const dome = new SphereGeometry(1, 31, 24, 0.1, Math.PI * 2, 0, Math.PI / 2);
  paint(dome, "clearness", (height) => [1 - Math.exp(-height * 5)]);
  const nightDome = dome.clone();
  const uniforms = { ...SKY_UNIFORMS, noise: { value: noise }, seconds };
  const layers = [
    [dome, DOME] as const,
    [nightDome, { ...DOME, defines: { STARS: true } }] as const,
    [hills(0.085, 1, 0.4), HILLS] as const,
    [hills(0.045, 4, 0.75), HILLS] as const,
  ];
  const meshes = layers.map(([geometry, shaders], index) => {
    const material = new ShaderMaterial({ uniforms, ...shaders, side: BackSide, depthWrite: false });
    return Object.assign(new Mesh(geometry, material), { renderOrder: 2 + index, frustumCulled: false });
  });
  // Stars have a shader of their own, so that they cost nothing by day. Both are compiled at once, and one draws nothing.
  (meshes[0] as Mesh).onBeforeRender = () => {
    const isNight = SKY_UNIFORMS.starsShow.value > 0;
    dome.setDrawRange(0, isNight ? 0 : Infinity);
    nightDome.setDrawRange(0, isNight ? Infinity : 0);
  };
  return new Group().add(...meshes);
}

/** A rough environment map: it gives ambient light, and is what metal reflects. */
export function buildEnvironment(): Mesh<SphereGeometry, MeshBasicMaterial> {
  const sphere = new SphereGeometry(1, 15, 16, 0.1);
  paint(sphere, "color", (height) =>
    blend("#eef3f5", height > 0 ? "#b4cff2" : "#8f9682", Math.min(1, Math.abs(height) * 3)).toArray(),
  );
  return new Mesh(sphere, new MeshBasicMaterial({ vertexColors: true, side: BackSide }));
}

/** A ring whose foot is lost in the haze. `height` is in radians above the horizon. */
function hills(height: number, phase: number, clarity: number): BufferGeometry {
  const ring = new CylinderGeometry(1, 1, 1, 239, 1, true, 0.1);
  const positions = ring.getAttribute("position");
  for (let vertex = 0; vertex < positions.count; vertex++) {
    const angle = Math.atan2(positions.getX(vertex), positions.getZ(vertex));
    const swell = [3, 7, 13, 23, 41].reduce(
      (sum, waves) => sum + Math.sin(waves * (angle + phase)) * waves ** -0.9,
      0.75,
    );
    positions.setY(vertex, positions.getY(vertex) > 0 ? height * swell : 0);
  }
  paint(ring, "clearness", (top) => [top > 0 ? clarity : 0]);
  return ring;
}

function paint(geometry: BufferGeometry, attribute: string, valueAt: (height: number) => number[]): void {
  const positions = geometry.getAttribute("position");
  const values = Array.from({ length: positions.count }, (_, vertex) => valueAt(positions.getY(vertex))).flat();
  geometry.setAttribute(attribute, new Float32BufferAttribute(values, values.length / positions.count));
}

function blend(from: string, to: string, share: number): Color {
  return new Color(from).lerp(new Color(to), share);
}
