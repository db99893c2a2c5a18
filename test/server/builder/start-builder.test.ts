import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startBuilder } from "../../../host/builder/server/start-builder.ts";
import { distFile } from "../../../host/runtime/package-paths.ts";
import { openPageFiles } from "../../../host/server/http/page-files.ts";
import { folderWith, mod, workshopWith } from "../../support/workshop.ts";

test("a new map is made at its first save, and only by the builder's own page", async () => {
  const workshop = workshopWith(mod("ada:farm"));
  const builder = await startBuilder({ workshop, map: "ada:farm/map/meadow" });
  onTestFinished(() => builder.close());
  const { origin, hostname } = new URL(builder.url);
  const post = (url, body, headers = { origin }) => fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
  const ask = async (name, body = null) => (await post(builder.url + name, body)).json();
  const path = join(workshop, "ada/farm/maps/meadow.json");

  const { text, revision, name } = await ask("open");
  expect([hostname, name, revision]).toEqual(["127.0.0.1", "ada:farm/map/meadow", null]);
  const refused = await Promise.all([
    post(`${origin}/save`, { text }),
    post(`${origin}/${"x".repeat(32)}/save`, { text }),
    post(`${builder.url}save`, { text }, { origin: "http://elsewhere.test" }),
    post(`${builder.url}save`, { text }, {}),
  ]);
  expect(refused.map(({ status }) => status)).toEqual([403, 403, 403, 403]);
  const rebound = await new Promise((resolve) => get(builder.url, { headers: { host: "elsewhere.test" } }, resolve));
  expect(rebound.resume().statusCode).toBe(403);
  expect((await ask("save", { text: "{", revision })).refused.code).toBe("invalid-json");
  expect(existsSync(path)).toBe(false);

  await ask("save", { text, revision });
  expect((await ask("save", { text: "{}", revision })).refused.code).toBe("changed-on-disk");
  expect(readFileSync(path, "utf8")).toBe(text);
});

test("what cannot be edited is refused at the start, with the reason", async () => {
  const workshop = workshopWith(
    mod("ada:farm", "", undefined, {
      "maps/torn.json": '{ "cells": [',
      "maps/later.json": '{ "version": 2 }',
      "maps/listed.json": '{ "props": [{}] }',
    }),
    mod("ada:out"),
  );
  symlinkSync(folderWith(), join(workshop, "ada/out/maps"), "junction");
  const codeOf = (map) => startBuilder({ workshop, map }).catch(({ diagnostics }) => diagnostics[0].code);
  const maps = ["later", "listed", "torn", "ada:nobody/map/new", "ada:farm/map/../../new", "ada:out/map/new"];
  expect(await Promise.all(maps.map(codeOf))).toEqual([
    "map-version",
    "bad-value",
    "invalid-json",
    "unknown-map",
    "unknown-map",
    "outside-mod",
  ]);
});

test("the builder's page is not among the files that a session's host serves", () => {
  expect(openPageFiles(distFile("builder"))("builder.js")).toBeDefined();
  expect(openPageFiles(distFile("web"))("builder.js")).toBeUndefined();
});
