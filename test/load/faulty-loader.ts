// The real loader, with the faults that no known file causes: a file that holds one of these words brings it about.
const { decode } = TextDecoder.prototype;
const SAFETY_MS = 50_000;

TextDecoder.prototype.decode = function (...args) {
  const text = decode.apply(this, args);
  if (text.includes("FAULT-NAME")) process.title = "stuck-loader";
  if (text.includes("FAULT-CRASH")) process.kill(process.pid, "SIGKILL");
  const hoard = text.includes("FAULT-HOARD") ? Buffer.alloc(600 * 2 ** 20, 1) : undefined;
  if (hoard || text.includes("FAULT-HANG")) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, SAFETY_MS);
  return hoard ? text + hoard.length : text;
};

await import("../../dist/loader.js");

export {};
