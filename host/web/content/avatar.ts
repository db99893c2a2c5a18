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
import { Model } from "./model.ts";

/** The golden angle, in turns: each next hue falls far from all before it. */
const HUE_STEP = 0.381966;
const LIMBS = { "left-leg": 1, "right-leg": -1, "left-arm": -1, "right-arm": 1 } as const;

/** The body of a player to whom no mod has given one: 1.8 m tall, with its origin at the feet. */
export function buildAvatar(): Model {
  const suit = new MeshStandardMaterial({ roughness: 0.55 });
  const trim = new MeshStandardMaterial({ color: "#e9eef3", roughness: 0.6, userData: { keepsColor: true } });
  const glass = new MeshStandardMaterial({ color: "#141c2b", roughness: 0.15, userData: { keepsColor: true } });
  const glow = new MeshStandardMaterial({ color: "#000000", emissive: "#9ff3ff", userData: { keepsColor: true } });
  const pill = (radius: number, length: number): BufferGeometry => new CapsuleGeometry(radius, length, 5, 14);
  const avatar = new Group();
  const add = (geometry: BufferGeometry, material: MeshStandardMaterial, at: Vec3, name = ""): void => {
    const mesh = new Mesh(geometry, material);
    mesh.position.set(...at);
    avatar.add(Object.assign(mesh, { name }));
  };
  add(pill(0.27, 0.28).scale(1, 1, 0.82), suit, [0, 0.92, 0]);
  add(pill(0.245, 0.06).rotateZ(Math.PI / 2), suit, [0, 1.555, 0]);
  add(pill(0.125, 0.17).rotateZ(Math.PI / 2), glass, [0, 1.57, 0.14]);
  add(pill(0.18, 0.18).scale(1.1, 1, 0.6), trim, [0, 1, -0.23]);
  for (const [side, x] of [["left", 1] as const, ["right", -1] as const]) {
    add(pill(0.022, 0.04), glow, [x * 0.075, 1.575, 0.252]);
    add(pill(0.105, 0.44).translate(0, -0.325, 0), trim, [x * 0.13, 0.65, 0], `${side}-leg`);
    const arm = pill(0.075, 0.38).translate(0, -0.22, 0);
    add(arm.rotateZ(x * 0.16), trim, [x * 0.3, 1.17, 0], `${side}-arm`);
  }
  return new Model(avatar);
}

/** Swings an avatar's limbs according to the distance that it walks. Each step returns whether they still swing. */
export function walkAnimation(avatar: Object3D) {
  let previous: { x: number; z: number; tick: number } | null = null;
  let [phase, swing] = [0, 0];
  return (x: number, z: number, tick: number): boolean => {
    const last = previous ?? { x, z, tick };
    previous = { x, z, tick };
    if (tick <= last.tick) return true;
    const walked = Math.hypot(x - last.x, z - last.z);
    const wanted = Math.min(0.75, (walked / (tick - last.tick)) * 12);
    phase += walked * 2.4;
    swing += (wanted - swing) * Math.min(1, (tick - last.tick) / 6);
    for (const [name, sign] of Object.entries(LIMBS)) {
      avatar.getObjectByName(name)?.rotation.set(sign * swing * Math.sin(phase), 0, 0);
    }
    return swing > 0.01;
  };
}

/** The colour that a mod gave a player, or else one that every peer picks alike from their number. */
export function playerColor({ number, color }: Pick<RosterEntry, "number" | "color">): string {
  return color ?? `#${new Color().setHSL(number * HUE_STEP, 0.8, 0.64, SRGBColorSpace).getHexString()}`;
}
