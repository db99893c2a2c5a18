import type { Ground } from "../../content/ground/terrain.ts";
import type { CellArea } from "../../content/ground/terrain-faces.ts";
import type { Bounds } from "../../formats/vectors.ts";
import type { ItemLook, MapProblem, PaletteKind } from "../protocol.ts";
import type { Draft } from "./model/draft.ts";
import { middleOf, shifted, turned } from "./model/geometry.ts";
import { type Item, type MapValue, type Point, readItems, withChanges, withEntry, withNewItem } from "./model/items.ts";
import type { Brush, Paint } from "./model/stroke.ts";

export type Tool = { readonly does: "select" } | { readonly does: "place"; readonly kind: PaletteKind } | Paint;

/** A part of the page. */
export interface Pane {
  /** Called at most once a frame, after anything has changed. */
  refresh(): void;
  painted?(area: CellArea): void;
  /** Brings a place into view. */
  reveal?(at: Point): void;
}

export const SELECT: Tool = { does: "select" };
export const LARGEST_BRUSH = 64;

/** All that the panes show. Whoever changes a field calls `refresh`. */
export class Editor {
  readonly draft: Draft;
  readonly kinds: readonly PaletteKind[];
  readonly panes: Pane[] = [];
  tool = SELECT;
  brush: Brush = { size: 3, level: 1 };
  /** The same object until another item is selected, so that references to it survive a rename. */
  selection: { id: string | null } = { id: null };
  /** Whether a pointer is pressed on the plan. */
  isDragging = false;
  /** The loader's latest answers, which lag the draft by a moment. */
  looks: ReadonlyMap<string, ItemLook> = new Map();
  problems: readonly MapProblem[] = [];
  /** The ground of a glTF map, once it has loaded. */
  sceneGround: (Ground & { readonly bounds: Bounds | null }) | null = null;
  #read: { map: MapValue; items: ReadonlyMap<string, Item> } = { map: {}, items: new Map() };
  #isDue = false;

  constructor(draft: Draft, kinds: readonly PaletteKind[]) {
    this.draft = draft;
    this.kinds = kinds;
    draft.listener = {
      changed: () => this.refresh(),
      painted: (area) => {
        for (const pane of this.panes) pane.painted?.(area);
        this.refresh();
      },
    };
  }

  get items(): ReadonlyMap<string, Item> {
    const { map } = this.draft;
    if (map !== this.#read.map) this.#read = { map, items: readItems(map, this.kinds, this.#read.items) };
    return this.#read.items;
  }

  get selectedId(): string | null {
    return this.selection.id;
  }

  get selected(): Item | undefined {
    return this.items.get(this.selectedId ?? "");
  }

  get ground(): Ground | null {
    return this.draft.terrain ?? this.sceneGround;
  }

  /** The corners of the ground. */
  get extent(): { min: Point; max: Point } {
    const { terrain } = this.draft;
    if (terrain) return { min: [terrain.xOf(0), terrain.zOf(0)], max: [-terrain.xOf(0), -terrain.zOf(0)] };
    const { min, max } = this.sceneGround?.bounds ?? { min: [-16, 0, -16], max: [16, 0, 16] };
    return { min: [min[0], min[2]], max: [max[0], max[2]] };
  }

  readonly boundsOf = ({ id }: Item): Bounds | undefined => this.looks.get(id)?.bounds;

  refresh(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      for (const pane of this.panes) pane.refresh();
    });
  }

  use(tool: Tool): void {
    this.tool = tool;
    this.refresh();
  }

  setBrush(changes: Partial<Brush>): void {
    const { size, level } = { ...this.brush, ...changes };
    this.brush = { size: Math.max(1, Math.min(LARGEST_BRUSH, size)), level };
    this.refresh();
  }

  select(id: string | null): void {
    if (id !== this.selectedId) this.selection = { id };
    this.refresh();
  }

  reveal(at: Point | undefined = this.selected && middleOf(this.selected)): void {
    if (at) for (const pane of this.panes) pane.reveal?.(at);
    this.refresh();
  }

  /** Changes keys of an item. All changes up to one that `isFinal` are one undo step. */
  change(id: string | null, changes: (item: Item) => MapValue, isFinal = true): void {
    const item = this.items.get(id ?? "");
    if (item) this.draft.set(withChanges(this.draft.map, item, changes(item)));
    if (isFinal) this.draft.commit();
  }

  /** Moves the selected item by this many snap steps. */
  nudge([across, down]: Point): void {
    this.change(this.selectedId, (item) => {
      const step = item.kind.snap || 0.1;
      return shifted(item, [across * step, down * step]);
    });
  }

  turn(radians: number): void {
    this.change(this.selectedId, ({ kind, yaw }) => (kind.rotates ? turned(yaw + radians) : {}));
  }

  duplicate(): void {
    const item = this.selected;
    if (!item) return;
    const step = Math.ceil(1 / (item.kind.snap || 1)) * (item.kind.snap || 1);
    const { map, id } = withNewItem(this.draft.map, item.kind, { ...item.entry, ...shifted(item, [step, step]) });
    this.draft.commit(map);
    this.select(id);
  }

  remove(): void {
    const item = this.selected;
    if (!item) return;
    const map = withEntry(this.draft.map, item.group, item.key, undefined);
    if (item.group === "spawns") this.draft.commitInPlace(map);
    else this.draft.commit(map);
    this.select(null);
  }
}
