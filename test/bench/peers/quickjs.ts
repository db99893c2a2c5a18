import { importPeer } from "../suite/measure.ts";
import { STEER } from "../suite/mods.ts";
import { DT } from "../suite/scene.ts";
import { keepInStep, plainProgram } from "./host-side.ts";

/** No accessor and no vector: an interpreter pays for each. */
const FLAT_TICK = `(dt) => {
  const all = positions, list = movers;
  for (let index = 0, at = 0, count = list.length; index < count; index++, at += 3) {
    const mover = list[index];
    let x = all[at] + mover.vx * dt, y = all[at + 1] + mover.vy * dt, z = all[at + 2] + mover.vz * dt;
    ${STEER}
    all[at] = x;
    all[at + 1] = y;
    all[at + 2] = z;
  }
  return all.buffer;
}`;

/** One call a tick, and the positions leave as one buffer. */
export async function measure({ flat, ...work }) {
  const { getQuickJS } = await importPeer("quickjs-emscripten");
  const vm = (await getQuickJS()).newContext();
  const source = flat ? FLAT_TICK : "(dt) => (on_tick({ dt }), positions.buffer)";
  const tick = vm.unwrapResult(vm.evalCode(`"use strict";${plainProgram(work.movers)}\n${source}`));
  const dt = vm.newNumber(DT);
  return keepInStep(work, (accept) => {
    using buffer = vm.unwrapResult(vm.callFunction(tick, vm.undefined, dt));
    using bytes = vm.getArrayBuffer(buffer);
    accept(new Float64Array(bytes.value.buffer, bytes.value.byteOffset, work.movers * 3));
  });
}
