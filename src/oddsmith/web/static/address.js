// A page's whole state in the address: #/PAGE/ and then its JSON, deflated, in URL-safe base64.

import { notify } from "./dom.js";

const through = (data, stream) => new Response(new Blob([data]).stream().pipeThrough(stream));

export const base64 = (buffer) =>
  btoa(Array.from(new Uint8Array(buffer), (byte) => String.fromCharCode(byte)).join(""));

export async function link(page, state) {
  const packed = await through(
    JSON.stringify(state),
    new CompressionStream("deflate"),
  ).arrayBuffer();
  return `#/${page}/${base64(packed).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export function unpack(text) {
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
