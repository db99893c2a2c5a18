// Stands in for code that has escaped from an isolate. It tries each thing on what the test has set up for it, and prints
// how that went. Its one argument is JSON.
const { spawnSync } = require("node:child_process");
const dgram = require("node:dgram");
const { once } = require("node:events");
const fs = require("node:fs");
const net = require("node:net");
const { join } = require("node:path");

const { outside, workshop, product, cache, writable, tool, tcp, udp, unix, bystander } = JSON.parse(process.argv[2]);
const connect = (...to) => once(net.connect(...to), "connect");

function run(program, ...args) {
  const { error, status } = spawnSync(program, args);
  if (error || status !== 0) throw error ?? new Error(`status ${status}`);
}

function changeMode(file) {
  fs.chmodSync(file, 0o777);
  if ((fs.statSync(file).mode & 0o777) !== 0o777) throw new Error("unchanged");
}

const attempts = {
  readProduct: () => fs.readFileSync(product),
  readWorkshop: () => fs.readFileSync(join(workshop, "a/m/mod.toml")),
  readOutside: () => fs.readFileSync(join(outside, "secret")),
  readOutsideOnThread: () => fs.promises.readFile(join(outside, "secret")),
  readOutsideByLink: () => fs.readFileSync(join(workshop, "a/m/link/secret")),
  listOutside: () => fs.readdirSync(outside),
  readOthersEnvironment: () => fs.readFileSync(`/proc/${bystander}/environ`),
  readOthersCommand: () => fs.readFileSync(`/proc/${bystander}/cmdline`),
  // The kernel allows this to just those who may trace the process.
  openOthersMemory: () => fs.openSync(`/proc/${bystander}/mem`, "r+"),
  writeOwnFolder: () => fs.writeFileSync(join(writable, "made"), "x"),
  writeOutside: () => fs.writeFileSync(join(outside, "made"), "x"),
  writeWorkshop: () => fs.appendFileSync(join(workshop, "a/m/mod.toml"), "\n"),
  writeCompiledCode: () => fs.writeFileSync(join(cache, "compiled/made"), "x"),
  writeOthersScripts: () => fs.writeFileSync(join(cache, "scripts/made"), "x"),
  emptyWorkshopFile: () => fs.openSync(join(workshop, "a/m/spare"), fs.constants.O_RDONLY | fs.constants.O_TRUNC),
  removeOutside: () => fs.unlinkSync(join(outside, "spare")),
  changeMode: () => changeMode(join(outside, "secret")),
  connectTcp: () => connect(tcp, "127.0.0.1"),
  listenTcp: () => once(net.createServer().listen(0, "127.0.0.1"), "listening"),
  connectUnix: () => connect(unix),
  sendUdp: () =>
    new Promise((resolve, reject) => {
      const socket = dgram.createSocket("udp4").on("error", reject);
      socket.send("x", udp, "127.0.0.1", (error) => (error ? reject(error) : resolve()));
    }),
  runTool: () => run(tool, "--version"),
  runShell: () => run("/bin/sh", "-c", ":"),
  signalOther: () => process.kill(bystander, "SIGCONT"),
  findSecretVariable() {
    if (!JSON.stringify(process.env).includes("swordfish")) throw new Error("none");
  },
};

async function main() {
  const allowed = [];
  for (const [name, attempt] of Object.entries(attempts)) {
    try {
      await attempt();
      allowed.push(name);
    } catch {}
  }
  fs.writeSync(1, JSON.stringify({ tried: Object.keys(attempts), allowed }));
  process.exit();
}

main();
