// The exported site's worker: Pyodide, answering through the server's own table of routes.

const SETUP = `
import json
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.web.routes import answer

with open("datasheets.json", "rb") as file:
    catalogue = Snapshot.from_data(json.load(file))
lambda route, body, exact: list(answer(route, body, catalogue, exact))
`;

const address = (name) => new URL(name, import.meta.url).href;

async function load(name) {
  const response = await fetch(address(name));
  if (!response.ok) throw new Error(`${name} is missing from this site.`);
  return response;
}

async function start() {
  const bytes = async (name) => new Uint8Array(await (await load(name)).arrayBuffer());
  const [python, site, source, datasheets] = await Promise.all([
    import("./pyodide/pyodide.mjs").then((module) => module.loadPyodide()),
    load("oddsmith-site.json").then((response) => response.json()),
    bytes("python/oddsmith.zip"),
    bytes("datasheets.json"),
  ]);
  const wheels = site.files.filter((name) => name.endsWith(".whl"));
  await python.loadPackage(wheels.map(address), { messageCallback() {} });
  python.unpackArchive(source, "zip");
  python.FS.writeFile("datasheets.json", datasheets);
  return python.runPython(SETUP);
}

const started = start();

onmessage = async ({ data: { route, body, exact } }) => {
  try {
    const answer = await started;
    postMessage({ begun: true });
    const reply = answer(route, body, exact);
    postMessage({ reply: reply.toJs() });
    reply.destroy();
  } catch (error) {
    postMessage({ failure: String(error.message).trim().split("\n").at(-1) });
  }
};
