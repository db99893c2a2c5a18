import type { PlayerInput } from "../../sdk/abi.ts";
import type { SettingName, SettingValue } from "../../sdk/player-settings.ts";
import type { UiView } from "../../sdk/ui.ts";
import { directionOf, type Vec3, vec } from "../../sdk/vectors.ts";
import { type Character, MAX_WALKS_PER_TICK, type Walk } from "../physics/character.ts";
import { CHARACTER, STAND } from "../physics/character-size.ts";
import { type Aim, type Move, wrapAngle } from "../wire/peer-messages.ts";
import { HOST } from "./entity-table.ts";
import { ModSettings } from "./mod-settings.ts";

/** How long a character waits for late moves before gravity acts on it again. */
const MAX_WAIT_TICKS = 20;
const MAX_QUEUED_MOVES = 60;
const NO_INPUT: PlayerInput = { forward: 0, right: 0, jump: false };
/** A move's axes are rounded on the wire. Rounding the input to twentieths makes a key read as exactly 1 or 0 again. */
const INPUT_STEPS = 20;

/** The entity that a player rides. */
export interface Seat {
  readonly slot: number;
  /** Where the feet are, in the entity's space. */
  readonly offset: Vec3;
  /** The index of the mod that seated the player. */
  readonly mod: number;
  /** The entity's heading when the player last followed it. */
  yaw: number;
}

/** How a player is walking, and the moves that they have sent ahead. */
interface MoveState {
  readonly moves: readonly Move[];
  readonly held: Walk | null;
  readonly credit: number;
  readonly sequence: number;
  readonly input?: PlayerInput;
  readonly unseenJump?: boolean;
}

/** A player that the world knows. While they are away, only their name and last position are kept. */
export class WorldPlayer {
  /** Identifies the player in events and saves. */
  readonly number: number;
  readonly id: string;
  name: string;
  /** Null while the player is away. */
  character: Character | null = null;
  lastPosition: Vec3;
  yaw = 0;
  pitch = 0;
  /** The yaw at which the player's entities were last placed. */
  placedYaw = 0;
  /** The sum of the angles by which platforms and seats have turned the player. Their peer turns its view to match. */
  turned = 0;
  seat: Seat | null = null;
  /** The tick in which the player last got off a seat by themselves. */
  gotOffAt: number | null = null;
  /** The tick of the last search for a place beside a seat. */
  steppedAsideAt = -1;
  /** From a save: the slots for `Character.passing`, which can be set only once their colliders exist. */
  savedPassing: readonly number[] | null = null;
  /** The slot of the entity that peers draw for the player: a mod's body, or the host's avatar. */
  entity = -1;
  readonly settings = new ModSettings();
  /** Where the player sees from, while that is not at their body. */
  remoteView: Vec3 | null = null;
  /** The mod that pays for what comes into a remote view, and for the way back from it. */
  viewPayer: number = HOST;
  /** What mods show the player: by mod index, then by id. */
  readonly ui = new Map<number, Map<string, UiView>>();
  /** The product of every mod's factor. */
  speed = 1;
  /** The sequence number of the last move that was applied. */
  sequence = 0;
  lastPressTick = -Infinity;
  /** The `Physics.version` at which the character last settled. */
  settledAt = -1;

  #moves: Move[] = [];
  #held: Walk | null = STAND;
  #input = NO_INPUT;
  /** Whether a move that caught up in the last tick had a jump. Mods saw only that tick's first move. */
  #unseenJump = false;
  /** Ticks that the player has not walked yet. They let late moves catch up, but never outrun the clock. */
  #credit = 0;

  constructor(number: number, id: string, name: string, position: Vec3) {
    this.number = number;
    this.id = id;
    this.name = name;
    this.lastPosition = position;
  }

  /** The position of the feet. */
  get position(): Vec3 {
    return this.character?.position ?? this.lastPosition;
  }

  get eye(): Vec3 {
    return vec.add(this.position, [0, CHARACTER.eyeHeight, 0]);
  }

