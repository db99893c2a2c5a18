import { type Vec3, vec, ZERO } from "../../../sdk/vectors.ts";
import type { Layer } from "../../page/layer.ts";
import type { Connection } from "../../peer/connection.ts";
import { DrawClock } from "../../peer/interpolation.ts";
import { Mirror } from "../../peer/mirror.ts";
import type { Prediction } from "../../peer/prediction.ts";
import { PushedBodies } from "../../peer/pushed-bodies.ts";
import { ownFeetOnSeat } from "../../peer/riding.ts";
import { Walker } from "../../peer/walker.ts";
import { CHARACTER } from "../../physics/character-size.ts";
import type { DevState } from "../../wire/dev.ts";
import type { Notice, WorldInfo } from "../../wire/packet.ts";
import type { PeerMessage } from "../../wire/peer-messages.ts";
import { playerColor } from "../content/avatar.ts";
import type { Library } from "../content/library.ts";
import { DespawnEffects } from "../render/despawn-effects.ts";
import { EntityRenderer } from "../render/entity-renderer.ts";
import type { Stage } from "../render/stage.ts";
import { showDiagnostics, showWarning } from "../ui/alerts.ts";
import { showHint, showPlayers } from "../ui/cards.ts";
import { Chat } from "../ui/chat.ts";
import { updateLabels } from "../ui/labels.ts";
import { createLayers } from "./layers.ts";
import { PlayerInput } from "./player-input.ts";
import { Sounds } from "./sounds.ts";
import { surroundingsOf } from "./surroundings.ts";

/** Connects the mirror to the renderers, and the player's input to the connection. It outlives connections. */
export class Game {
  readonly stage: Stage;
  readonly library: Library;
  readonly mirror: Mirror;
  readonly entityRenderer: EntityRenderer;
  readonly despawnEffects: DespawnEffects;
  readonly controls: PlayerInput;
  readonly walker = new Walker();
  readonly sounds = new Sounds(showWarning);
  readonly layers: Layer[];
  playerId = "";
  /** Where the player was last drawn. */
  feet: Vec3 = ZERO;

  /** Called with each state that `modyard dev` sends. */
  onDevState: (state: DevState) => void = () => {};

  readonly #chat = new Chat((text) => this.#send({ type: "chat", text }));
  readonly #clock = new DrawClock();
  readonly #pushedBodies = new PushedBodies();
  #connection: Connection | null = null;
  #predict: (() => Prediction) | null = null;
  #hasFaced = false;
  #drawnAt = performance.now();

  constructor(stage: Stage, library: Library) {
    this.stage = stage;
    this.library = library;
    this.despawnEffects = new DespawnEffects(stage.scene);
    this.entityRenderer = new EntityRenderer(stage.scene, (drawn) =>
      this.despawnEffects.add(drawn, stage.camera.position),
    );
    this.mirror = new Mirror((name) => library.appearance(name) !== undefined, {
      reset: (world) => this.#reset(world),
      added: (entity) => {
        const appearance = library.appearance(entity.archetype);
        if (appearance) this.entityRenderer.add(entity, appearance);
        this.#entityChanged(entity.uid);
        this.walker.prediction?.note(entity);
      },
      changed: (entity, onlyTransform, extrapolation) => {
        this.entityRenderer.change(entity, onlyTransform, this.mirror.tick, extrapolation);
        if (!onlyTransform) this.#entityChanged(entity.uid);
        this.walker.prediction?.note(entity);
      },
      removed: (entity, despawned) => {
        this.entityRenderer.remove(entity, despawned);
        this.#entityChanged(entity.uid);
        this.walker.prediction?.note(entity);
      },
      notice: (notice) => this.#notice(notice),
      updated: (tick) => this.#updated(tick),
    });
    const send = (message: PeerMessage): void => this.#send(message);
    const outputs = { scene: stage.scene, lighting: stage, loops: this.sounds };
    this.layers = createLayers({ ...outputs, mirror: this.mirror, library, send, warn: showWarning });
    this.controls = new PlayerInput(stage.renderer.domElement, {
      beforeChange: () => this.walk(),
      key: (name, pressed) => this.#act(name, pressed),
      use: () => this.#send({ type: "use", ...this.controls.aim }),
      chat: (start) => this.#chat.open(start),
      escape: () => this.#chat.escape() || this.layers.some((layer) => layer.escape?.()),
    });
  }

  get playing(): boolean {
    return this.#connection !== null && this.mirror.own !== null;
  }

  /** Null when the connection is lost; the world then stays on the screen as it was. */
  setConnection(connection: Connection | null): void {
    this.controls.releaseAll();
    this.#connection = connection;
    this.controls.enabled = connection !== null;
    this.playerId = connection?.playerId ?? this.playerId;
    if (connection) this.mirror.own = null;
    this.walker.restart(true);
    if (connection) this.#chat.hostCommands = connection.commands;
    this.#chat.connected = connection !== null;
    for (const layer of this.layers) layer.setConnected?.(connection !== null);
  }

  showHostAnswer(text: string): void {
    this.#chat.add("mod", "host", text);
  }

  /** Rapier is most of the page's download, so play begins without it. */
  async loadPrediction(): Promise<void> {
    const { loadPhysics, Prediction } = await import("../../peer/prediction.ts");
    await loadPhysics();
    this.#predict = () => new Prediction(this.mirror.entities, this.library);
    this.#reconcile();
  }

