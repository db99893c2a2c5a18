import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { distFile } from "../../host/runtime/package-paths.ts";
import { mapText } from "../features/maps/objects/support.ts";
import { park, pen } from "../features/maps/ready/support.ts";
import { modyardIn } from "../support/command.ts";
import { folderWith, workshopWith } from "../support/workshop.ts";

test("a map is ready until a pen is placed around its post, and a refused placement writes nothing", () => {
  const cwd = workshopWith(park(mapText({ post: { kind: "post", position: [0, 6] } })));
  const map = (args: string, input = "") =>
    spawnSync(process.execPath, [distFile("cli.js"), "map", ...args.split(" "), "--workshop", "."], {
      cwd,
      input,
      encoding: "utf8",
    });
  const read = () => readFileSync(join(cwd, "a/park/maps/green.json"), "utf8");

  const ready = map("check green --json");
  expect([ready.status, JSON.parse(ready.stdout)]).toMatchObject([
    0,
    { map: "a:park/map/green", ready: true, objects: 1, failures: [] },
  ]);

  const rails = JSON.stringify(pen([0, 6], 3));
  expect(map("place green", rails)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Placed 5 props in a/park/maps/green.json"),
  });
  const fenced = read();
  expect(map("place green -", rails)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("(standard input):1:2"),
  });
  expect(read()).toBe(fenced);

  const { status, stdout } = map("check green --image green.png");
  expect(status).toBe(1);
  expect(stdout).toContain("a/park/maps/green.json:2:1");
  expect(stdout).toContain('Not ready to play: 1 of 1 object out of reach.\nDrew green.png.\n  red ring 1: "post"');
  expect(readFileSync(join(cwd, "green.png"), "latin1").slice(1, 4)).toBe("PNG");
  expect(map("check green --image a/park/maps/green.json").status).toBe(2);
});

test("the bundled village is ready to play", () => {
  const { status, stdout } = modyardIn(folderWith())("map", "check", "--json");
  expect([status, JSON.parse(stdout)]).toMatchObject([
    0,
    { map: "tutorial:village/map/village", ready: true, failures: [], diagnostics: [] },
  ]);
});
