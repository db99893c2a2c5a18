import { checkList, checkName, checkRotation, checkVector } from "../../../sdk/checks.ts";
import { anchorsOf, checkJointSettings, checkLever, MAX_JOINTS } from "../../../sdk/joint-settings.ts";
import { decodeJson, encodeJson } from "../../checkpoints/records.ts";
import { getOrCreate } from "../../formats/multimap.ts";
import type { Pose } from "../../physics/pose.ts";
import { slotOf } from "../../sandbox/answer-query.ts";
import { mayChange } from "../../sandbox/authority.ts";
import type { Commands, HostedMod, QueryHandlers } from "../../sandbox/hosted-mod.ts";
import type { System, SystemContext } from "../system.ts";
import { type Joint, JointSet, keysOf } from "./joint-set.ts";
import { measureJoint, THE_WORLD } from "./measure.ts";
import type { SavedJoint } from "./saved-forms.ts";

/** `joints.add` and `joints.remove`: who may join what, and how long a joint lasts. */
export function jointSystem(
  { host, pages, records, reset }: SystemContext,
  unloadedKeys: () => Iterable<number>,
): System {
  const { table } = host.world;
  const set = new JointSet(host.world);
  /** By the mod's index, and then by id. */
  const byMod = new Map<number, Map<string, Joint>>();
  /** By the record's key. Null deletes the record. */
  const unsaved = new Map<string, Joint | null>();
  const jointsOf = (mod: number): Map<string, Joint> => getOrCreate(byMod, mod, () => new Map());
  const recordKey = ({ mod, id }: Joint): string => JSON.stringify([host.at(mod).id, id]);

  function add(mod: HostedMod, id: string, saved: SavedJoint): Joint {
    const joint = { mod: mod.index, id, saved, slots: null, constraint: null };
    jointsOf(mod.index).set(id, joint);
    set.add(joint);
    return joint;
  }

  /** With `isKept`, its record stays for when its mod is back. */
  function remove(joint: Joint | undefined, isKept = false): void {
    if (!joint) return;
    jointsOf(joint.mod).delete(joint.id);
    set.remove(joint);
    if (!isKept) unsaved.set(recordKey(joint), null);
  }

  /** Also when an end returns, since a grant may have been taken away meanwhile. */
  function removeUnlessAllowed(slot: number): void {
    for (const joint of [...set.at(slot)]) if (!mayChange(host.at(joint.mod), slot)) remove(joint);
  }

  function checkEnd(mod: HostedMod, value: unknown): Pose & { slot: number } {
    const [uid, position, rotation] = checkList(value, "a joint's end", 3);
    const slot = slotOf(mod, uid);
    if (slot === undefined) throw new Error("there is no entity with that uid");
    if (!mayChange(mod, slot)) throw new Error("that entity belongs to another mod");
    return { slot, position: checkVector(position, "position"), rotation: checkRotation(rotation) };
  }

  /** The joints of mods that are not running. Their records stay only if an end is away too. */
  const stopped = new Map<string, SavedJoint>();
  for (const [key, bytes] of records("joint")) {
    const [modId, id] = JSON.parse(key) as [string, string];
    const mod = host.named(modId);
    if (reset.includes(modId)) unsaved.set(key, null);
    else if (mod?.running) add(mod, id, decodeJson(bytes));
    else stopped.set(key, decodeJson(bytes));
  }

  return {
    commands: {
      joint({ mod }, uncheckedId, first, second, unchecked) {
        const [id, settings] = [checkName(uncheckedId, "a joint's id"), checkJointSettings(unchecked)];
        const [a, b] = [checkEnd(mod, first), second === null ? undefined : checkEnd(mod, second)];
        if (a.slot === b?.slot) throw new Error("a joint needs two different entities");
        const anchors = anchorsOf(settings, a.position, b?.position);
        if (table.archetype(a.slot).body === "dynamic") checkLever(anchors[0], a.position);
        if (b && table.archetype(b.slot).body === "dynamic") checkLever(anchors[1], b.position);
        if (!table.isAlive(a.slot) || (b && !table.isAlive(b.slot))) return;
        let joint = jointsOf(mod.index).get(id);
        if (!joint && jointsOf(mod.index).size >= MAX_JOINTS) throw new RangeError("it has its limit of joints");
        const placed = (end: typeof a) => ({ ...end, key: set.keyOf(end.slot) });
        const saved = measureJoint(settings, placed(a), b ? placed(b) : THE_WORLD, joint?.saved);
        if (joint?.saved.a === saved.a) set.change(joint, saved);
        else {
          remove(joint);
          joint = add(mod, id, saved);
        }
        unsaved.set(recordKey(joint), joint);
      },

      removeJoint: ({ mod }, id) => remove(jointsOf(mod.index).get(checkName(id, "a joint's id"))),
    } satisfies Commands<"joint" | "removeJoint">,

    queries: {
      jointCount: (mod) => jointsOf(mod.index).size,
      joints: (mod) =>
        [...jointsOf(mod.index)].map(([id, { slots }]) => [
          id,
          (slots ?? []).flatMap((slot) => (slot === null ? [] : table.uid(slot))),
        ]),
    } satisfies QueryHandlers<"jointCount" | "joints">,

    start() {
      const isAway = (key: number): boolean => set.slotOf(key) === undefined;
      let kept: Set<unknown> | undefined;
      // An end that is neither dormant nor in an unloaded level went with the data of a mod that was reset.
      const isGone = (key: number): boolean => {
        if (!isAway(key)) return false;
        kept ??= new Set([
          ...[...pages.dormant.values()].map(({ entity }) => entity.fields?.jointKey),
          ...unloadedKeys(),
        ]);
        return !kept.has(key);
      };
      for (const joints of byMod.values())
        for (const joint of joints.values()) if (keysOf(joint).some(isGone)) remove(joint);
      for (const [key, saved] of stopped)
        if (keysOf({ saved }).some(isGone) || !keysOf({ saved }).some(isAway)) unsaved.set(key, null);
      stopped.clear();
    },

    fieldChanged(slot, name) {
      if (name !== "jointKey") return;
      removeUnlessAllowed(slot);
      set.arrived(slot);
    },

    despawned(slot, isUnloaded) {
      set.left(slot);
      const joints = set.at(slot);
      if (joints.size > 0 && !isUnloaded && !pages.dormant.has(table.uid(slot)))
        for (const joint of [...joints]) remove(joint);
    },

    bodyReplaced: (slot) => set.bodyReplaced(slot),
    beforePhysics: (zeroTime) => set.beforePhysics(zeroTime),
    afterPhysics: () => set.afterPhysics(),

    modDisabled(mod) {
      // The mod's own entities become dormant, and their joints come back with them.
      for (const joint of jointsOf(mod.index).values())
        remove(joint, joint.slots?.some((slot) => slot !== null && mod.entities.has(slot)) ?? true);
    },

    save(changes) {
      for (const [key, joint] of unsaved) changes.push(["joint", key, joint && encodeJson(joint.saved)]);
      unsaved.clear();
    },

    describeEntity: (slot) =>
      [...set.at(slot)]
        .slice(0, 8)
        .map(({ id, saved, slots }) => [`joint ${id}`, slots ? saved.settings.kind : "asleep"]),
  };
}
