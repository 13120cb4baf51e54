// What the Node adapters have in common: finding the user's package, and the line protocol.
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";

const NOT_INSTALLED = 127;

export const options = JSON.parse(process.argv[2] ?? "{}");

// Standard output carries the answers, so an engine's own logging must stay off it.
console.log = console.info = console.debug = console.error;

/** The first of these packages that a script in the suite's folder would find. */
export function installed(...names) {
  const require = createRequire(join(process.cwd(), "traceeval.js"));
  for (const name of names) {
    try {
      require.resolve(name);
    } catch {
      continue;
    }
    return require(name);
  }
  const [name] = names;
  console.error(`${name} is not installed in ${process.cwd()} or above it. Run: npm install --save-dev ${name}`);
  process.exit(NOT_INSTALLED);
}

export async function serve(answer, replacer) {
  for await (const line of createInterface({ input: process.stdin })) {
    let reply;
    try {
      reply = await answer(JSON.parse(line).input);
    } catch (error) {
      reply = { error: String(error?.message ?? error) };
    }
    process.stdout.write(JSON.stringify(reply, replacer) + "\n");
  }
}
