import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { childOf, childrenOf, hostCommand, isRunning } from "../support/processes.ts";
import { box, script, sessionOf, takeLogs } from "../support/session.ts";
import { folderWith, mod, workshopWith } from "../support/workshop.ts";

const onLinux = test.runIf(process.platform === "linux");
const patiently = { timeout: 40_000 };
const LOOPING_GETTER = "{ get message() { for (;;); }, get stack() { for (;;); } }";

/** Scripts that an isolate's own limits do not contain. */
const UNCONTAINED = {
  "huge-fill": "new Array(1e9).fill(0)",
  "large-fill": "for (;;) (globalThis.kept ??= []).push(new Array(3e7).fill(0))",
  "index-of": "new Array(2 ** 32 - 1).indexOf(1)",
  bigint: "globalThis.kept = (7n ** 300000000n).toString()",
  "thrown-getter": `throw Object.defineProperty(new Error(), "message", { get() { for (;;); } })`,
  "rejected-getter": `Promise.reject(${LOOPING_GETTER})`,
  "huge-map": "const map = new Map(); for (let i = 0; ; i++) map.set(i, i)",
  split: 'globalThis.kept = "x".repeat(2e8).split("")',
  "web-assembly": "new Uint8Array(new WebAssembly.Memory({ initial: 8000 }).buffer).fill(1)",
  intl: 'for (;;) (globalThis.kept ??= []).push(new Intl.DateTimeFormat("en"))',
  resizable:
    "const buffer = new ArrayBuffer(1, { maxByteLength: 5e8 }); buffer.resize(5e8); new Uint8Array(buffer).fill(1)",
};
/** These throw at once, because what they need has been taken away. */
const REMOVED = ["web-assembly", "intl", "resizable"];
const HANG = UNCONTAINED["index-of"];

/** Small, so that the watchdog has little to wait for. A Map needs time to grow until it aborts. */
const config = {
  limits: {
    ...{ call_ms: 20, heap_mb: 16 },
    ...Object.fromEntries(["a:witness", "modyard:freeroam", "bomb:huge-map"].map((id) => [id, { call_ms: 1000 }])),
  },
};

const witness = mod(
  "a:witness",
  box("zone", [2, 2, 2], "solid = false", "contact = true"),
  script(`
    const note = (line) => { (state.seen ??= []).push(line); console.log(line); };
    export function init() { Entity.spawn("zone", { position: [0, 1, 10] }).setId("zone"); }
    export function on_tick({ tick }) { if ((state.ticks = (state.ticks ?? 0) + 1) !== tick) note("lost a tick"); }
    export function on_join({ player }) { note("join " + player.name); }
    export function on_leave({ player }) { note("leave " + player.name); }
    export function on_contact({ other, edge }) { note(edge + " " + (other.player?.name ?? other.entity.archetype)); }
    export function on_chat({ player, text }) { if (text === "report") player.say(state.seen.join()); else note(text); }`),
);

const disabledIn = (session) => session.mods.filter(({ status }) => status === "disabled").map(({ id }) => id);

test("each script that an isolate cannot contain is named and disabled at load time", {
  timeout: 180_000,
}, async () => {
  const bombs = Object.entries(UNCONTAINED).map(([name, code]) =>
    mod(`bomb:${name}`, "", `${code};\nexport function on_tick() {}`),
  );
  const session = await sessionOf([witness, ...bombs], { config });
  const ids = Object.keys(UNCONTAINED).map((name) => `bomb:${name}`);
  expect(disabledIn(session).sort()).toEqual(ids.sort());
  for (const id of ids)
    expect(session.logs.filter(({ mod }) => mod === id).map(({ message }) => message)).toEqual([
      expect.stringMatching(new RegExp(`^${id} is disabled: .*while its script loaded`)),
    ]);
  await session.join("ada");
  expect(takeLogs(session, "a:witness")).toEqual(["join ada"]);
});

