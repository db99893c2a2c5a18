import { expect, onTestFinished, test, vi } from "vitest";
import { SilenceWatch } from "../../host/peer/watch-silence.ts";

test("silence is told within half a second of its limit, and a large packet that was announced is waited for", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const onSilence = vi.fn();
  const watch = new SilenceWatch(4000, onSilence);
  watch.heard(80_000);
  vi.advanceTimersByTime(14_000);
  watch.heard();
  vi.advanceTimersByTime(4000);
  expect(onSilence).not.toHaveBeenCalled();
  vi.advanceTimersByTime(500);
  expect(onSilence).toHaveBeenCalledOnce();
});
