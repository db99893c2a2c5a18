// Stands in for a loader that a mod has taken over: it answers with what the request has under `lie`.
import { Socket } from "node:net";
import { deserialize, serialize } from "node:v8";

const socket = new Socket({ fd: 3 });
// A frame has 5 bytes of header, and a value begins with its length.
socket.once("data", (frame: Buffer) => {
  const form = serialize(deserialize(frame.subarray(9)).request.lie);
  const header = Buffer.alloc(9);
  header.writeUInt32LE(form.length + 4, 0);
  header.writeUInt32LE(form.length, 5);
  socket.write(Buffer.concat([header, form]));
});
