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

/** Behind and beside a player who has just joined, so that what faces them is lit. */
export const TOWARD_SUN: Readonly<Vector3> = new Vector3(0.52, 0.68, -0.52).normalize();
export const HAZE = "#cfe6f2";

// Whatever can be is worked out per vertex, and in sRGB: without a GPU, the sky's pixels are most of a frame.
const VERTEX = `
attribute vec3 tint;
varying vec3 way, shade;
void main() {
  way = position;
  shade = tint;
  gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0)).xyww;
}`;

const HILLS = `
varying vec3 shade;
void main() { gl_FragColor = vec4(shade, 1.0); }`;

const DOME = `
uniform sampler2D noise;
uniform vec3 sun;
uniform float seconds;
varying vec3 way, shade;
void main() {
  vec3 fromSun = way - sun;
  vec3 color = shade + vec3(1.0, 0.9, 0.6) * 0.003 / (dot(fromSun, fromSun) + 0.002);
  float cloud = textureLod(noise, way.xz / (way.y + 0.22) * 0.16 + seconds * 0.0012, 0.0).r;
  vec3 white = mix(vec3(1.0), vec3(0.87, 0.91, 0.97), clamp(cloud * 5.0 - 3.1, 0.0, 1.0));
  gl_FragColor = vec4(mix(color, white, smoothstep(0.53, 0.64, cloud) * clamp(way.y * 6.0 - 0.3, 0.0, 0.95)), 1.0);
}`;

/** Sky, sun, clouds and far hills, at an endless distance. Below the horizon it leaves the clear colour. */
export function buildSky(noise: Texture, seconds: { value: number }): Group {
  const dome = new SphereGeometry(1, 31, 24, 0.1, Math.PI * 2, 0, Math.PI / 2);
  paint(dome, "tint", (height) => blend("#3585e0", HAZE, Math.exp(-height * 5)).convertLinearToSRGB());
  const uniforms = { noise: { value: noise }, sun: { value: TOWARD_SUN }, seconds };
  const layers = [
    [dome, DOME] as const,
    [hills(0.085, 1, 0.4), HILLS] as const,
    [hills(0.045, 4, 0.75), HILLS] as const,
  ];
  const meshes = layers.map(([geometry, fragmentShader], index) => {
    const material = new ShaderMaterial({
      uniforms,
      vertexShader: VERTEX,
      fragmentShader,
      side: BackSide,
      depthWrite: false,
    });
    return Object.assign(new Mesh(geometry, material), { renderOrder: 2 + index, frustumCulled: false });
  });
  return new Group().add(...meshes);
}

/** A rough environment map: it gives ambient light, and is what metal reflects. */
export function buildEnvironment(): Mesh<SphereGeometry, MeshBasicMaterial> {
  const sphere = new SphereGeometry(1, 15, 16, 0.1);
  paint(sphere, "color", (height) =>
    blend("#eef3f5", height > 0 ? "#b4cff2" : "#8f9682", Math.min(1, Math.abs(height) * 3)),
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
  paint(ring, "tint", (top) => blend(HAZE, "#5189a8", top > 0 ? clarity : 0).convertLinearToSRGB());
  return ring;
}

function paint(geometry: BufferGeometry, attribute: string, colorAt: (height: number) => Color): void {
  const positions = geometry.getAttribute("position");
  const colors = Array.from({ length: positions.count }, (_, vertex) => colorAt(positions.getY(vertex)).toArray());
  geometry.setAttribute(attribute, new Float32BufferAttribute(colors.flat(), 3));
}

function blend(from: string, to: string, share: number): Color {
  return new Color(from).lerp(new Color(to), share);
}