test("in a hook, each stops only its own mod, and no tick or line of chat is lost", { timeout: 180_000 }, async () => {
  const names = Object.keys(UNCONTAINED);
  const bombs = Object.entries(UNCONTAINED).map(([name, code]) =>
    mod(`bomb:${name}`, "", `export function on_chat({ text }) { if (text === "${name}") { ${code}; } }`),
  );
  const session = await sessionOf([witness, ...bombs], { config });
  const ada = await session.join("ada");
  await ada.teleport([0, 0, 10]);
  const said: string[] = [];
  for (const name of names) {
    const id = `bomb:${name}`;
    // Those that the isolate does cut off get three chances.
    for (let tries = 0; tries < (REMOVED.includes(name) ? 1 : 3) && !disabledIn(session).includes(id); tries++) {
      await session.step(35);
      await ada.chat(name);
      said.push(name);
    }
    expect(
      session.logs.find(({ mod, level }) => mod === id && level === "error"),
      id,
    ).toBeDefined();
  }
  expect(disabledIn(session).sort()).toEqual(
    names
      .filter((name) => !REMOVED.includes(name))
      .map((name) => `bomb:${name}`)
      .sort(),
  );
  await ada.chat("report");
  const seen = ["join ada", "started ada", ...said];
  expect(takeLogs(session, "a:witness")).toEqual(seen);
  expect(ada.messages).toEqual([...[...said, "report"].map((line) => `ada: ${line}`), seen.join()]);
});

test("joins, leaves and touches since the last checkpoint stay paired, and peers see the culprit's entities go", async () => {
  const bomb = mod(
    "b:bomb",
    box("crate", [1, 1, 1], 'body = "dynamic"'),
    script(`
      export function on_start() { Entity.ensure("crate", "crate", { position: [0, 1.5, 10], gravityScale: 0 }); console.log(state.kept); state.kept = "kept"; }
      export function on_join({ player }) { if (player.name === "eve") ${HANG}; }`),
  );
  const save = join(folderWith(), "world.db");
  const session = await sessionOf([witness, bomb], { config, save });
  const [ada, bob] = [await session.join("ada"), await session.join("bob")];
  await bob.teleport([1, 0, 10.9]);
  await session.step(60);
  const cy = await session.join("cy");
  await bob.leave();
  await cy.walkTo([2, 0, 0]);
  const { position } = cy;
  expect(ada.entity("crate")).toBeDefined();
  const before = takeLogs(session, "a:witness");
  expect(session.tick).toBeLessThan(119);

  const eve = await session.join("eve");
  expect(takeLogs(session).sort()).toEqual([
    "ended b:bomb/archetype/crate",
    expect.stringMatching(/^error: b:bomb is disabled: it hung the simulation in a hook; look for/),
    "join eve",
  ]);
  expect(cy.position).toEqual(position.map((part) => expect.closeTo(part, 2)));
  const ids = (await session.entities()).map(({ id }) => id);
  expect(ids).toEqual(["zone", ...[ada, cy, eve].map(({ id }) => `player/${id}`)]);
  for (const player of [ada, cy, eve]) expect(player.entities().map(({ id }) => id)).toEqual(ids);
  await eve.chat("report");
  expect(eve.messages.at(-1).split(",").sort()).toEqual([...before, "ended b:bomb/archetype/crate", "join eve"].sort());
  expect(before).toEqual(expect.arrayContaining(["started bob", "ended bob", "leave bob", "join cy"]));
  await session.close();

  const next = await sessionOf([witness, bomb], { save });
  expect(takeLogs(next)).toEqual(["kept"]);
  expect((await next.entities()).map(({ id }) => id)).toEqual(["zone", "crate"]);
});

