import { TICKS_PER_SECOND } from "../../sdk/abi.ts";
import { Checkpointer } from "../checkpoints/checkpointer.ts";
import { noteFailedMigrations } from "../checkpoints/migrations.ts";
import { sortRecords } from "../checkpoints/records.ts";
import { emptyInbox, resetMod } from "../checkpoints/reset-mod.ts";
import { restore } from "../checkpoints/restore.ts";
import { switchMap, worldIn } from "../checkpoints/switch-map.ts";
import { withoutPatchesOf } from "../content/content.ts";
import { type Activity, type Engine, HOST_MS, type LogEntry, measured, type Notifier } from "../sandbox/context.ts";
import { ModHost } from "../sandbox/mod-host.ts";
import { startMod } from "../sandbox/start-mod.ts";
import { startStopwatch } from "../sandbox/stopwatch.ts";
import { ByteWriter } from "../wire/bytes.ts";
import { TICKS_PER_SEND } from "../wire/packet.ts";
import { readPeerMessages } from "../wire/peer-messages.ts";
import { HOST } from "../world/entity-table.ts";
import type { WorldPlayer } from "../world/player.ts";
import { inputRouter } from "./input-router.ts";
import { inspector } from "./inspector.ts";
import type { Input, NewScript, Requests, SimulationEvent, Start, StartFailure, Step } from "./link.ts";
import { Replicator } from "./replication/replicator.ts";
import { createSystems, type HostProposal, type System, type Systems, type Verdict } from "./systems.ts";
import type { Tracer } from "./trace/tracer.ts";
import { unboxNumbers } from "./unbox-numbers.ts";
import { usageMeter } from "./usage-meter.ts";

export const TICKS_PER_CHECKPOINT = TICKS_PER_SECOND;

/** How long the host's own work may take before the watchdog takes it for a hang. */
const ALLOWED_MS = { restore: 120_000, host: HOST_MS, physics: 1000, perNewCollider: 0.2, timesExpected: 3 } as const;

const QUIET = { mostTicks: 5 * TICKS_PER_SECOND, growth: 8 } as const;

/** What a simulation needs of its process. */
interface SimulationDeps {
  readonly engine: Engine;
  readonly activity: Activity;
  readonly tracer: Tracer;
  emit(event: SimulationEvent): void;
}

/** One world from its start to its end: the tick, and what goes in and out of it. */
export class Simulation {
  readonly host: ModHost;
  readonly replicator: Replicator;
  readonly checkpointer: Checkpointer;
  readonly systems: Systems;
  readonly readUsage: Requests["usage"];
  readonly look: Requests["sight"];
  /** The mods that have been disabled in this world, and why. */
  readonly failures: StartFailure[] = [];

  readonly #deps: SimulationDeps;
  readonly #systems: readonly System[];
  readonly #inputRouter: ReturnType<typeof inputRouter>;
  readonly #players = new Map<number, WorldPlayer>();
  readonly #output = new ByteWriter();
  #logs: LogEntry[] = [];
  /** The files that systems have asked for since the last step. */
  readonly #requestedFiles: string[] = [];
  #mustFinishLoads = false;
  #activeAt: number;

