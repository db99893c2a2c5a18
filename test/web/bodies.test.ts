import { AnimationClip, Group } from "three";
import { expect, test } from "vitest";
import { poseOf } from "../../host/peer/interpolation.ts";
import { blankEntity } from "../../host/peer/read-fields.ts";
import { buildAvatar } from "../../host/web/content/avatar.ts";
import { Model } from "../../host/web/content/model.ts";
import { EntityRenderer } from "../../host/web/render/entity-renderer.ts";
import { AVATAR_ANIMATIONS } from "../../sdk/player-settings.ts";
import { ONE, UNTURNED, ZERO } from "../../sdk/vectors.ts";

/** Another player's body, whose positions come as on the wire: in every third tick, in steps of 5 mm. */
function bodyOf(model = buildAvatar(), ticksPerFrame = 1) {
  const renderer = new EntityRenderer(new Group(), () => {});
  const entity = blankEntity(1, "a:b/archetype/c");
  renderer.add(entity, { model, size: ONE, color: null, visible: true });
  const list = (more = {}) => renderer.setRoster(new Map([["bob", { id: "bob", entity: 1, ...more }]]), "ada");
  list();
  let tick = 0;
  /** Returns the animations that were shown, in order. `offsetAt` is given the seconds since this began. */
  const move = (seconds, offsetAt = (_) => ZERO, floor = undefined) => {
    const [start, from, shown] = [tick, entity.position, []];
    const at = (when) => offsetAt((when - start) / 60).map((part, axis) => from[axis] + Math.round(part * 200) / 200);
    while (tick < start + seconds * 60) {
      if (++tick % 3 === 0) renderer.change(Object.assign(entity, { position: at(tick) }), true, tick);
      if (tick % ticksPerFrame !== 0) continue;
      renderer.advance(tick - 5.6);
      floor?.splice(0, 3, ...renderer.all.get(1).pose.slice(0, 3));
      renderer.finish({ feet: [0, 0, -9], yaw: 0 }, undefined, () => floor);
      const { playing } = renderer.all.get(1).drawing.body;
      if (playing !== shown.at(-1)) shown.push(playing);
    }
    return shown;
  };
  return { move, list, now: () => tick };
}

const jump = (time) => [0, Math.max(0, 7.2 * time - 10 * time * time), 0];

test.each([1, 4])("the default body idles, walks and jumps, at %i ticks a frame, and a slope is no jump", (ticks) => {
  const { move } = bodyOf(undefined, ticks);
  expect(move(1)).toEqual(["idle"]);
  expect(move(1.5, jump)).toEqual(["idle", "jump", "idle"]);
  expect(move(2, (time) => [0, 4 * time, 5 * time])).toEqual(["idle", "walk"]);
  expect(move(1)).toEqual(["walk", "idle"]);
});

test("a player who is carried stands still, and one who is seated sits", () => {
  const { move, list } = bodyOf();
  const platform = poseOf({ position: ZERO, rotation: UNTURNED, scale: ONE });
  expect(move(1, (time) => [3 * time, 0, 0], platform).at(-1)).toBe("idle");
  list({ seat: { uid: 9, offset: ZERO } });
  expect(move(1, (time) => [9 * time, 0, 0])).toEqual(["sit"]);
});

test("what a mod plays gives way when it ends, and a model's own animations are used by their names", () => {
  const { move, list, now } = bodyOf();
  list({ animation: { name: "wave", loop: false, speed: 1, tick: now() } });
  expect(move(2)).toEqual(["wave", "idle"]);
  expect(buildAvatar().clips.map(({ name }) => name)).toEqual([...AVATAR_ANIMATIONS]);

  const own = bodyOf(new Model(new Group(), [new AnimationClip("Idle", 1, []), new AnimationClip("Walk", 1, [])]));
  expect(own.move(1, (time) => [0, jump(time)[1], 5 * time])).toEqual(["Idle", "Walk"]);
});
