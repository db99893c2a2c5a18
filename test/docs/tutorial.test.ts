import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { distFile } from "../../host/runtime/package-paths.ts";
import { editorErrors, modyardIn } from "../support/command.ts";
import { codeBlocks } from "../support/pages.ts";
import { folderWith } from "../support/workshop.ts";

test("the tutorial works as written, from an empty folder to a packed mod", { timeout: 180_000 }, async () => {
  const home = folderWith();
  const mod = join(home, "workshop/ada/gems");
  const ran: string[] = [];
  let printed = "";
  for (const { info, code } of codeBlocks("docs/tutorial.md")) {
    const [, verb, file] = /(\w+)=(\S+)/.exec(info) ?? [];
    if (verb === "append") appendFileSync(join(mod, file), `\n${code}`);
    else if (verb === "edit") replaceStatement(join(mod, file), code);
    else if (info === "text") expect(printed).toContain(code.trim());
    else {
      expect(info).toBe("sh");
      // `npm run check-install` covers the install.
      for (const line of code
        .trim()
        .split("\n")
        .filter((each) => !each.startsWith("npm install "))) {
        const [npx, name, ...args] = line.split(" ");
        expect([npx, name]).toEqual(["npx", "modyard"]);
        printed = args[0] === "dev" ? await openPage(home, args) : run(home, args);
        ran.push(args[0]);
      }
    }
  }
  expect(ran).toEqual(["new", "dev", "types", "check", "test", "pack"]);
  expect(editorErrors(mod)).toEqual([]);
});

function run(home: string, args: string[]) {
  const { status, stdout, stderr } = modyardIn(home)(...args);
  expect(status, stdout + stderr).toBe(0);
  return stripVTControlCharacters(stdout);
}

async function openPage(home: string, args: string[]) {
  const dev = spawn(process.execPath, [distFile("cli.js"), ...args, "--port", "0"], {
    cwd: home,
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void dev.kill("SIGKILL"));
  let page = "";
  for await (const line of createInterface(dev.stdout)) {
    const [address] = /http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? [];
    if (address) page = await (await fetch(address)).text();
    if (address) break;
  }
  expect(page).toContain("<canvas");
  dev.stdout.resume();
  dev.kill("SIGINT");
  await once(dev, "exit");
  return page;
}

/** Puts `code` in place of the top-level statement that has the same first line. */
function replaceStatement(file: string, code: string) {
  const text = readFileSync(file, "utf8");
  const start = text.indexOf(code.slice(0, code.indexOf("\n")));
  expect(start, code).toBeGreaterThan(0);
  writeFileSync(file, text.slice(0, start) + text.slice(start).replace(/^.*?\n\};?\n/s, () => code));
}
