import type { StartReason } from "../../sdk/abi.ts";
import type { Vec3 } from "../../sdk/vectors.ts";
import { familyName } from "../content/props.ts";
import { HOST } from "../world/entity-table.ts";
import { World } from "../world/world.ts";
import { ENGINE_QUERIES } from "./answer-query.ts";
import { type LogBudget, logBudget } from "./budgets/log-budget.ts";
import { memoryBudget } from "./budgets/memory-budget.ts";
import { TickBudget } from "./budgets/tick-budget.ts";
import { ENTITY_COMMANDS } from "./commands/entity-commands.ts";
import { MEMORY_COMMANDS } from "./commands/memory-commands.ts";
import { MESSAGE_COMMANDS } from "./commands/message-commands.ts";
import { PLAYER_COMMANDS } from "./commands/player-commands.ts";
import type { SandboxContext } from "./context.ts";
import { EntityDataIndex } from "./entity-data.ts";
import { EventRouter } from "./event-router.ts";
import { type CommandHandler, HostedMod, type QueryHandler, type Sandbox } from "./hosted-mod.ts";
import { MessageRouter } from "./message-router.ts";
import { NestedCalls } from "./nested-calls.ts";
import { Registry } from "./registry.ts";
import { startMod } from "./start-mod.ts";
import { Tally } from "./tally.ts";
import { tickMod } from "./tick-mod.ts";

const ENGINE_COMMANDS = { ...ENTITY_COMMANDS, ...PLAYER_COMMANDS, ...MEMORY_COMMANDS, ...MESSAGE_COMMANDS };

/** A world and the mods that run in it: it starts, ticks and stops them. */
export class ModHost implements Sandbox {
  readonly context: SandboxContext;
  readonly world: World;
  readonly registry: Registry;
  readonly mods: readonly HostedMod[];
  readonly entityData: EntityDataIndex = new EntityDataIndex(this);
  readonly events: EventRouter = new EventRouter(this, this.entityData);
  readonly messages: MessageRouter = new MessageRouter(this);
  readonly tickBudget: TickBudget = new TickBudget(this);
  readonly tally: Tally = new Tally(() => this.world.tick);
  readonly nestedCalls: NestedCalls;
  readonly logBudget: LogBudget;
  readonly commands = new Map<string, CommandHandler>(Object.entries(ENGINE_COMMANDS));
  readonly queries = new Map<string, QueryHandler>(Object.entries(ENGINE_QUERIES));
  /** Called before a disabled mod's entities leave the world, so that they can be kept. */
  onDisable: (mod: HostedMod, reason: string) => void = () => {};

  readonly #checkMemory: () => void;
  readonly #byId: ReadonlyMap<string, HostedMod>;

  constructor(context: SandboxContext, tick: number) {
    this.context = context;
    this.world = new World(context.content, this.events, (mod) => this.mods[mod]?.limits ?? context.rules.limits);
    this.world.tick = tick;
    this.registry = new Registry(context.content, this.world.table);
    this.nestedCalls = new NestedCalls(context);
    this.logBudget = logBudget(context.rules.session.logKbPerSecond);
    this.mods = context.content.mods.map((definition, index) => new HostedMod(this, index, definition));
    this.#checkMemory = memoryBudget(this);
    this.#byId = new Map(this.mods.map((mod) => [mod.id, mod]));
  }

  /** Adds a system's commands and queries. Throws if the engine or another system has one of the same name. */
  addHandlers(system: { commands?: Record<string, CommandHandler>; queries?: Record<string, QueryHandler> }): void {
    addNew(this.commands, "command", system.commands);
    addNew(this.queries, "query", system.queries);
  }

  at(index: number): HostedMod {
    return this.mods[index] as HostedMod;
  }

  named(id: string): HostedMod | undefined {
    return this.#byId.get(id);
  }

  start(reason: StartReason): void {
    for (const mod of this.mods) {
      const problem = mod.running ? startMod(mod, mod.definition, reason) : null;
      if (problem !== null) this.disable(mod, problem);
    }
  }

  /** How tools and reports show an entity. `id` is the one that its owner gave it, or "". */
  summaryOf(slot: number): { uid: number; archetype: string; id: string; position: Vec3 } {
    const { table } = this.world;
    const id = this.mods[table.owner(slot)]?.memory.entityData.get(slot)?.id ?? "";
    return {
      uid: table.uid(slot),
      archetype: familyName(table.archetype(slot).name),
      id,
      position: table.position(slot),
    };
  }

  tick(): void {
    this.messages.deliver();
    for (const mod of this.mods) if (!mod.idle && mod.isolate) tickMod(mod);
    this.#checkMemory();
  }

  /** Stops a mod, and removes its entities and its settings on players. Its data is kept. */
  disable(mod: HostedMod, reason: string): void {
    mod.log.fault(`${mod.id} is disabled: ${reason}. Its data is kept, and the session goes on`);
    this.switchOff(mod, reason);
  }

  /** As `disable`, but the mod is not at fault. */
  switchOff(mod: HostedMod, reason: string): void {
    this.stop(mod);
    this.onDisable(mod, reason);
    this.removeFromWorld(mod);
  }

  /** Stops calling the mod, and fails the requests that it has not answered. */
  stop(mod: HostedMod): void {
    mod.running = false;
    mod.adopt(null, 0);
    mod.failRequests(mod.inbox.queued, "failed");
    mod.inbox.queued = mod.inbox.queued.filter(({ event }) => event[0] !== "signal");
    mod.inbox.unsaved = true;
  }

  removeFromWorld(mod: HostedMod): void {
    for (const player of this.world.players.present) {
      this.world.players.clearMod(player, mod.index);
      const shown = player.ui.get(mod.index)?.keys() ?? [];
      player.ui.delete(mod.index);
      for (const id of shown) this.context.notifier.uiChanged(player, mod.index, id);
    }
    for (const slot of [...mod.entities]) this.world.despawn(slot, HOST);
  }

  close(): void {
    for (const mod of this.mods) mod.isolate?.dispose();
    this.world.close();
  }
}

function addNew<Handler>(known: Map<string, Handler>, what: string, added: Record<string, Handler> = {}): void {
  for (const [name, handler] of Object.entries(added)) {
    if (known.has(name)) throw new Error(`the ${what} "${name}" is defined twice; rename one`);
    known.set(name, handler);
  }
}
