import type { Camera, Vector3 } from "three";
import { byId, element, setText } from "../../page/dom.ts";
import type { Prediction } from "../../peer/prediction.ts";
import { playerColor } from "../content/avatar.ts";
import { type DrawnEntity, type EntityRenderer, worldBoundsOf } from "../render/entity-renderer.ts";
import { ModelClone } from "../render/model-clone.ts";
import { alphaOf } from "../render/tint.ts";

const SEEN_WITHIN_METRES = 50;
const MAX_LABELS = 64;

interface Label {
  readonly uid: number;
  readonly name: string;
  readonly color: string;
  readonly text: string;
  readonly point: Vector3;
}

/**
 * Names and labels that float over the world. They are the page's own text, so they are sharp at any quality. Solids
 * near the player hide them; only prediction knows where those are.
 */
export function updateLabels(
  entityRenderer: EntityRenderer,
  camera: Camera,
  fogFar: number,
  prediction: Prediction | null,
): void {
  const range = Math.min(SEEN_WITHIN_METRES, fogFar);
  const layer = byId("labels");
  const { x, y, z } = camera.position;
  const { elements } = camera.matrixWorld;
  const near: { drawn: DrawnEntity; distance: number }[] = [];
  for (const drawn of entityRenderer.labelled) {
    const [dx, dy, dz] = [drawn.pose[0] - x, drawn.pose[1] - y, drawn.pose[2] - z];
    const distance = Math.sqrt(dx * dx + dy * dy + dz * dz);
    const behind = dx * elements[8] + dy * elements[9] + dz * elements[10] > 3;
    // A labelled part may be far from its entity's origin.
    if ((distance < range && !behind) || drawn.entity.parts.size > 0) near.push({ drawn, distance });
  }
  near.sort((a, b) => a.distance - b.distance);
  const labels = near.slice(0, MAX_LABELS).flatMap(({ drawn }) => labelsOf(drawn, entityRenderer));

  let used = 0;
  for (const label of labels) {
    const distance = label.point.distanceTo(camera.position);
    const hides = (uid: number): boolean => uid !== label.uid && isOpaque(entityRenderer.all.get(uid));
    if (prediction?.isBlocked([x, y, z], label.point.toArray(), hides)) continue;
    const screen = label.point.project(camera);
    const inView = Math.abs(screen.z) < 1 && Math.abs(screen.x) < 1.2 && Math.abs(screen.y) < 1.2;
    if (inView && distance < range && used < MAX_LABELS) show(layer, used++, label, distance, range);
  }
  while (layer.childElementCount > used) layer.lastElementChild?.remove();
}

function show(
  layer: HTMLElement,
  index: number,
  { name, color, text, point }: Label,
  distance: number,
  range: number,
): void {
  const known = layer.children[index] as HTMLElement | undefined;
  const tag = known ?? layer.appendChild(element("div", "label", element("span"), element("b")));
  setText(tag.firstChild as Node, text);
  setText(tag.lastChild as Node, name);
  const [left, top] = [((1 + point.x) * innerWidth) / 2, ((1 - point.y) * innerHeight) / 2];
  const size = Math.max(0.65, Math.min(1.15, 3 / Math.sqrt(distance)));
  tag.style.transform = `translate(${left.toFixed(1)}px, ${top.toFixed(1)}px) scale(${size.toFixed(2)}) translate(-50%, -100%)`;
  tag.style.opacity = Math.min(1, 5 * (1 - distance / range)).toFixed(2);
  tag.style.zIndex = String(MAX_LABELS - index);
  tag.style.setProperty("--tint", color);
}

function labelsOf(drawn: DrawnEntity, { players }: EntityRenderer): Label[] {
  const { entity, drawing } = drawn;
  // An archetype that is declared invisible, such as a zone, shows its label. One hidden by a script does not.
  if (entity.visible === false && drawn.appearance.visible) return [];
  const labels: Label[] = [];
  const player = players.get(entity.uid);
  if (player || entity.label) {
    const { center, size } = worldBoundsOf(drawn);
    const point = center.setY(center.y + size.y / 2 + 0.02);
    labels.push({
      uid: entity.uid,
      name: player?.name ?? "",
      color: player ? playerColor(player) : "",
      text: entity.label,
      point,
    });
  }
  for (const [fileIndex, { label }] of entity.parts) {
    const point = label && drawing instanceof ModelClone && drawing.topOf(fileIndex);
    if (point) labels.push({ uid: entity.uid, name: "", color: "", text: label, point });
  }
  return labels;
}

function isOpaque(drawn: DrawnEntity | undefined): boolean {
  return drawn?.drawing != null && alphaOf(drawn.color) === 1;
}
