// The service worker: after one visit, the whole site comes from the browser's cache.
declare const self: ServiceWorkerGlobalScope;
/** A digest of the site, which `warpchalk site` puts before this script. */
declare const release: string;

const family = `warpchalk ${self.registration.scope} `;
const cacheName = family + release;
// It is kept last, so a cache that has it is whole.
const front = "./";

async function keepSite(): Promise<void> {
  const paths = (await (await fetch("warpchalk-site.json", { cache: "no-cache" })).json()) as string[];
  await caches.delete(cacheName);
  const cache = await caches.open(cacheName);
  const fresh = (path: string) => new Request(path.split("/").map(encodeURIComponent).join("/"), { cache: "no-cache" });
  // Fewer at a time than a browser has connections, so that the page's own requests never queue behind them.
  while (paths.length > 0) await cache.addAll(paths.splice(0, 4).map(fresh));
  await cache.add(fresh(front));
  const kept = await newestFirst();
  for (const older of kept.slice(kept.indexOf(cacheName) + 1)) await caches.delete(older);
}

async function newestFirst(): Promise<string[]> {
  return (await caches.keys()).filter((name) => name.startsWith(family)).reverse();
}

/** From the newest release, so no worker need make way for another: Chromium can stall a reload while that happens. */
async function answer(request: Request): Promise<Response> {
  for (const name of await newestFirst()) {
    if (await caches.match(front, { cacheName: name }))
      return (await caches.match(request, { cacheName: name, ignoreSearch: true })) ?? fetch(request);
  }
  return fetch(request);
}

self.addEventListener("install", (event) => {
  event.waitUntil(keepSite());
});
self.addEventListener("activate", (event) => {
  event.waitUntil(self.clients.claim());
});
self.addEventListener("fetch", (event) => {
  event.respondWith(answer(event.request));
});
