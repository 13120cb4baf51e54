// The reading order of a handout, as a server: a line {"input": ...} in, a line {"output": ...} out.
import { createInterface } from "node:readline";

function above(first, second) {
  if (first.y !== second.y) return first.y - second.y;
  return first.id < second.id ? -1 : 1;
}

function read({ columns, boxes }) {
  if (!boxes.every(({ y }) => Number.isSafeInteger(y))) return { error: "box-position" };
  const byColumn = new Map(columns.map((name) => [name, []]));
  const seen = new Set();
  for (const box of boxes) {
    if (seen.has(box.id) || !byColumn.has(box.column)) return { error: "box-association" };
    seen.add(box.id);
    byColumn.get(box.column).push(box);
  }
  const order = [];
  for (const name of columns) {
    for (const box of byColumn.get(name).sort(above)) order.push(box.id);
  }
  return { order };
}

// readline would also end a line at U+2028, but requests are ASCII.
for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(JSON.stringify({ output: read(JSON.parse(line).input) }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
