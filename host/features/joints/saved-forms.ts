//   joint  ["<mod>", "<id>"] as JSON  SavedJoint
import * as z from "zod";
import { tuple } from "../../checkpoints/saved-forms.ts";

const number = z.number();
const vec3 = tuple(number, number, number);
const force = number.exactOptional();

/** `key` is its entity's `jointKey`, or null for the world. The pose is the joint's own, in that end's space. */
export type SavedEnd = z.infer<typeof end>;
const end = z.strictObject({ key: number.nullable(), position: vec3, rotation: tuple(number, number, number, number) });

export type SavedJoint = z.infer<typeof joint>;
const joint = z.strictObject({
  a: end,
  b: end,
  /** How far apart the two anchors were when they were measured. */
  span: number,
  /** As the script last gave them. */
  settings: z.strictObject({
    kind: z.literal(["fixed", "hinge", "slider", "ball", "rope", "spring"]),
    anchor: z.union([vec3, tuple(vec3, vec3)]).nullable(),
    axis: vec3.nullable(),
    limits: tuple(number, number).nullable(),
    motor: z
      .union([
        z.strictObject({ speed: number, force }),
        z.strictObject({ target: number, speed: number.exactOptional(), force }),
      ])
      .nullable(),
    length: number.nullable(),
    stiffness: number.nullable(),
    damping: number.nullable(),
  }),
});

export const JOINT_RECORDS = { joint };
