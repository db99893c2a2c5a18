// Grows as a simulation with two mods would, and prints what each was charged. It is a process of its own because a test
// runner's garbage, collected meanwhile, would hide the growth.
import { openSync } from "node:fs";
import { activityWriter, readVitals } from "../../host/simulation/activity-file.ts";

const fd = openSync(process.argv[2], "w+");
const activity = activityWriter(fd);
// Only a rise of the peak is seen, and a new process begins with its parent's.
const kept = [
  Buffer.alloc(Math.max(0, process.resourceUsage().maxRSS * 1024 - process.memoryUsage.rss()) + 2 ** 25, 1),
];
for (let tick = 0; tick < 8; tick++) {
  activity.enter("call", 0, 1);
  kept.push(new Array(2 ** 19).fill(0));
  activity.enter("call", 1, 1);
  kept.push(Buffer.alloc(8 * 2 ** 20, 1));
  activity.enter("commit", 0, 1);
  kept.push(Buffer.alloc(4 * 2 ** 20, 1));
}
console.log(JSON.stringify(readVitals(fd).grownMb));
