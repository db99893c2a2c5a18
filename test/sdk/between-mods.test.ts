import { expect, test } from "vitest";
import { labMod, labOf } from "../support/lab.ts";
import { mod } from "../support/workshop.ts";

const LOG_SIGNALS = "export function on_signal({ from, name, data }) { console.log(from, name, data) }";

test("signals arrive on the next tick, in order, stamped with their sender", async () => {
  const { session, run } = await labOf([
    labMod("test:a", "", LOG_SIGNALS),
    labMod("test:lab", "", LOG_SIGNALS),
    labMod("test:z", "", LOG_SIGNALS),
  ]);
  await run(
    'const data = { n: 1 }; signals.send("one", data); data.n = 2; signals.send("two", data, { to: "test:z" }); signals.send("three")',
  );
  const tick = session.tick + 1;
  await session.step(3);
  expect(session.logs.map((log) => [log.mod, log.message, log.tick])).toEqual([
    ["test:a", "test:lab one { n: 1 }", tick],
    ["test:a", "test:lab three null", tick],
    ["test:z", "test:lab one { n: 1 }", tick],
    ["test:z", "test:lab two { n: 2 }", tick],
    ["test:z", "test:lab three null", tick],
  ]);
});

test("a request gets exactly one reply, whatever becomes of it", async () => {
  const asked = `export function on_signal({ name, data, reply }) {
    if (name === "double") reply(data * 2);
    if (name === "twice") { reply(1); reply(2); }
    if (name === "throw") throw new Error("no");
    if (name === "hang") for (;;);
  }`;
  const replies =
    "export function on_reply({ request, from, name, data, ok, value, error }) { console.log(request, from, name, data, ok, value, error) }";
  const { session, run, heard } = await labOf(
    [labMod("test:lab", "", replies), mod("test:bank", "", asked), mod("test:deaf")],
    {
      config: { limits: { "test:bank": { call_ms: 20 } } },
    },
  );
  const ask = async (to: string, name: string) => {
    const request = await run(`return mods.request("${to}", "${name}", 21)`);
    await session.step(3);
    const lines = await heard("test:lab");
    expect(lines).toEqual([expect.stringMatching(`^${request} ${to} ${name} 21 `)]);
    return lines[0].split(" ").slice(4).join(" ");
  };
  expect(await ask("test:bank", "double")).toBe("true 42 null");
  expect(await ask("test:bank", "twice")).toBe("true 1 null");
  expect(await ask("test:bank", "throw")).toBe("false null failed");
  expect(await ask("test:bank", "other")).toBe("false null unanswered");
  expect(await ask("test:deaf", "double")).toBe("false null unanswered");
  expect(await ask("test:nobody", "double")).toBe("false null absent");

  expect(await run('return [mods.has("test:bank"), mods.has("test:nobody")]')).toEqual([true, false]);
  for (let strike = 0; strike < 3; strike++) expect(await ask("test:bank", "hang")).toBe("false null failed");
  expect(await ask("test:bank", "double"), "once it is disabled").toBe("false null absent");
  expect(await run('return mods.has("test:bank")')).toBe(false);
});

test("a published value can be read by others, and not changed", async () => {
  const { run, heard } = await labOf([labMod("test:lab", ""), labMod("test:other", "")]);
  expect(await run('return [mods.read("test:other") ?? "nothing"]')).toEqual(["nothing"]);
  await run("mods.publish({ scores: [1, 2] })", "other");
  await run('mods.read("test:other").scores.push(3)');
  expect(await heard()).toEqual([expect.stringContaining("not extensible")]);
  expect(await run('return mods.read("test:other")')).toEqual({ scores: [1, 2] });
});
