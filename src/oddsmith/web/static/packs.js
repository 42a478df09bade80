// The exported site's large downloads, which this browser keeps once it has them.

const address = (name) => new URL(name, import.meta.url).href;

/** The host could not be reached. Any other failure is not worth trying again. */
export class Lost extends Error {}

function lost() {
  throw new Lost();
}

async function fetched(name) {
  const response = await fetch(address(name), { cache: "no-cache" }).catch(lost);
  if (response.ok) return response;
  if (response.status >= 500) lost();
  throw new Error(`${name} is missing from this site. If the site was just updated, reload it.`);
}

export const fetchedText = async (name) => (await fetched(name)).text().catch(lost);

let listed;
/** Each pack's `file`, `size` and `packages`, by its name. */
export const packs = async () =>
  (listed ??= JSON.parse(await fetchedText("oddsmith-site.json")).packs);

// offline.js renews this shelf. There is none over plain HTTP, or in some private windows.
const shelf = () => self.caches?.open(`oddsmith packs ${address("./")}`).catch(() => null);

export const kept = async ({ file }) => (await shelf())?.match(address(file));

/** A pack, still compressed. `arrived` is told the size of each piece. */
export async function download(pack, arrived) {
  const held = await kept(pack);
  if (held) return held.blob();
  const reader = (await fetched(pack.file)).body.getReader();
  const pieces = [];
  for (let piece; (piece = (await reader.read().catch(lost)).value); ) {
    pieces.push(piece);
    arrived(piece.length);
  }
  const whole = new Blob(pieces);
  if (whole.size !== pack.size) throw new Error(`${pack.file} is damaged on this site.`);
  // A full disk costs only the next visit's download.
  await (await shelf())?.put(address(pack.file), new Response(whole)).catch(() => {});
  return whole;
}
