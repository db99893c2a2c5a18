// What an archetype's keys mean, whether one table or several have set them.
import { type Fault, noEffect } from "../../formats/diagnostic.ts";
import { type ArchetypeKeys, type Behaviour, DEFAULT_BEHAVIOUR, type DeclaredForm } from "./manifest.ts";

export const NEUTRAL_GREY = 0xa0a0a0ff;

export function behaviourOf({ scene, shape, color, collider, light, ...given }: ArchetypeKeys): Behaviour {
  return { ...DEFAULT_BEHAVIOUR, ...given };
}

export function formOf(keys: ArchetypeKeys): DeclaredForm | undefined {
  const { scene, shape, color, collider } = keys;
  if (!scene) return shape && { kind: "shape", shape, color: color ?? NEUTRAL_GREY };
  const { solid, body } = behaviourOf(keys);
  // A mesh is only a shell, and triggers and dynamic bodies must be volumes.
  const fallback = solid && body === "scripted" ? "mesh" : "hull";
  return { kind: "scene", file: scene, collider: collider ?? fallback, ...(color !== undefined && { color }) };
}

/** A warning, and the keys that cause it together. It belongs at the one that was set last, or else at the first. */
export interface Surprise {
  readonly keys: readonly [keyof ArchetypeKeys, ...(keyof ArchetypeKeys)[]];
  readonly fault: Fault;
}

export function findSurprises(keys: ArchetypeKeys): Surprise[] {
  const { visible, solid, contact, body, replication } = behaviourOf(keys);
  const surprises: Surprise[] = [];
  const warn = (causes: Surprise["keys"], fault: Fault) =>
    surprises.push({ keys: causes, fault: { severity: "warning", ...fault } });

  if (!visible && solid && contact) {
    warn(["visible", "solid", "contact"], {
      code: "invisible-wall",
      message: "this archetype reports touches, but it is an invisible wall: nobody can enter it",
      hint: "add solid = false to make it a zone that players pass through",
    });
  }
  if (body === "dynamic" && replication === "static") {
    warn(["replication", "body"], {
      code: "static-body",
      message: "physics moves this archetype, but peers are told where it is only once",
      hint: 'write replication = "dynamic"',
    });
  }
  if (keys.shape && keys.collider && !keys.scene)
    warn(["collider"], noEffect('"collider" has no effect: a shape is its own collider', "remove it"));
  if (keys.mass && keys.body === undefined) {
    const message = '"mass" has no effect: only scripts move this archetype';
    warn(["mass"], noEffect(message, 'add body = "dynamic", or remove it'));
  }
  return surprises;
}
