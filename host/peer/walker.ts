import { ONE, rotationOfYaw, UNTURNED, type Vec3, vec, yawOf, ZERO } from "../../sdk/vectors.ts";
import type { Walk } from "../physics/character.ts";
import { STAND } from "../physics/character-size.ts";
import { type OwnState, TICKS_PER_SEND } from "../wire/packet.ts";
import { type Aim, type Move, roundAxis, wrapAngle } from "../wire/peer-messages.ts";
import { poseOf, TICK_MS, Track, transformOf } from "./interpolation.ts";
import type { Prediction } from "./prediction.ts";

/** As many moves as the host queues. More than that means that the host has stalled, and the player waits. */
const MAX_UNCONFIRMED = 60;
/** A page that was frozen for longer drops the extra ticks. */
const MAX_CATCH_UP_TICKS = 30;
/** A correction fades with this time constant, unless it is too large to pass for movement. */
const EASE_MS = 90;
const SNAP_METRES = 3;
/** A larger height change in one tick is a stair, not a slope, and the camera glides over it. */
const STAIR_METRES = 0.12;
const UNMOVED = { position: ZERO, rotation: UNTURNED, scale: ONE } as const;

/** The local player's movement: one move for each tick of the peer's clock, and a smoothed position to draw. */
export class Walker {
  /** While this is null, the player is drawn at the host's last position. */
  prediction: Prediction | null = null;
  /** How far the latest packet moved the prediction, in metres, not counting platforms. */
  correction = 0;

  #own: OwnState | null = null;
  #unconfirmed: Move[] = [];
  #sequence = 0;
  /** The move that the host is repeating. */
  #held: Move | null = null;
  #ticksHeld = 0;
  #tickedAt: number | null = null;
  #position: Vec3 = ZERO;
  #lastStep: Vec3 = ZERO;
  #error: Vec3 = ZERO;
  #easedAt = 0;
  #snap = true;
  /** The total distance that platforms have carried the player. It is drawn with the platforms' delay, to match. */
  #carried: Vec3 = ZERO;
  readonly #carriedPose = poseOf(UNMOVED);
  #carriedTrack = new Track(this.#carriedPose);
  /** Likewise `OwnState.turned`. It is null until the first packet of a world, since the host may count afresh. */
  #turnTrack: Track | null = null;
  #shownTurn = 0;
  #tick = 0;

  /** Runs the ticks that are due, asking what the player wants in each. Returns the moves to send. */
  advance(nowMs: number, intent: () => Walk & Aim): Move[] {
    const moves: Move[] = [];
    this.#tickedAt = Math.max(this.#tickedAt ?? nowMs, nowMs - MAX_CATCH_UP_TICKS * TICK_MS);
    while (this.#tickedAt + TICK_MS <= nowMs) {
      this.#tickedAt += TICK_MS;
      const move = this.#own && this.#step(intent());
      if (move) moves.push(move);
    }
    return moves;
  }

