// A page's whole state in the address: #/PAGE/FORMAT/ and its JSON, deflated, in URL-safe base64.

import { notify } from "./dom.js";

// Raise this when a state changes its shape or meaning, and have `stateIn` convert the older ones.
// In format 2 a 40k side may have no numbers. A state of format 1 is also one of format 2.
const FORMAT = 2;

const through = (data, stream) => new Response(new Blob([data]).stream().pipeThrough(stream));

export const base64 = (buffer) =>
  btoa(Array.from(new Uint8Array(buffer), (byte) => String.fromCharCode(byte)).join(""));

export async function link(page, state) {
  const packed = await through(
    JSON.stringify(state),
    new CompressionStream("deflate"),
  ).arrayBuffer();
  return `#/${page}/${FORMAT}/${base64(packed).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export const pageIn = (hash) => hash.split("/")[1];
export const isNewer = (hash) => Number(hash.split("/")[2]) > FORMAT;

/** The state that an address holds, if any. A damaged one is thrown. */
export async function stateIn(hash) {
  const [, , format, text] = hash.split("/");
  if (!format) return undefined;
  if (!/^[1-9]$/.test(format) || format > FORMAT) throw new Error(`No link has the format ${format}.`);
  const bytes = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) =>
    c.charCodeAt(0),
  );
  return through(bytes, new DecompressionStream("deflate")).json();
}

export async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
    notify("Link copied. It holds everything on this page.");
  } catch {
    prompt("Copy this link:", location.href); // plain HTTP on a home network has no clipboard
  }
}
