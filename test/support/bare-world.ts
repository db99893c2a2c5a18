import { SphereGeometry } from "three";
import { DEFAULT_LIMITS } from "../../host/content/config.ts";
import { MovementSystem } from "../../host/features/movement/system.ts";
import { loadPhysics } from "../../host/physics/physics.ts";
import { World } from "../../host/world/world.ts";

await loadPhysics();

/** An archetype of the mod "t:a": a solid, scripted cube unless `more` says otherwise. */
export function archetypeOf(more = {}, size = [1, 1, 1]) {
  return {
    ...{ name: "t:a/archetype/thing", mod: "t:a", form: { kind: "shape", shape: { kind: "box", size }, color: 0 } },
    ...{ replication: "dynamic", interact: false, contact: false, solid: true, visible: true, body: "scripted" },
    ...{ mass: null, friction: 0.5, restitution: 0, ...more },
  };
}

/** A scene with a ball a metre wide, of about twice `segments` squared triangles, at each of the positions. */
export function ballScene(segments: number, positions = [[0, 0, 0]]) {
  const { attributes, index } = new SphereGeometry(0.5, segments, segments);
  const node = { name: "", parent: -1, rotation: [0, 0, 0, 1], scale: [1, 1, 1], mesh: 0 };
  const scene = {
    nodes: positions.map((position, fileIndex) => ({ ...node, position, fileIndex })),
    meshes: [{ positions: attributes.position.array, indices: new Uint32Array(index.array) }],
    ...{ bounds: null, drawnBounds: null, triangles: 0, animations: [] },
  };
  return { hash: "", references: [], scene };
}

/** A world with no scripts, in this process. Mods are only numbers here. Close it. */
export function bareWorld(archetypes, scenes = [], limits = {}, alwaysInRapier = undefined, ground = { kind: "flat" }) {
  const warnings = [];
  const open = new Set();
  const ignore = () => {};
  const listener = {
    ...{ spawned: ignore, despawned: ignore, released: ignore, changedByOther: ignore },
    touched: (touch, started) => (started ? open.add(touch) : open.delete(touch)),
    warn: (mod, _topic, message) => warnings.push(`${mod}: ${message}`),
  };
  const content = {
    archetypes,
    scenes,
    map: { ground, spawns: [{ position: [0, 0, 0], yaw: 0 }], markers: [] },
  };
  const world = new World(content, listener, () => ({ ...DEFAULT_LIMITS, ...limits }), alwaysInRapier);
  const movement = new MovementSystem({ host: { world, events: { sendToOwnerAndDeclarer: ignore } } });
  world.observers.push(movement);
  return {
    world,
    warnings,
    /** The touches that have started and not ended. */
    open,
    spawn: (count, archetype, place, { mod = 0, scale = (_) => [1, 1, 1] } = {}) =>
      Array.from({ length: count }, (_, at) =>
        world.spawn(archetype, mod, [...place(at), 0, 0, 0, 1, ...scale(at)], 0),
      ),
    /** How many of them have their colliders. */
    built: (slots) => slots.filter((slot) => world.colliders.instanceOf(slot)).length,
    step(ticks = 1) {
      for (let done = 0; done < ticks; done++) {
        world.tick++;
        world.workload.nextTick();
        world.despawnExpired();
        movement.tick();
        world.attachments.tick();
        world.step();
        world.endTick();
      }
    },
    [Symbol.dispose]: () => world.close(),
  };
}

/** Places on a square lattice. */
export function lattice(count: number, gap: number, y = 0.5) {
  const side = Math.ceil(Math.sqrt(count));
  return (at: number) => [(at % side) * gap, y, Math.floor(at / side) * gap];
}
