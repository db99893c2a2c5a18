import {
  type BufferGeometry,
  CapsuleGeometry,
  Color,
  Group,
  Mesh,
  MeshStandardMaterial,
  type Object3D,
  SRGBColorSpace,
} from "three";
import type { Vec3 } from "../../../sdk/vectors.ts";
import type { RosterEntry } from "../../wire/packet.ts";
import { buildAvatarClips, HIP_HEIGHT } from "./avatar-clips.ts";
import { Model } from "./model.ts";

/** The golden angle, in turns: each next hue falls far from all before it. */
const HUE_STEP = 0.381966;

/** The body of a player to whom no mod has given one: 1.8 m tall, with its origin at the feet. */
export function buildAvatar(): Model {
  const suit = new MeshStandardMaterial({ roughness: 0.55 });
  const trim = new MeshStandardMaterial({ color: "#e9eef3", roughness: 0.6, userData: { keepsColor: true } });
  const glass = new MeshStandardMaterial({ color: "#141c2b", roughness: 0.15, userData: { keepsColor: true } });
  const glow = new MeshStandardMaterial({ color: "#000000", emissive: "#9ff3ff", userData: { keepsColor: true } });
  const pill = (radius: number, length: number): BufferGeometry => new CapsuleGeometry(radius, length, 5, 14);
  const add = (
    parent: Object3D,
    geometry: BufferGeometry,
    material: MeshStandardMaterial,
    at: Vec3,
    name = "",
  ): Mesh => {
    const mesh = Object.assign(new Mesh(geometry, material), { name });
    mesh.position.set(...at);
    parent.add(mesh);
    return mesh;
  };
  const avatar = new Group();
  const hips = add(avatar, pill(0.27, 0.28).scale(1, 1, 0.82).translate(0, 0.27, 0), suit, [0, HIP_HEIGHT, 0], "hips");
  const skull = pill(0.245, 0.06).rotateZ(Math.PI / 2);
  const head = add(hips, skull.translate(0, 0.205, 0), suit, [0, 0.7, 0], "head");
  add(head, pill(0.125, 0.17).rotateZ(Math.PI / 2), glass, [0, 0.22, 0.14]);
  add(hips, pill(0.18, 0.18).scale(1.1, 1, 0.6), trim, [0, 0.35, -0.23]);
  for (const [side, x] of [["left", 1] as const, ["right", -1] as const]) {
    add(head, pill(0.022, 0.04), glow, [x * 0.075, 0.225, 0.252]);
    add(hips, pill(0.105, 0.44).translate(0, -0.325, 0), trim, [x * 0.13, 0, 0], `${side}-leg`);
    const arm = pill(0.075, 0.38).translate(0, -0.22, 0);
    add(hips, arm.rotateZ(x * 0.16), trim, [x * 0.3, 0.52, 0], `${side}-arm`);
  }
  return new Model(avatar, buildAvatarClips());
}

/** The colour that a mod gave a player, or else one that every peer picks alike from their number. */
export function playerColor({ number, color }: Pick<RosterEntry, "number" | "color">): string {
  return color ?? `#${new Color().setHSL(number * HUE_STEP, 0.8, 0.64, SRGBColorSpace).getHexString()}`;
}
