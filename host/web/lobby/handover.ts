// One stop of the trip that handover-trip.ts begins. It leaves before the page has finished loading, so that the browser
// replaces this entry of its history, and keeps neither the page nor the form.
import type { HandoverStop } from "../../wire/lobby.ts";
import { newToken, readSeats, type Seat, writeSeats } from "../player/stored-seats.ts";
import { element } from "../ui/dom.ts";
import { readStoredStrings, writeStored } from "../ui/storage.ts";
import { DEPARTURE_KEY, type Departure, handoverAddress, type Trip, VISITED_KEY } from "./handover-trip.ts";

/** These keep the form within what a node accepts. */
const [MAX_SEATS, MAX_NAME_LENGTH] = [32, 64];
const here = new URL("./", location.href).href;

main();

function main(): void {
  const { nodes, message } = JSON.parse(decodeURIComponent(document.body.dataset.stop ?? "")) as HandoverStop;
  const departure = readDeparture();
  const arrived = message === null ? departure?.trip : (JSON.parse(message) as Trip);
  if (arrived) {
    // Tokens go only to what this node itself knows as a node.
    const known = (list: readonly string[]): string[] => list.filter((node) => nodes.includes(node));
    const trip = visit({ ...arrived, ahead: known(arrived.ahead), waiting: known(arrived.waiting) });
    const [next = trip.home, ...ahead] = trip.ahead;
    if (next !== here && nodes.includes(next)) {
      post(next, { ...trip, ahead });
      return;
    }
  }
  location.replace(departure?.page ?? here);
}

/** The first players that are found go to each node that has none. Players that a node has are never replaced. */
function visit(trip: Trip): Trip {
  const own = readSeats();
  let seats = trip.seats.length > 0 ? trip.seats : own.slice(0, MAX_SEATS).map(copyOf);
  if (seats.length === 0) {
    if (trip.ahead.length > 0) return here === trip.home ? trip : { ...trip, waiting: [...trip.waiting, here] };
    seats = [{ token: newToken(), name: "", takenUntil: 0 }];
  }
  if (own.length === 0) writeSeats(seats);
  writeStored(VISITED_KEY, JSON.stringify([...new Set([...readStoredStrings(VISITED_KEY), ...trip.route])]));
  return { ...trip, seats, ahead: [...trip.ahead, ...trip.waiting], waiting: [] };
}

function copyOf({ token, name }: Seat): Seat {
  return { token, name: String(name).slice(0, MAX_NAME_LENGTH), takenUntil: 0 };
}

/** A form's body is in no address and no log, and the browser tells the node which origin has sent it. */
function post(node: string, trip: Trip): void {
  const field = Object.assign(element("input"), { type: "hidden", name: "message", value: JSON.stringify(trip) });
  const form = Object.assign(element("form", "", field), { method: "post", action: handoverAddress(node) });
  document.body.append(form);
  form.submit();
}

function readDeparture(): Departure | null {
  try {
    return JSON.parse(sessionStorage.getItem(DEPARTURE_KEY) ?? "null");
  } catch {
    return null;
  }
}
