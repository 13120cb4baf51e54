// Takes a sketch and answers with a placement; see sketch.py.
import { installed, options, serve } from "./serve.mjs";

const dagre = installed("@dagrejs/dagre", "dagre");
process.stdout.write("ready\n");

await serve(({ flow, shapes, links }) => {
  const graph = new dagre.graphlib.Graph({ compound: true, multigraph: true });
  graph.setGraph({ rankdir: flow, ...options });
  shapes.forEach(({ width, height, parent, holds }, index) => {
    graph.setNode(`n${index}`, holds ? {} : { width, height });
    if (parent !== null) graph.setParent(`n${index}`, `n${parent}`);
  });
  const named = links.map(({ source, target, label }, index) => {
    const edge = { v: `n${source}`, w: `n${target}`, name: `e${index}` };
    graph.setEdge(edge, label ? { width: label[0], height: label[1] } : {});
    return edge;
  });
  dagre.layout(graph);
  const boxes = shapes.map((_, index) => {
    const { x, y, width, height } = graph.node(`n${index}`);
    return [x - width / 2, y - height / 2, width, height];
  });
  const edges = named.map((edge) => graph.edge(edge));
  return {
    output: {
      size: shapes.length ? [graph.graph().width, graph.graph().height] : [0, 0],
      boxes,
      routes: edges.map(({ points }) => points.map(({ x, y }) => [x, y])),
      labels: edges.map(({ x, y }) => (x === undefined ? null : [x, y])),
    },
  };
});
