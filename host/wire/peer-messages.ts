// What a joined peer sends: intentions only. One WebSocket message holds one or more of these.
//
//   move    u8 1, varint sequence, u8 flags (1 jump, 2 hold), u8 x, u8 z (127 is none), aim
//   use     u8 2, aim
//   action  u8 3, varint index into the world's actions, u8 pressed, aim
//   chat    u8 4, text
//   ui      u8 5, text mod, text view, text button ("" closes a panel)
//   form    u8 6, as ui, then u8 count and each field: text id, u8 kind (0 false, 1 true, 2 f64 follows, 3 text follows)
//   aim     i16 yaw, i16 pitch, in steps of π/32768
import type { FormValue, FormValues } from "../../sdk/forms.ts";
import { ByteReader, ByteWriter, WireError } from "./bytes.ts";

export interface Aim {
  /** 0 looks along +z. */
  readonly yaw: number;
  /** Positive looks up. */
  readonly pitch: number;
}

/** One tick of walking. */
export interface Move extends Aim {
  readonly type: "move";
  /** The host echoes the last one that it applied, for prediction. */
  readonly sequence: number;
  /** The direction to walk in, in world space. A length of 1 is full speed. */
  readonly x: number;
  readonly z: number;
  readonly jump: boolean;
  /** The host repeats this move, less the jump, until the next: for peers with no clock, and for standing still. */
  readonly hold: boolean;
}

export type PeerMessage =
  | Move
  | ({ readonly type: "use" } & Aim)
  | ({ readonly type: "action"; readonly action: number; readonly pressed: boolean } & Aim)
  | { readonly type: "chat"; readonly text: string }
  | {
      readonly type: "ui";
      readonly mod: string;
      readonly view: string;
      readonly button: string;
      readonly values?: FormValues;
    };

export const MAX_CHAT_LENGTH = 500;
/** One character more than the limit travels, so that the host sees that a line is too long, and says so. */
export const MOST_CHAT_SENT = MAX_CHAT_LENGTH + 1;

const TAGS = { move: 1, use: 2, action: 3, chat: 4, ui: 5, form: 6 } as const;
const VALUE_KINDS = { false: 0, true: 1, number: 2, text: 3 } as const;
const ANGLE_STEP = Math.PI / 32768;
const AXIS_STEPS = 127;
const MAX_TEXT_BYTES = MOST_CHAT_SENT * 3;

export function writePeerMessage(out: ByteWriter, message: PeerMessage): void {
  out.u8(message.type === "ui" && message.values ? TAGS.form : TAGS[message.type]);
  switch (message.type) {
    case "move":
      out.varint(message.sequence);
      out.u8((message.jump ? 1 : 0) | (message.hold ? 2 : 0));
      out.u8(axisSteps(message.x) + AXIS_STEPS);
      out.u8(axisSteps(message.z) + AXIS_STEPS);
      break;
    case "action":
      out.varint(message.action);
      out.u8(message.pressed ? 1 : 0);
      break;
    case "chat":
      out.text(message.text.slice(0, MOST_CHAT_SENT));
      break;
    case "ui":
      for (const text of [message.mod, message.view, message.button]) out.text(text);
      if (message.values) writeValues(out, message.values);
      break;
  }
  if ("yaw" in message) {
    out.i16(Math.round(message.yaw / ANGLE_STEP));
    out.i16(Math.round(message.pitch / ANGLE_STEP));
  }
}

/** Throws a `WireError` for anything else. Every number in the result is within its range. */
export function readPeerMessages(bytes: Uint8Array): PeerMessage[] {
  const reader = new ByteReader(bytes);
  const messages: PeerMessage[] = [];
  while (!reader.done) messages.push(readPeerMessage(reader));
  return messages;
}

