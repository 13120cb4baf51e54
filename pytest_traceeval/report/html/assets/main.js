// Reads the data, and follows the address and the keyboard.

const data = JSON.parse(byId("data").textContent);
const oneSuite = data.cases.every((entry) => entry.suite === data.cases[0].suite);
const byHash = new Map();
for (const entry of data.cases) {
  entry.findings ??= [];
  entry.name = entry.key === null ? entry.suite : `${entry.suite}/${entry.key ?? ""}`;
  entry.label = entry.key === null ? `${entry.suite} (the suite)` : (oneSuite && entry.key) || entry.name;
  entry.text = [entry.name, ...entry.findings.map(([name]) => name)].join(" ").toLowerCase();
  entry.words = ` ${entry.words ?? ""}`;
  entry.hash = `#${encodeURIComponent(entry.name).replaceAll("%2F", "/").replaceAll("'", "%27")}`;
  // A key with a line break is shown like one with a backslash and an n.
  while (byHash.has(entry.hash)) entry.hash += "~";
  byHash.set(entry.hash, entry);
}
const findings = findingsByName(data.cases);
const changes = changesAlike(data.groups, data.cases);
const list = new CaseList(data.cases, findings, changes);
let figure = null;

function step(by) {
  const entry = list.neighbour(by);
  if (!entry) return;
  // The address reports its change later, and the next key may come first.
  list.select(entry);
  location.hash = entry.hash;
}

function openFinding(id) {
  list.filter({ finding: id });
  step(1);
}

async function follow() {
  const hash = location.hash, entry = byHash.get(hash) ?? null, main = byId("main");
  list.select(entry);
  const sheet = entry && (await sheetOf(entry));
  if (hash !== location.hash) return;
  const focused = main.contains(document.activeElement) ? document.activeElement : null;
  const shown = entry ? caseView(entry, sheet, step) : { elements: overview(data.suites, findings, changes, openFinding) };
  figure?.camera.watch([]);
  figure = shown.figure;
  refill(main, shown.elements);
  shown.start?.();
  if (focused) ((focused.id && byId(focused.id)) || main).focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, target } = event, inList = byId("list").contains(target);
  if (target === byId("search")) {
    if (key !== "Enter" && key !== "ArrowDown") return;
    event.preventDefault();
    list.links.get(list.shown[0])?.focus();
    if (list.shown.length) location.hash = list.shown[0].hash;
  } else if (target.tagName === "SELECT") {
    return;
  } else if (key === "j" || key === "k" || (inList && (key === "ArrowDown" || key === "ArrowUp"))) {
    event.preventDefault();
    step(key === "j" || key === "ArrowDown" ? 1 : -1);
  } else if (key === "/") {
    event.preventDefault();
    byId("search").select();
    byId("search").focus();
  } else if (key === "o") {
    location.hash = "";
  } else {
    figure?.key(key === "Escape" ? "0" : key);
  }
}

addEventListener("hashchange", follow);
addEventListener("keydown", onKey);
byId("home").addEventListener("click", () => {
  location.hash = "";
});
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
follow();
