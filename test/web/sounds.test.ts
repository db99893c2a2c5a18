import { expect, onTestFinished, test, vi } from "vitest";
import { Sounds } from "../../host/web/player/sounds.ts";

/** Stands in for Web Audio. Returns, for each source that has started, the product of the gains after it. */
function stubAudio(): () => number[] {
  const started = [];
  const param = (value = 1) => ({
    value,
    setTargetAtTime(target) {
      this.value = target;
    },
  });
  class Node {
    constructor(_context?, { gain }: { gain?: number } = {}) {
      Object.assign(this, { gain: param(gain), positionX: param(), positionY: param(), positionZ: param() });
    }
    connect = (next) => Object.assign(this, { next }).next;
    start = () => started.push(this);
  }
  for (const name of ["AudioBufferSourceNode", "DynamicsCompressorNode", "GainNode", "PannerNode"])
    vi.stubGlobal(name, Node);
  vi.stubGlobal(
    "AudioContext",
    class {
      state = "running";
      destination = new Node();
      decodeAudioData = async () => ({ duration: 1 });
    },
  );
  vi.stubGlobal("addEventListener", (_type, listener) => queueMicrotask(listener));
  vi.stubGlobal("document", new EventTarget());
  onTestFinished(() => void vi.unstubAllGlobals());
  const gainFrom = (node): number => (node ? node.gain.value * gainFrom(node.next) : 1);
  return () => started.map(gainFrom);
}

test("the player's volume scales a sound and a loop alike, and also those that are playing", async () => {
  const gains = stubAudio();
  const sounds = new Sounds(expect.unreachable);
  await Promise.resolve();
  sounds.volume = 0.5;
  await sounds.play("data:,", "a sound", null, 0.8);
  sounds.setLoops([{ key: "", url: "data:,", name: "a loop", position: [0, 0, 0], volume: 0.8 }]);
  await expect.poll(gains).toEqual([0.4, 0.4]);
  sounds.volume = 1;
  expect(gains()).toEqual([0.8, 0.8]);
});
