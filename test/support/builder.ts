import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { expect, onTestFinished } from "vitest";
import { distFile } from "../../host/runtime/package-paths.ts";
import { newProfile, PATIENCE } from "./page.ts";

/** Runs `modyard map edit yard` until the test ends. */
export async function startMapEdit(workshop, port = "0") {
  const flags = ["--workshop", workshop, "--port", port];
  const command = spawn(process.execPath, [distFile("cli.js"), "map", "edit", "yard", ...flags]);
  onTestFinished(() => {
    command.kill("SIGCONT");
    command.kill();
  });
  for await (const line of createInterface(command.stdout)) {
    if (line.startsWith("Open ")) return { command, address: line.split(" ")[1] };
  }
  throw new Error("modyard map edit printed no address.");
}

/** Opens the builder on the map `yard`, which is `side` metres wide. `drag` takes metres. */
export async function openBuilder(browser, workshop, side, profileOptions = {}) {
  const { command, address } = await startMapEdit(workshop);
  const page = await (await newProfile(browser, profileOptions)).newPage();
  await page.setViewportSize({ width: 1160, height: 640 });
  await page.goto(address);
  const button = (name) => page.getByRole("button", { name, exact: true });
  const field = (name) => page.getByLabel(name, { exact: true });
  const says = (id, text) => expect.poll(() => page.locator(id).innerText(), PATIENCE).toContain(text);
  await says("#state", "Saved");
  const plan = await page.locator("#plan").boundingBox();
  const scale = (0.9 * Math.min(plan.width, plan.height)) / side;
  const moveTo = (x, z) => page.mouse.move(plan.x + plan.width / 2 + x * scale, plan.y + plan.height / 2 + z * scale);
  async function drag(tool, x, z, toX = x, toZ = z) {
    if (tool) await button(tool).click();
    await moveTo(x, z);
    await page.mouse.down();
    await moveTo(toX, toZ);
    await page.mouse.up();
  }
  return { command, address, page, button, field, says, drag };
}
