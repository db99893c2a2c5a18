// A lock on localStorage among a site's pages. Web Locks need https, and would not do: a write reaches another page some time
// after the lock is released. So pages take numbers from IndexedDB, which is atomic, and each waits to read that the one
// before it is done. A page's writes arrive in order, so by then it can read those too.
import { readStored, writeStored } from "./storage.ts";

const NAME = "modyard.lock.v1";
/** How long to wait for the previous page, which may have been closed while it held the lock. */
const MAX_WAIT_MS = 5000;
const POLL_MS = 10;

export async function withStorageLock<T>(work: () => T): Promise<T> {
  // A browser that forbids storage has nothing to share.
  const number = await takeNumber().catch(() => 0);
  const deadline = performance.now() + MAX_WAIT_MS;
  const lastDone = (): number => Number(readStored(NAME)) || 0;
  while (lastDone() < number - 1 && performance.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  try {
    return work();
  } finally {
    writeStored(NAME, String(number));
  }
}

async function takeNumber(): Promise<number> {
  const opening = indexedDB.open(NAME);
  opening.onupgradeneeded = () => opening.result.createObjectStore(NAME, { autoIncrement: true });
  const database = await resultOf(opening);
  const store = database.transaction(NAME, "readwrite").objectStore(NAME);
  store.clear();
  const number = resultOf(store.add(null));
  database.close();
  return Number(await number);
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
