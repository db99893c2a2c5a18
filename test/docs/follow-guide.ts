import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { expect } from "vitest";
import { distFile, packageRoot } from "../../host/runtime/package-paths.ts";
import { readPage } from "../support/pages.ts";
import { runHost } from "../support/running-command.ts";
import { folderWith } from "../support/workshop.ts";

/** A reader's folder with Modyard installed, and a data folder of its own. `npm run check-install` covers the real install. */
export function newReader(environmentOf = (_home: string) => process.env) {
  const home = folderWith();
  mkdirSync(join(home, "node_modules"));
  symlinkSync(packageRoot, join(home, "node_modules/modyard"), "junction");
  const options = { cwd: home, env: { ...environmentOf(home), MODYARD_HOME: join(home, "data") } };
  let visits = 0;

  function node(args: string[], input = "") {
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { ...options, input, encoding: "utf8" });
    expect(status, stdout + stderr).toBe(0);
    return stripVTControlCharacters(stdout);
  }
  const modyard = (args: string[], input = "") => node([distFile("cli.js"), ...args], input);

  /** Runs a command that serves pages, on loopback whatever it asks for, and presses Ctrl-C after `visit`. */
  async function serve(args: string[], visit) {
    const { child, exited, answer } = runHost(args[0] === "map" ? args : [...args, "--bind", "127.0.0.1"], options);
    const [url] = await answer("", /http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/);
    await visit(url, answer);
    child.kill("SIGINT");
    await exited;
  }

  /**
   * Does what the text says, and returns what its commands printed. A block of code is added to the file that its first
   * line names, or else to the last file named before it. A path is in `mod`, unless it starts with `workshop/` or `kinds/`.
   */
  async function follow(text: string, { mod = "workshop/ada/gems", visit = undefined } = {}) {
    let printed = "";
    visits = 0;
    for (const [, before, info, code] of text.matchAll(/(.*?)^```([^\n]*)\n(.*?)^```$/gms)) {
      if (info === "text") expect(printed).toContain(code.trim());
      else if (info === "sh") for (const line of code.trim().split("\n")) printed += await run(line, visit);
      else {
        const named = [...before.matchAll(/`([\w/]+(?:\.\w+)*\.(?:ts|toml|json))`/g)].at(-1);
        const [, path] = /edit=(\S+)/.exec(info) ?? /^(?:#|\/\/) (\S+\.\w+)\n/.exec(code) ?? named;
        const file = join(home, /^(workshop|kinds)\//.test(path) ? "" : mod, path);
        mkdirSync(dirname(file), { recursive: true });
        if (info.includes("edit=")) replaceStatement(file, code);
        else appendFileSync(file, `\n${code}`);
      }
    }
    expect(visit === undefined || visits > 0, "no command served a page").toBe(true);
    return printed;
  }

  async function run(line: string, visit) {
    const [, input, command] = /^(?:echo '(.*)' \| )?(.*?)(?: +#.*)?$/.exec(line);
    if (/^npm (install |login$)/.test(command)) return "";
    if (command.startsWith("node ")) return node(command.split(" ").slice(1));
    expect(command).toMatch(/^npx modyard /);
    const args = command.split(" ").slice(2);
    if (!/^(dev|host|fleet|map edit)\b/.test(args.join(" "))) return modyard(args, input);
    await serve(args, visit);
    visits++;
    return "";
  }
  return { home, modyard, serve, follow };
}

/** A page up to its first section, where a guide has its example. */
export function openingOf(page: string) {
  return readPage(page).split(/^## /m)[0];
}

export function sectionOf(page: string, title: string) {
  return readPage(page).split(`\n## ${title}\n`)[1].split(/^## /m)[0];
}

/** Puts `code` in place of the top-level statement that has the same first line. */
function replaceStatement(file: string, code: string) {
  const text = readFileSync(file, "utf8");
  const start = text.indexOf(code.slice(0, code.indexOf("\n")));
  expect(start, code).toBeGreaterThan(0);
  writeFileSync(file, text.slice(0, start) + text.slice(start).replace(/^.*?\n\};?\n/s, () => code));
}
