import { startSession } from "modyard/testing";
import { expect, test } from "vitest";

test("the host's words are masked, and leaving does not clear an offence", async () => {
  const session = await startSession({
    config: {
      grants: [{ mod: "addons:chat-filter", moderate: true }],
      settings: { "addons:chat-filter": { words: "darn", offences: 2 } },
    },
  });
  let ada = await session.join("ada");
  await ada.chat("Darn, no darning needle");
  expect(ada.messages).toContain("ada: ████, no darning needle");

  await ada.leave();
  ada = await session.join("ada");
  await ada.chat("darn");
  expect(ada.refusal).toContain("Repeated bad language");
});
