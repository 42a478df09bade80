// The exported site's worker: Pyodide, answering through the server's own table of routes.

import { download, kept, Lost, packs } from "./packs.js";
import createPyodideModule from "./pyodide/pyodide.asm.js";
import { loadPyodide } from "./pyodide/pyodide.js";

const FIRST = ["wasm", "stdlib", "core"];
const TITLES = { warhammer: "the 40k rules", datasheets: "the datasheets" };
const SETUP = `
import json, numpy, pydantic
from oddsmith.web.browser import Engine
lambda packages: Engine(json.loads(packages))
`;

let python, engine;

/** The contents of some packs. The page is told how far along they are. */
async function opened(...names) {
  const all = await packs();
  const loading = { what: TITLES[names[0]] ?? "the engine", done: 0, total: 0 };
  for (const name of names) if (!(await kept(all[name]))) loading.total += all[name].size;
  const arrived = (bytes) => {
    loading.done += bytes;
    postMessage({ loading });
  };
  arrived(0);
  const open = async (name) => {
    const stream = (await download(all[name], arrived)).stream();
    return new Response(stream.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  };
  return Promise.all(names.map(open));
}

async function start() {
  const [wasm, stdlib, core] = await opened(...FIRST);
  // Pyodide can only be given addresses, and these two files are no longer at any.
  const [indexURL, network] = [new URL("pyodide/", import.meta.url).href, self.fetch];
  const held = {
    [`${indexURL}pyodide.asm.wasm`]: new Blob([wasm], { type: "application/wasm" }),
    [`${indexURL}python_stdlib.zip`]: new Blob([stdlib]),
  };
  self.fetch = async (url, options) => (held[url] ? new Response(held[url]) : network(url, options));
  const lockFileContents = (await packs()).wasm.lock;
  python = await loadPyodide({ indexURL, createPyodideModule, lockFileContents });
  self.fetch = network;
  python.unpackArchive(core, "zip");
  const later = Object.entries(await packs()).filter(([name]) => !FIRST.includes(name));
  const packages = Object.fromEntries(later.map(([name, pack]) => [name, pack.packages]));
  engine = python.runPython(SETUP)(JSON.stringify(packages));
}

async function add(name) {
  const [content] = await opened(name);
  if (name === "datasheets") python.FS.writeFile(name, new Uint8Array(content));
  else python.unpackArchive(content, "zip");
  engine.add(name);
}

async function answer({ route, body, exact }) {
  if (!engine) await start();
  for (;;) {
    const result = engine.answer(route, body, exact, () => postMessage({ begun: true }));
    const reply = result.toJs();
    result.destroy();
    if (reply.length > 1) return reply;
    await add(reply[0]);
  }
}

onmessage = async ({ data }) => {
  try {
    postMessage({ reply: await answer(data) });
  } catch (error) {
    if (error instanceof Lost) postMessage({ reply: null });
    else postMessage({ failure: String(error.message).trim().split("\n").at(-1) });
  }
};
