// The exported site's service worker. The export puts SITE, its version and files, above this.

const PREFIX = `oddsmith ${registration.scope} `;
const CACHE = PREFIX + SITE.version;
// The large files are not fetched here: packs.js puts each on this shelf when it is first needed.
const SHELF = `oddsmith packs ${registration.scope}`;
const PACKS = Object.values(SITE.packs).map(({ file }) => new URL(file, registration.scope).href);

const packName = (address) => address.split("/").at(-1).split(".")[0];
const shelved = async (shelf) => (await shelf.keys()).map((request) => request.url);

async function keep() {
  const small = ["./", ...SITE.files.filter((name) => !name.startsWith("packs/"))];
  const requests = small.map((name) => new Request(name, { cache: "no-cache" }));
  await (await caches.open(CACHE)).addAll(requests);
  // What worked offline before this version must still do so.
  const shelf = await caches.open(SHELF);
  const held = await shelved(shelf);
  const renewed = (pack) => !held.includes(pack) && held.map(packName).includes(packName(pack));
  await shelf.addAll(PACKS.filter(renewed));
  await skipWaiting();
}

async function takeOver() {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  const shelf = await caches.open(SHELF);
  for (const pack of await shelved(shelf)) if (!PACKS.includes(pack)) await shelf.delete(pack);
  await clients.claim();
}

async function find(request) {
  return (await caches.match(request, { cacheName: CACHE, ignoreSearch: true })) ?? fetch(request);
}

addEventListener("install", (event) => event.waitUntil(keep()));
addEventListener("activate", (event) => event.waitUntil(takeOver()));
addEventListener("fetch", (event) => event.respondWith(find(event.request)));
