import { installed, options, serve } from "./serve.mjs";

const ELK = installed("elkjs");
const elk = new ELK();

// These options decide how geometry is to be read, so the output has to carry them.
const READING = ["edgeRouting", "edgeCoords", "shapeCoords"];
const lastWord = (key) => key.split(".").pop();

function recordReading(node, isRoot) {
  // ELK reads `properties` only where there is no `layoutOptions`, so adding that would switch them off.
  const table = node.properties && !node.layoutOptions ? "properties" : "layoutOptions";
  const own = Object.keys(node[table] ?? {}).map(lastWord);
  for (const [key, value] of Object.entries(options)) {
    const word = lastWord(key);
    if (READING.includes(word) && !own.includes(word) && (isRoot || node.children?.length)) {
      node[table] = { ...node[table], [key]: value };
    }
  }
  for (const child of node.children ?? []) recordReading(child, false);
}

function hasFolded(node) {
  return Boolean(node.traceeval?.folded) || (node.children ?? []).some(hasFolded);
}

await serve(
  async (graph) => {
    if (hasFolded(graph)) return { unsupported: "elkjs has no folded nodes" };
    recordReading(graph, true);
    try {
      return { output: await elk.layout(graph, { layoutOptions: options }) };
    } catch (error) {
      const message = String(error?.message ?? error);
      if (/Unsupported(Graph|Configuration)Exception|not 'simple'/.test(message)) return { unsupported: message };
      throw error;
    }
  },
  // $H is a counter of the process, left on objects by ELK's Java runtime.
  (key, value) => (key === "$H" ? undefined : value),
);