  /** The middle of the entities and levels that the player is sent. */
  get viewpoint(): Vec3 {
    return this.remoteView ?? this.position;
  }

  get isFrozen(): boolean {
    return this.settings.all("frozen").size > 0;
  }

  get direction(): Vec3 {
    return directionOf(this.yaw, this.pitch);
  }

  look({ yaw, pitch }: Aim): void {
    this.yaw = yaw;
    this.pitch = pitch;
  }

  /** What the player holds in this tick. Mods run before the walk, so it comes from the move that is next. */
  get input(): PlayerInput {
    const [next] = this.#moves;
    const input = next ? inputOf(next) : this.#input;
    return { ...input, jump: this.#unseenJump || (input.jump && (next !== undefined || !this.#held)) };
  }

  turn(angle: number): void {
    if (angle === 0) return;
    this.yaw = wrapAngle(this.yaw + angle);
    this.turned = wrapAngle(this.turned + angle);
  }

  /** The value from the mod that set it last. */
  setting<Name extends SettingName>(name: Name): SettingValue<Name> | null {
    return this.settings.latest(name)?.[1] ?? null;
  }

  queue(move: Move): void {
    if (this.#moves.push(move) > MAX_QUEUED_MOVES) this.#moves.shift();
  }

  get moveState(): MoveState {
    const [moves, held, credit, input] = [this.#moves, this.#held, this.#credit, this.#input];
    return { moves, held, credit, sequence: this.sequence, input, unseenJump: this.#unseenJump };
  }

  set moveState({ moves, held, credit, sequence, input = NO_INPUT, unseenJump = false }: MoveState) {
    this.#input = input;
    this.#unseenJump = unseenJump;
    this.#moves = [...moves];
    this.#held = held;
    this.#credit = credit;
    this.sequence = sequence;
  }

  forgetInput(): void {
    this.#moves = [];
    this.#held = STAND;
    this.#input = NO_INPUT;
    this.#unseenJump = false;
    this.sequence = 0;
  }

  /** This tick's walking: one move as a rule, up to three after a delay, and none while the next one is late. */
  *walks(): Generator<Walk> {
    this.#unseenJump = false;
    this.#credit = Math.min(MAX_WAIT_TICKS, this.#credit + 1);
    if (this.#moves.length === 0) {
      if (this.#credit === MAX_WAIT_TICKS && !this.#held) [this.#held, this.#input] = [STAND, NO_INPUT];
      if (!this.#held) return;
      if (this.#held.x !== 0 || this.#held.z !== 0) this.#credit--;
      yield this.#held;
      return;
    }
    // Credit that was saved while standing must not be mistaken for a wait that has run out.
    if (this.#held) this.#credit = Math.min(this.#credit, 3);
    for (
      let taken = 0;
      taken < MAX_WALKS_PER_TICK && this.#credit >= 1 && this.#moves.length > (taken === 0 ? 0 : 1);
      taken++
    ) {
      const move = this.#moves.shift() as Move;
      this.#credit--;
      this.#held = move.hold ? { x: move.x, z: move.z, jump: false } : null;
      this.sequence = move.sequence;
      this.#input = inputOf(move);
      if (taken > 0 && move.jump) this.#unseenJump = true;
      this.look(move);
      yield move;
    }
  }
}

/** A peer shortens a diagonal move to length 1, which is undone here: two keys together read as 1 each. */
function inputOf({ x, z, jump, yaw }: Move): PlayerInput {
  const [sin, cos] = [Math.sin(yaw), Math.cos(yaw)];
  const [forward, right] = [x * sin + z * cos, z * sin - x * cos];
  const stretch = Math.min(1, Math.hypot(x, z)) / (Math.max(Math.abs(forward), Math.abs(right)) || 1);
  const rounded = (axis: number): number => Math.round(axis * stretch * INPUT_STEPS) / INPUT_STEPS + 0;
  return { forward: rounded(forward), right: rounded(right), jump };
}