  /** Call after each packet. */
  reconcile(own: OwnState, tick: number): void {
    const ticks = Math.min(MAX_CATCH_UP_TICKS, Math.max(0, tick - this.#tick));
    [this.#own, this.#tick] = [own, tick];
    const turned = { ...UNMOVED, rotation: rotationOfYaw(own.turned ?? 0) };
    if (!this.#turnTrack) [this.#turnTrack, this.#shownTurn] = [new Track(poseOf(turned)), own.turned ?? 0];
    this.#turnTrack.add(tick, turned);
    this.#unconfirmed = this.#unconfirmed.filter(({ sequence }) => sequence > own.sequence);
    const carry = this.prediction?.reconcile(own, this.#unconfirmed, ticks) ?? ZERO;
    const position = this.prediction?.character.position ?? own.position;
    const error = vec.sub(vec.add(this.#position, carry), position);
    this.#position = position;
    this.correction = vec.length(error);
    this.#error = vec.add(this.#error, error);
    this.#carried = vec.add(this.#carried, carry);
    this.#carriedTrack.add(tick, { ...UNMOVED, position: this.#carried });
    if (!this.#snap && vec.length(this.#error) < SNAP_METRES) return;
    [this.#snap, this.#error] = [false, ZERO];
    this.#forgetCarry();
  }

  /** Makes the next state snap into place, without smoothing. With `isFaced`, turns that are not shown yet are dropped. */
  teleported(isFaced = false): void {
    if (isFaced) this.#turnTrack = null;
    this.#snap = true;
  }

  /** Call after a reset. The host may have lost moves, so a fresh one is sent, whose confirmation clears them. */
  restart(newConnection: boolean): void {
    this.#held = null;
    this.#turnTrack = null;
    this.#forgetCarry();
    if (newConnection || this.#unconfirmed.length >= MAX_UNCONFIRMED) this.#unconfirmed = [];
  }

  /** Where to draw the feet, in a frame that draws the rest of the world at `drawTick`. */
  feet(nowMs: number, drawTick: number): Vec3 {
    this.#error = vec.scale(this.#error, Math.exp(Math.min(0, this.#easedAt - nowMs) / EASE_MS));
    this.#easedAt = nowMs;
    this.#carriedTrack.read(drawTick, this.#carriedPose);
    const [x, y, z] = this.#carriedPose;
    const notYetCarried = vec.sub(this.#carried, [x, y, z]);
    const notYetWalked = vec.scale(this.#lastStep, 1 - Math.min(1, (nowMs - (this.#tickedAt ?? nowMs)) / TICK_MS));
    return vec.sub(vec.add(this.#position, this.#error), vec.add(notYetCarried, notYetWalked));
  }

  /** The angle by which platforms and seats have turned the player since the last call. Add it to the view's yaw. */
  takeTurn(drawTick: number): number {
    const [before, pose] = [this.#shownTurn, poseOf(UNMOVED)];
    if (!this.#turnTrack) return 0;
    this.#turnTrack.read(drawTick, pose);
    this.#shownTurn = yawOf(transformOf(pose).rotation);
    const turn = wrapAngle(this.#shownTurn - before);
    // Rounding must not make a standing player send moves.
    return Math.abs(turn) < 1e-9 ? 0 : turn;
  }

  #forgetCarry(): void {
    this.#carried = ZERO;
    this.#carriedTrack = new Track(poseOf(UNMOVED));
  }

  #step(intent: Walk & Aim): Move | null {
    const { yaw, pitch } = intent;
    const stalled = this.#unconfirmed.length >= MAX_UNCONFIRMED;
    const wanted = stalled ? STAND : intent;
    const [x, z, jump] = [roundAxis(wanted.x), roundAxis(wanted.z), wanted.jump];
    const hold = x === 0 && z === 0 && !jump && (stalled || (this.prediction?.character.resting ?? true));
    this.#lastStep = ZERO;
    if (hold && this.#held) {
      const turned = yaw !== this.#held.yaw || pitch !== this.#held.pitch;
      if (++this.#ticksHeld < TICKS_PER_SEND || !turned) return null;
    }
    const move: Move = { type: "move", sequence: ++this.#sequence, x, z, jump, hold, yaw, pitch };
    [this.#held, this.#ticksHeld] = [hold ? move : null, 0];
    if (hold) return move;
    this.#unconfirmed.push(move);
    if (this.prediction) this.#predict(this.prediction, move);
    return move;
  }

  #predict(prediction: Prediction, move: Move): void {
    const wasGrounded = prediction.character.grounded;
    prediction.walk(move);
    const { position, grounded } = prediction.character;
    const [x, y, z] = vec.sub(position, this.#position);
    const stair = wasGrounded && grounded && Math.abs(y) > STAIR_METRES ? y : 0;
    this.#error = vec.sub(this.#error, [0, stair, 0]);
    this.#lastStep = [x, y - stair, z];
    this.#position = position;
  }
}