/** Replaces each line of chat in checked bytes, or for null removes it. The other messages are copied as they are. */
export function rewriteChat(bytes: Uint8Array, rewrite: (text: string) => string | null): Uint8Array {
  const out = new ByteWriter(bytes.length);
  for (const reader = new ByteReader(bytes); !reader.done; ) {
    const start = reader.offset;
    const message = readPeerMessage(reader);
    const text = message.type === "chat" ? rewrite(message.text) : undefined;
    if (text === undefined) out.raw(bytes.subarray(start, reader.offset));
    else if (text !== null) writePeerMessage(out, { type: "chat", text });
  }
  return out.subarray();
}

/** One axis of a walking direction, rounded as the host will read it. Prediction must use this value. */
export function roundAxis(value: number): number {
  return axisSteps(value) / AXIS_STEPS;
}

/** The direction to walk in, for controls from -1 to 1 that are relative to the heading. */
export function directionOfInput(forward: number, right: number, yaw: number): { x: number; z: number } {
  const [sin, cos] = [Math.sin(yaw), Math.cos(yaw)];
  const shrink = Math.max(Math.abs(forward), Math.abs(right)) / (Math.hypot(forward, right) || 1);
  return { x: (forward * sin - right * cos) * shrink, z: (forward * cos + right * sin) * shrink };
}

/** The same angle, from -π to π. */
export function wrapAngle(angle: number): number {
  return Math.abs(angle) <= Math.PI ? angle : Math.atan2(Math.sin(angle), Math.cos(angle));
}

function axisSteps(value: number): number {
  return Math.round(Math.max(-1, Math.min(1, value)) * AXIS_STEPS);
}

function readPeerMessage(reader: ByteReader): PeerMessage {
  const tag = reader.u8();
  switch (tag) {
    case TAGS.move: {
      const sequence = reader.varint() % 2 ** 48;
      const flags = reader.u8();
      const jump = (flags & 1) > 0;
      const hold = (flags & 2) > 0;
      const x = readAxis(reader);
      const z = readAxis(reader);
      return { type: "move", sequence, jump, hold, x, z, ...readAim(reader) };
    }
    case TAGS.use:
      return { type: "use", ...readAim(reader) };
    case TAGS.action:
      return { type: "action", action: reader.varint(), pressed: reader.u8() > 0, ...readAim(reader) };
    case TAGS.chat:
      return { type: "chat", text: readText(reader).slice(0, MOST_CHAT_SENT) };
    case TAGS.ui:
    case TAGS.form: {
      const click = { type: "ui", mod: readText(reader), view: readText(reader), button: readText(reader) } as const;
      return tag === TAGS.ui ? click : { ...click, values: readValues(reader) };
    }
    default:
      throw new WireError(`there is no message with the tag ${tag}`);
  }
}

function writeValues(out: ByteWriter, values: FormValues): void {
  out.u8(Object.keys(values).length);
  for (const [id, value] of Object.entries(values)) {
    out.text(id);
    if (typeof value === "boolean") out.u8(VALUE_KINDS[`${value}`]);
    else if (typeof value === "number") {
      out.u8(VALUE_KINDS.number);
      out.f64(value);
    } else {
      out.u8(VALUE_KINDS.text);
      out.text(value);
    }
  }
}

function readValues(reader: ByteReader): FormValues {
  return Object.fromEntries(Array.from({ length: reader.u8() }, () => [readText(reader), readValue(reader)]));
}

function readValue(reader: ByteReader): FormValue {
  const kind = reader.u8();
  if (kind === VALUE_KINDS.text) return readText(reader);
  if (kind === VALUE_KINDS.number) return reader.f64();
  if (kind > VALUE_KINDS.text) throw new WireError(`there is no value of the kind ${kind}`);
  return kind === VALUE_KINDS.true;
}

function readAxis(reader: ByteReader): number {
  return Math.min(1, (reader.u8() - AXIS_STEPS) / AXIS_STEPS);
}

function readAim(reader: ByteReader): Aim {
  const yaw = reader.i16() * ANGLE_STEP;
  return { yaw, pitch: Math.max(-Math.PI / 2, Math.min(Math.PI / 2, reader.i16() * ANGLE_STEP)) };
}

function readText(reader: ByteReader): string {
  return reader.text(MAX_TEXT_BYTES);
}
