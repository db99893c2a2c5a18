import { BackSide, BoxGeometry, Color, Mesh, ShaderMaterial, type Texture, Vector3 } from "three";

/** Behind and beside a player who has just joined, so that what faces them is lit. */
export const TOWARD_SUN: Readonly<Vector3> = new Vector3(0.52, 0.68, -0.52).normalize();
export const HAZE = "#cfe6f2";

const VERTEX = `
varying vec3 way;
void main() {
  way = position;
  gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0)).xyww;
}`;

const FRAGMENT = `
uniform sampler2D noise;
uniform vec3 sun, haze, zenith, hills, below;
uniform float seconds;
varying vec3 way;

vec3 ridge(vec3 color, vec3 up, float row, float height, float clarity) {
  float top = height * (textureLod(noise, normalize(up.xz) * 0.42 + row, 0.0).r - 0.27);
  vec3 slope = mix(haze, hills, clarity * smoothstep(0.0, height * 0.3, up.y));
  return mix(slope, color, smoothstep(-0.001, 0.001, up.y - top));
}

void main() {
  vec3 up = normalize(way);
  float height = max(up.y, 0.0);
  vec3 color = mix(zenith, haze, exp(-height * 5.0));
  float sunward = max(dot(up, sun), 0.0);
  color += vec3(1.0, 0.85, 0.6) * (0.25 * pow(sunward, 24.0) + 3.0 * smoothstep(0.9988, 0.9993, sunward));

  float cloud = textureLod(noise, up.xz / (height + 0.22) * 0.16 + seconds * 0.0012, 0.0).r;
  vec3 white = mix(vec3(1.0), vec3(0.74, 0.81, 0.92), smoothstep(0.62, 0.85, cloud));
  color = mix(color, white, smoothstep(0.55, 0.66, cloud) * smoothstep(0.03, 0.2, height) * 0.92);

  if (up.y < 0.12) color = ridge(ridge(color, up, 0.13, 0.17, 0.42), up, 0.61, 0.09, 0.7);
  gl_FragColor = vec4(mix(color, below, smoothstep(0.0, 0.1, -up.y)), 1.0);
  #include <colorspace_fragment>
}`;

/** Sky, sun, clouds and far hills, at an endless distance. `below` is its colour under the horizon. */
export function buildSky(noise: Texture, below: Color, seconds = { value: 0 }): Mesh<BoxGeometry, ShaderMaterial> {
  const uniforms = {
    noise: { value: noise },
    sun: { value: TOWARD_SUN },
    haze: { value: new Color(HAZE) },
    zenith: { value: new Color("#3585e0") },
    hills: { value: new Color("#5c93ad") },
    below: { value: below },
    seconds,
  };
  const shaders = { uniforms, vertexShader: VERTEX, fragmentShader: FRAGMENT };
  const sky = new Mesh(new BoxGeometry(), new ShaderMaterial({ ...shaders, side: BackSide, depthWrite: false }));
  // After all that is opaque, so that only the pixels that show are shaded.
  sky.renderOrder = 2;
  sky.frustumCulled = false;
  return sky;
}
