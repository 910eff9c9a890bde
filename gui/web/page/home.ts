// The user's progress, settings and edits: the text files of a home folder, kept in IndexedDB.
import { createStore, delMany, entries, setMany } from "idb-keyval";

export const homeFolder = "/home/web_user";
export type HomeFiles = Map<string, string>;
/** By path; null for a file that is removed. */
export type HomeChanges = [string, string | null][];

// Two sites on one host have a home each. A class keeps its work when its server gets a new token.
export const homeName = `warpchalk ${new URL(".", location.href).pathname.replace(/\/c\/[\w-]{12,}\/$/, "/")}`;
const store = createStore(homeName, "home");
/** Carries each HomeChanges to the site's other tabs, so that none saves over another's progress. */
export const otherTabs = new BroadcastChannel(homeName);

export async function loadHome(): Promise<HomeFiles> {
  return new Map(await entries<string, string>(store));
}

export async function saveHome(changes: HomeChanges): Promise<void> {
  otherTabs.postMessage(changes);
  const removed = changes.filter(([, text]) => text === null).map(([path]) => path);
  await Promise.all([setMany(changes.filter(([, text]) => text !== null), store), delMany(removed, store)]);
}