  /** Runs the player's ticks that are due. */
  walk(now = performance.now()): void {
    if (!this.playing) return;
    const moves = this.walker.advance(now, () => this.controls.intent());
    if (moves.length > 0) this.#send(...moves);
  }

  frame(): void {
    const now = performance.now();
    const tick = this.#clock.tickAt(now);
    const elapsed = now - this.#drawnAt;
    this.#drawnAt = now;
    this.controls.turn(this.walker.takeTurn(tick), 0);
    this.walk(now);
    this.entityRenderer.advance(tick);
    const walked = this.walker.feet(now, tick);
    const { own } = this.mirror;
    const seat = own?.seat && this.entityRenderer.drawnSeat(own.seat.uid);
    this.feet = (seat && ownFeetOnSeat(own, seat)) ?? walked;
    const { all } = this.entityRenderer;
    for (const drawn of this.#pushedBodies.shift(this.walker.prediction, all, this.feet, tick, elapsed))
      this.entityRenderer.redraw(drawn);
    const changed = this.entityRenderer.finish(
      { feet: this.feet, yaw: this.controls.yaw },
      () => this.#look(now),
      (feet) => all.get(this.walker.prediction?.floorUnder(feet) ?? 0)?.pose,
    );
    const hasEffects = this.despawnEffects.advance(Math.min(0.1, elapsed / 1000));
    const { camera, drawRange } = this.stage;
    updateLabels(this.entityRenderer, camera, this.stage.fogFar, this.walker.prediction);
    const layered = this.layers.map((layer) => layer.frame?.(camera.position, drawRange));
    this.stage.draw(elapsed, changed || hasEffects || layered.includes(true));
  }

  /** Places the camera and the ears. Returns their position, or null if that is the player's eye. */
  #look(nowMs: number): Vec3 | null {
    const eye = vec.add(this.feet, [0, CHARACTER.eyeHeight, 0]);
    const own = { position: eye, ...this.controls.aim, fov: this.stage.fov };
    const view = this.layers.find((layer) => layer.view)?.view?.(surroundingsOf(this, own), nowMs) ?? own;
    this.stage.look(view.position, view, view.fov);
    this.sounds.listenFrom(view.position, view);
    return view.position === eye ? null : view.position;
  }

  #send(...messages: PeerMessage[]): void {
    this.#connection?.send(...messages);
    for (const message of messages) for (const layer of this.layers) layer.sent?.(message);
  }

  #entityChanged(uid: number): void {
    for (const layer of this.layers) layer.entityChanged?.(uid, this.entityRenderer.all.get(uid));
  }

  #act(name: string, pressed: boolean): void {
    for (const [action, { key }] of this.mirror.world?.actions.entries() ?? [])
      if (key === name) this.#send({ type: "action", action, pressed, ...this.controls.aim });
  }

  #reset(world: WorldInfo): void {
    this.entityRenderer.forget(this.library.sweep());
    this.sounds.forget();
    for (const layer of this.layers) layer.reset?.();
    this.stage.setWorld(this.library.map, world.viewDistance);
    this.#chat.commands = world.commands;
    this.controls.actions = world.actions;
    this.walker.prediction?.close();
    this.walker.prediction = null;
    this.walker.restart(false);
  }

  #updated(tick: number): void {
    const now = performance.now();
    this.#clock.heard(tick, now);
    // A hidden page gets no frames, so despawned entities must be freed here.
    if (document.hidden) this.entityRenderer.advance(this.#clock.tickAt(now));
    this.#chat.heardHost();
    for (const layer of this.layers) layer.updated?.();
    this.#reconcile();
    showHint(this.mirror.own);

    const yaw = this.#hasFaced ? undefined : this.mirror.yawOf(this.playerId);
    if (yaw !== undefined) this.#face(yaw);
  }

  #reconcile(): void {
    if (!this.mirror.own) return;
    this.walker.prediction ??= this.#predict?.() ?? null;
    this.walker.reconcile(this.mirror.own, this.mirror.tick);
  }

  #face(yaw: number): void {
    this.#hasFaced = true;
    this.controls.yaw = yaw;
  }

  #notice(notice: Notice): void {
    const { players } = this.mirror;
    for (const layer of this.layers) layer.notice?.(notice);
    if (notice.type === "roster") {
      this.entityRenderer.setRoster(players, this.playerId);
      showPlayers(players, this.playerId);
    } else if (notice.type === "chat") {
      const speaker = players.get(notice.id);
      this.#chat.add("player", notice.name, notice.text, speaker && playerColor(speaker));
    } else if (notice.type === "sound") {
      const url = this.library.url(notice.mod, notice.path);
      if (url) void this.sounds.play(url, `${notice.path} of ${notice.mod}`, notice.position, notice.volume);
    } else if (notice.type === "teleported") {
      this.walker.teleported(notice.yaw !== null);
      if (notice.yaw !== null) this.#face(notice.yaw);
    } else if (notice.type === "say") this.#chat.add("mod", notice.mod, notice.text);
    else if (notice.type === "warning") showWarning(notice.text);
    else if (notice.type === "dev") this.onDevState(notice);
    else if (notice.type === "diagnostics") showDiagnostics(notice.diagnostics);
  }
}
