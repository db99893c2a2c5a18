import {
  BoxGeometry,
  BufferGeometry,
  CapsuleGeometry,
  CylinderGeometry,
  DoubleSide,
  EdgesGeometry,
  Float32BufferAttribute,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
} from "three";
import type { SeenCollider, SeenShape, Sight } from "../../wire/dev.ts";

const COLORS = {
  solid: "#00f0ff",
  dynamic: "#ff9d00",
  zone: "#ff3fc8",
  player: "#8f9bff",
  map: "#c8d0dc",
  aimed: "#fff200",
};

/** With more edges, opaque lines would hide the model inside them, so faint lines are used. */
const DENSE_EDGES = 150;

interface Paint {
  readonly line: LineBasicMaterial;
  readonly faint: LineBasicMaterial;
  readonly fill: MeshBasicMaterial;
}

/** Draws the outlines of the host's colliders, and its features' lines, on top of everything. Invisible entities are filled in too. */
export class Outlines {
  readonly group = Object.assign(new Group(), { visible: false });
  readonly #shapes = new Map<string, { readonly faces: BufferGeometry; readonly edges: BufferGeometry }>();
  readonly #paints = new Map<string, Paint>();
  readonly #lines: BufferGeometry[] = [];
  #shown = "";

  get known(): string[] {
    return [...this.#shapes.keys()];
  }

  /** Returns whether the picture has changed. */
  show({ colliders, shapes, lines }: Sight): boolean {
    for (const [name, shape] of Object.entries(shapes)) {
      const faces = geometryOf(shape);
      this.#shapes.set(name, { faces, edges: new EdgesGeometry(faces) });
    }
    const shown = JSON.stringify([colliders, lines]);
    if (shown === this.#shown) return false;
    this.#shown = shown;
    this.group.clear();
    for (const collider of colliders) this.#add(collider);
    for (const geometry of this.#lines.splice(0)) geometry.dispose();
    for (const { color, ends } of lines) {
      const geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute([...ends], 3));
      this.#lines.push(geometry);
      this.group.add(new LineSegments(geometry, this.#paint(color).line));
    }
    const used = new Set(colliders.map(({ shape }) => shape));
    for (const [name, { faces, edges }] of this.#shapes) {
      if (used.has(name)) continue;
      for (const geometry of [faces, edges]) geometry.dispose();
      this.#shapes.delete(name);
    }
    return true;
  }

  #add({ shape, position, rotation, kind, invisible, aimed }: SeenCollider): void {
    const geometry = this.#shapes.get(shape);
    if (!geometry) return;
    const { line, faint } = this.#paint(COLORS[aimed ? "aimed" : kind]);
    const isDense = geometry.edges.getAttribute("position").count > DENSE_EDGES * 2;
    const outline = new LineSegments(geometry.edges, isDense ? faint : line);
    if (invisible) outline.add(new Mesh(geometry.faces, this.#paint(COLORS[kind]).fill));
    outline.position.set(...position);
    outline.quaternion.set(...rotation);
    outline.renderOrder = aimed ? 2 : 1;
    this.group.add(outline);
  }

  #paint(color: string): Paint {
    const common = { color, transparent: true, depthWrite: false, fog: false, toneMapped: false };
    const paint = this.#paints.get(color) ?? {
      line: new LineBasicMaterial({ ...common, depthTest: false }),
      faint: new LineBasicMaterial({ ...common, depthTest: false, opacity: 0.14 }),
      fill: new MeshBasicMaterial({ ...common, opacity: 0.16, side: DoubleSide }),
    };
    this.#paints.set(color, paint);
    return paint;
  }
}

function geometryOf(shape: SeenShape): BufferGeometry {
  if (shape.kind === "box") return new BoxGeometry(...shape.size).translate(...shape.center);
  if (shape.kind === "mesh") {
    const positions = new Float32BufferAttribute([...shape.positions], 3);
    return new BufferGeometry().setAttribute("position", positions).setIndex([...shape.indices]);
  }
  const { radius, length } = shape;
  return shape.kind === "capsule"
    ? new CapsuleGeometry(radius, length, 4, 12)
    : new CylinderGeometry(radius, radius, length, 16);
}