onLinux("a stopped simulation gets no mod blamed; a killed one is restarted, but not for ever", async () => {
  const save = join(folderWith(), "world.db");
  const busy = mod("b:busy", "", "export function on_tick() { for (let i = 0; i < 1e6; i++) globalThis.last = i; }");
  const session = await sessionOf([witness, busy], { save, config: { limits: { cpu_ms: 100, call_ms: 100 } } });
  await session.step(10);
  const simulation = childOf(process.pid, "simulation");
  const stepping = session.step(120);
  await new Promise((resolve) => setTimeout(resolve, 10));
  process.kill(simulation, "SIGSTOP");
  await new Promise((resolve) => setTimeout(resolve, 1500));
  process.kill(simulation, "SIGCONT");
  await stepping;
  expect([takeLogs(session), childOf(process.pid, "simulation")]).toEqual([[], simulation]);

  for (let kills = 0; kills < 3; kills++) {
    process.kill(childOf(process.pid, "simulation"), "SIGKILL");
    await session.step(5);
    expect(takeLogs(session)).toEqual([expect.stringMatching(/restarted, with no mod to blame.*SIGKILL/)]);
  }
  process.kill(childOf(process.pid, "simulation"), "SIGKILL");
  await expect(session.step()).rejects.toThrow(/session has ended: the simulation failed 4 times/);
  await session.close();
  const next = await sessionOf(witness, { save });
  await next.step();
  expect([next.tick, takeLogs(next)]).toEqual([121, []]);
});

onLinux("when the supervisor is killed, a hung simulation and the save process exit and leave nothing", async () => {
  const temporary = folderWith();
  // A temporary save's save process starts with the checkpoint of tick 60.
  const workshop = workshopWith(mod("a:bomb", "", `export function on_tick({ tick }) { if (tick === 77) ${HANG}; }`), {
    "server.toml": "[limits]\ncall_ms = 10000\nburst_ms = 20000",
  });
  const host = hostCommand(["--workshop", workshop, "--port", "0", "--no-save"], { TMPDIR: temporary });
  await vi.waitFor(() => expect(host.output).toMatch(/Nothing is kept/), patiently);
  // A spare is started once the hang is under way.
  await vi.waitFor(() => expect(childrenOf(host.pid, "simulation")).toHaveLength(2), patiently);
  const children = [...childrenOf(host.pid, "simulation"), childOf(host.pid, "saves")];
  expect(readdirSync(temporary)).toHaveLength(1);
  process.kill(host.pid, "SIGKILL");
  await vi.waitFor(() => expect(children.filter(isRunning)).toEqual([]), patiently);
  expect(readdirSync(temporary)).toEqual([]);
});

onLinux(
  "modyard host goes on from its last checkpoint after kill -9, and from its last tick after Ctrl-C",
  async () => {
    const counter = script(`
    export function on_start() { console.log("from", state.tick, storage.get("tick")); }
    export function on_tick({ tick }) { state.tick = tick; storage.set("tick", tick); console.log("at", tick); }`);
    const args = ["--workshop", workshopWith(mod("a:counter", "", counter)), "--save", join(folderWith(), "world.db")];
    const lastOf = ({ output }) => Number([...output.matchAll(/at (\d+)\n/g)].at(-1)?.[1]);
    const fromOf = ({ output }) => Number(/from (\d+) \1\b/.exec(output)?.[1]);

    const killed = hostCommand([...args, "--port", "0"]);
    await vi.waitFor(() => expect(lastOf(killed)).toBeGreaterThan(130), patiently);
    killed.signalAll("SIGKILL");
    await killed.status;
    const interrupted = hostCommand([...args, "--port", "0"]);
    await vi.waitFor(() => expect(lastOf(interrupted)).toBeGreaterThan(0), patiently);
    expect([fromOf(interrupted) % 60, fromOf(interrupted) >= 60]).toEqual([0, true]);

    const second = hostCommand([...args, "--ticks", "1", "--json"]);
    expect([await second.status, JSON.parse(second.output).error]).toEqual([
      1,
      expect.stringMatching(/in use by another/),
    ]);
    interrupted.signalAll("SIGINT");
    expect(await interrupted.status).toBe(0);
    const last = hostCommand([...args, "--ticks", "0"]);
    expect([await last.status, fromOf(last)]).toEqual([0, lastOf(interrupted)]);
  },
);
