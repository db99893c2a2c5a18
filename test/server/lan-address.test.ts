import jsQR from "jsqr";
import { expect, test } from "vitest";
import { describeLan } from "../../host/cli/print-lan.ts";

const at = (...addresses: string[]) => addresses.map((address) => ({ address, internal: address === "127.0.0.1" }));
const INTERFACES = {
  lo: at("127.0.0.1"),
  docker0: at("172.17.0.1"),
  eth0: at("169.254.3.4"),
  wlan0: at("fe80::1", "2001:db8::7", "192.168.1.23"),
};
const ALL = { url: "http://127.0.0.1:7480/", address: "0.0.0.0" };

/** Reads the code as a camera would, from a terminal that draws light characters on a dark ground. */
function scan(text: string) {
  const rows = text
    .split("\n")
    .flatMap((line) => ["▀█", "▄█"].map((lit) => [...line].map((each) => lit.includes(each))));
  const [scale, size] = [4, rows.length * 4];
  const pixels = new Uint8ClampedArray(size * size * 4).map((_, index) => {
    const pixel = index >> 2;
    return rows[Math.floor(pixel / size / scale)][Math.floor((pixel % size) / scale)] ? 255 : 0;
  });
  return jsQR(pixels, size, size, { inversionAttempts: "dontInvert" })?.data;
}

test("a host on all addresses names them, the Wi-Fi's first, and its QR code holds that one", () => {
  const [line, code] = describeLan(ALL, "plain", INTERFACES);
  expect(line).toBe("On this network, open http://192.168.1.23:7480/ (or http://172.17.0.1:7480/)");
  expect(scan(code)).toBe("http://192.168.1.23:7480/");
  const [, colored] = describeLan(ALL, "color", INTERFACES);
  expect(colored.split("\n")).toEqual(code.split("\n").map((row) => `\x1b[97;40m${row}\x1b[0m`));
});

test("loopback prints nothing, one address prints only itself, and JSON logs get no picture", () => {
  for (const address of ["127.0.0.1", "::1"]) expect(describeLan({ ...ALL, address }, "plain", INTERFACES)).toEqual([]);
  const one = { url: "https://192.0.2.5:7480/", address: "192.0.2.5" };
  expect(describeLan(one, "none", INTERFACES)).toEqual(["On this network, open https://192.0.2.5:7480/"]);
  expect(describeLan({ ...ALL, address: "::" }, "none", INTERFACES)[0]).toContain("(or http://[2001:db8::7]:7480/,");
  expect(describeLan(ALL, "plain", { lo: INTERFACES.lo })).toEqual([expect.stringContaining("on no network")]);
});
