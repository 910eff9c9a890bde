// The service worker: after one visit, the whole site comes from the browser's cache.
declare const self: ServiceWorkerGlobalScope;
/** A digest of the site, which `warpchalk site` puts before this script. */
declare const release: string;

const family = `warpchalk ${self.registration.scope} `;
const cacheName = family + release;

async function keepSite(): Promise<void> {
  const paths = (await (await fetch("warpchalk-site.json", { cache: "no-cache" })).json()) as string[];
  const cache = await caches.open(cacheName);
  // One at a time, so that the page's own requests never queue behind them.
  for (const path of ["./", ...paths])
    await cache.add(new Request(path.split("/").map(encodeURIComponent).join("/"), { cache: "no-cache" }));
  await self.skipWaiting();
}

async function dropOlderReleases(): Promise<void> {
  for (const name of await caches.keys()) if (name.startsWith(family) && name !== cacheName) await caches.delete(name);
  await self.clients.claim();
}

async function answer(request: Request): Promise<Response> {
  return (await caches.match(request, { cacheName, ignoreSearch: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => {
  event.waitUntil(keepSite());
});
self.addEventListener("activate", (event) => {
  event.waitUntil(dropOlderReleases());
});
self.addEventListener("fetch", (event) => {
  event.respondWith(answer(event.request));
});