  constructor(deps: SimulationDeps, start: Start) {
    const { engine, activity, tracer } = deps;
    const { rules } = start;
    const content = withoutPatchesOf(unboxNumbers(start.content), start.disabled);
    this.#deps = deps;
    activity.enter("host", -1, ALLOWED_MS.restore);
    const switched = switchMap(start.records, content.map.name, rules.session.seed);
    const records = sortRecords(switched.records);
    const saved = worldIn(switched.records);
    const notifier: Notifier = {
      notify: (...args) => this.replicator.notify(...args),
      disconnect: (player, message) => {
        this.sendLogs();
        for (const [peer, each] of this.#players)
          if (each === player) deps.emit({ type: "disconnect", peer, message, hadJoined: true });
      },
      stateChanged: (...args) => this.replicator.stateChanged(...args),
      uiChanged: (...args) => this.replicator.uiChanged(...args),
    };
    const log = (entry: LogEntry): void => void this.#logs.push(entry);
    const host = new ModHost(
      { content, rules, seed: saved?.seed ?? start.seed, engine, activity, measurements: tracer, notifier, log },
      saved?.tick ?? 0,
    );
    const { world } = host;
    this.host = host;
    this.#activeAt = world.tick;
    tracer.follow(host);
    this.#inputRouter = inputRouter(host, {
      peerMessage: (player, message) => {
        for (const system of this.#systems) system.peerMessage?.(player, message);
      },
      review: (proposal) => this.#review(proposal),
    });
    this.checkpointer = new Checkpointer(host);
    for (const change of switched.changes) this.checkpointer.extra.push(change);
    if (switched.message) log({ mod: "", level: "info", message: switched.message, tick: world.tick });
    this.replicator = new Replicator(host, {
      epoch: start.epoch,
      archetypes: world.archetypes.map(({ name }) => name),
      map: content.map.name,
      viewDistance: rules.session.viewDistance,
      actions: this.#inputRouter.actions,
      commands: this.#inputRouter.commands,
    });
    this.readUsage = usageMeter(host, this.replicator);
    this.look = inspector(host, start.epoch, {
      detailsOf: (slot) => this.#systems.flatMap((system) => system.describeEntity?.(slot) ?? []),
      linesNear: (eye) => this.#systems.flatMap((system) => system.drawNear?.(eye) ?? []),
    });
    host.onDisable = (mod, problem) => {
      this.failures.push({ mod: mod.id, problem });
      for (const system of this.#systems) system.modDisabled?.(mod);
      this.checkpointer.pages.makeDormant(mod);
      // Send the reason at once, in case another mod crashes the process next.
      this.sendLogs();
      deps.emit({ type: "disabled", mod: mod.id });
    };
    for (const mod of host.mods) if (start.disabled.includes(mod.id)) host.stop(mod);
    for (const mod of host.mods) mod.inbox.unsaved = false;
    const { pages } = this.checkpointer;
    const { reset = [] } = start;
    this.systems = createSystems({
      ...{ host, pages, records, reset },
      requestFile: (id) => void this.#requestedFiles.push(id),
      mustFinishLoads: () => this.#mustFinishLoads,
      tellHost: (message) => deps.emit({ type: "host", message }),
    });
    this.#systems = Object.values(this.systems);
    for (const system of this.#systems) {
      host.addHandlers(system);
      if (system.fieldChanged || system.despawned) world.observers.push(system);
    }

    if (saved) this.#sendReturnEvents(restore(host, this.checkpointer, saved, records));
    for (const mod of host.mods) {
      if (mod.running && reset.includes(mod.id)) resetMod(host, mod, pages);
      // A mod that has just gained a script has not been told who is here.
      else if (saved && mod.running && mod.definition.script && mod.memory.version === null) emptyInbox(mod);
    }
    for (const system of this.#systems) system.start?.();
    const hasEntities = world.table.nextUid > 1;
    const connected = new Set(start.peers.map(({ id }) => id));
    for (const player of [...world.players.present]) if (!connected.has(player.id)) this.#leave(player);
    for (const peer of start.peers) this.#join(peer);
    // So that queries in on_start see the colliders of what is already there.
    if (saved || hasEntities) this.#stepWorld("restore");
    host.start(start.reason);
    noteFailedMigrations(host, records, this.checkpointer.extra);
    this.#stepWorld(saved ? "restore" : "start");
    this.#endTick();
    activity.enter("host", -1, ALLOWED_MS.restore);
    for (const system of this.#systems) system.started?.();
    this.checkpoint();
    world.workload.nextTick();
  }

  /** Returns the output, which is valid until the next step. */
  step({ ticks, flush, inputs }: Step): Uint8Array {
    const { host, replicator } = this;
    const { world } = host;
    const output = this.#output;
    output.length = 0;
    output.varint(world.tick + ticks);
    if (ticks === 0) this.#applyAll(inputs);
    // Only a step with a trace is recorded, and one with no tick would have none.
    if (ticks === 0 && inputs.length > 0) this.#deps.tracer.record("inputs", 0, null);
    if (ticks === 0 && this.#mustFinishLoads) this.#finishWork();
    for (let done = 0, from = 0; done < ticks; done++) {
      world.tick++;
      let to = from;
      while (to < inputs.length && inputs[to]?.kind !== "next-tick") to++;
      this.#applyAll(inputs.slice(from, to));
      from = to + 1;
      host.tick();
      const elapsed = startStopwatch();
      this.#stepWorld("tick");
      if (world.isActive) this.#activeAt = world.tick;
      this.#endTick();
      const sendElapsed = startStopwatch();
      replicator.send(output, flush && done === ticks - 1);
      const sendMs = sendElapsed();
      if (world.tick % TICKS_PER_CHECKPOINT === 0) this.checkpoint();
      const { measurements } = host.context;
      host.tickBudget.endTick(
        measured(measurements, "step", elapsed() - sendMs),
        measured(measurements, "send", sendMs),
      );
      world.workload.nextTick();
    }
    if (flush && ticks === 0) replicator.send(output, true);
    if (this.#requestedFiles.length > 0) this.#deps.emit({ type: "files", ids: this.#requestedFiles.splice(0) });
    this.#mustFinishLoads = false;
    this.sendLogs();
    const quiet = this.#quietTicks();
    if (quiet >= TICKS_PER_SEND) this.#deps.emit({ type: "quiet", ticks: quiet });
    return output.subarray();
  }

  /**
   * How long the session may sleep: at most until its changes are due to be saved. Systems' work is not foreseen. It tends to
   * follow other work, so the wait grows with the time since the last.
   */
  #quietTicks(): number {
    const { tick } = this.host.world;
    if (tick === this.#activeAt) return 0;
    const sinceCheckpoint = tick % TICKS_PER_CHECKPOINT;
    const isUnsaved = tick - this.#activeAt < sinceCheckpoint || this.checkpointer.hasUnsavedMods;
    const most = isUnsaved ? TICKS_PER_CHECKPOINT - sinceCheckpoint : QUIET.mostTicks;
    return Math.min(most, QUIET.growth * (tick - this.#activeAt), this.host.nextDueTick() - tick - 1);
  }

  swapScripts(scripts: readonly NewScript[]): StartFailure[] {
    const failures = scripts.flatMap(({ mod: id, script }) => {
      const mod = this.host.named(id);
      const problem = mod?.running ? startMod(mod, { ...mod.definition, script }, "reload") : null;
      return problem === null ? [] : [{ mod: id, problem }];
    });
    this.#endTick();
    this.checkpoint();
    return failures;
  }

  checkpoint(): void {
    for (const system of this.#systems) system.save?.(this.checkpointer.extra);
    this.sendLogs();
    this.#deps.emit({ type: "checkpoint", tick: this.host.world.tick, changes: this.checkpointer.take() });
  }

  sendLogs(): void {
    if (this.#logs.length === 0) return;
    this.#deps.emit({ type: "logs", entries: this.#logs });
    this.#logs = [];
  }

  entities(): ReturnType<Requests["entities"]> {
    const { table, avatar } = this.host.world;
    return [...table.slots()]
      .filter((slot) => table.isAlive(slot) && table.archetypes[slot] !== avatar)
      .map((slot) => this.host.summaryOf(slot));
  }

  /** Sends `on_spawn` for entities that are back with their mod. As at first, `by` is null for those of the host. */
  #sendReturnEvents(slots: readonly number[]): void {
    if (slots.length === 0) return;
    const { events, world } = this.host;
    const placed = new Set(this.#systems.flatMap((system) => system.placedUids?.() ?? []));
    for (const slot of slots) {
      const owner = this.host.at(world.table.owner(slot));
      if (!placed.has(world.table.uid(slot))) events.sendSpawnEvent(slot, owner, HOST);
      else
        events.sendHostSpawnEvent(
          slot,
          events.declarersOf(slot).filter((mod) => mod !== owner),
        );
    }
  }

  /** No time passes in a restore, so that moving things continue from where they were saved. */
  #stepWorld(when: "start" | "restore" | "tick"): void {
    const { host } = this;
    const { world } = host;
    const enter = (): void => {
      if (when === "tick" && !world.isActive) return;
      const allowedMs =
        ALLOWED_MS.physics +
        ALLOWED_MS.perNewCollider * world.table.changes.slots.length +
        ALLOWED_MS.timesExpected * world.workload.totalMs;
      this.#deps.activity.enter("physics", world.suspect(), allowedMs);
    };
    this.#deps.activity.enter("host", -1, ALLOWED_MS.host);
    if (when === "tick") {
      world.despawnExpired();
      for (const system of this.#systems) system.tick?.();
      world.attachments.tick();
    }
    world.step(enter, when === "restore");
    if (when === "tick") for (const system of this.#systems) system.afterPhysics?.();
  }

  /** Runs between two ticks. It releases no slots, since what the last tick despawned must be readable in the next. */
  #finishWork(): void {
    const { table } = this.host.world;
    this.#deps.activity.enter("host", -1, ALLOWED_MS.restore);
    for (const system of this.#systems) system.finishWork?.();
    this.#stepWorld("restore");
    this.#noteChanges();
    table.changes.clear();
    table.changedParts.clear();
  }

  #endTick(): void {
    this.#noteChanges();
    this.host.world.endTick();
  }

  #noteChanges(): void {
    this.#deps.activity.enter("host", -1, ALLOWED_MS.host);
    for (const system of this.#systems) system.collectChanges?.();
    this.#deps.tracer.endTick();
    this.replicator.collectChanges();
    this.checkpointer.pages.collectChanges();
  }

  #applyAll(inputs: readonly Input[]): void {
    if (inputs.length === 0) return;
    this.#deps.activity.enter("host", -1, ALLOWED_MS.host);
    this.host.nestedCalls.begin(null);
    for (const input of inputs) this.#apply(input);
    this.host.nestedCalls.end(true);
  }

  #apply(input: Input): void {
    const { host } = this;
    if (input.kind === "join") {
      const { denial } = this.#review({ name: "join", data: { player: input.id, name: input.name } });
      if (!denial) this.#join(input);
      else {
        const message = `${denial[0]} keeps you out of this session${denial[1] ? `: ${denial[1]}` : "."}`;
        this.#deps.emit({ type: "disconnect", peer: input.peer, message, hadJoined: false });
      }
      return;
    }
    if (input.kind === "finish-loads") this.#mustFinishLoads = true;
    else if (input.kind === "file") for (const system of this.#systems) system.fileArrived?.(input.id, input.bytes);
    else if (input.kind === "host") for (const system of this.#systems) system.hostMessage?.(input.message);
    else if (input.kind === "disable") {
      const mod = host.named(input.mod);
      if (mod?.running) host.switchOff(mod, "the host disabled it");
    } else this.#applyForPeer(input);
  }

  #applyForPeer(input: Input): void {
    const { replicator } = this;
    const { players } = this.host.world;
    const player = this.#players.get(input.peer);
    if (!player) return;
    if (input.kind === "messages") {
      for (const message of readPeerMessages(input.bytes)) this.#inputRouter.handle(player, message);
    } else if (input.kind === "place") {
      players.teleport(player, input.position, null);
      replicator.notify(player, { type: "teleported", yaw: null });
    } else if (input.kind === "leave") {
      this.#players.delete(input.peer);
      this.#leave(player);
    } else if (input.kind === "budget") {
      replicator.setBudget(player, input.bytes);
    } else {
      replicator.setDelivery(player, input.kind === "resume" ? "live" : input.kind === "pause" ? "paused" : "hidden");
      if (input.kind === "resume") for (const system of this.#systems) system.peerReset?.(player);
    }
  }

  #review(proposal: HostProposal): Verdict {
    let verdict: Verdict = { data: proposal.data, denial: null };
    for (const system of this.#systems)
      if (system.review && !verdict.denial) verdict = system.review({ ...proposal, data: verdict.data });
    return verdict;
  }

  #join({ peer, id, name }: Start["peers"][number]): void {
    const { players } = this.host.world;
    const known = players.byId(id);
    const player = known?.character ? known : players.join(id, name);
    this.#players.set(peer, player);
    this.replicator.add(peer, player);
    for (const system of this.#systems) system.peerReset?.(player);
    this.host.events.joined(player);
  }

  #leave(player: WorldPlayer): void {
    this.replicator.remove(player);
    this.host.world.players.leave(player);
    for (const system of this.#systems) system.playerLeft?.(player);
    this.host.events.left(player);
  }
}
