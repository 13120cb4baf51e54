// Reads the data, and follows the address and the keyboard.

const data = JSON.parse(byId("data").textContent);
const oneSuite = data.cases.every((item) => item.suite === data.cases[0].suite);
const byHash = new Map();
for (const item of data.cases) {
  item.findings ??= [];
  item.tags ??= [];
  item.name = item.key === null ? item.suite : `${item.suite}/${item.key ?? ""}`;
  item.label = item.key === null ? `${item.suite} (the suite)` : (oneSuite && item.key) || item.name;
  item.text = [item.name, ...item.findings.map(([name]) => name)].join(" ").toLowerCase();
  item.words = ` ${item.words ?? ""}`;
  item.hash = `#${encodeURIComponent(item.name).replaceAll("%2F", "/").replaceAll("'", "%27")}`;
  // A key with a line break is shown like one with a backslash and an n.
  while (byHash.has(item.hash)) item.hash += "~";
  byHash.set(item.hash, item);
}
const findings = findingsByName(data.cases);
const groups = linked(data.groups, "group", data.cases);
const causes = linked(data.causes, "cause", data.cases);
const ticks = new Ticks(data.approval);
const list = new CaseList(data.cases, findings, { Causes: causes, "Changed alike": groups });
let figure = null;

function step(by) {
  const item = list.neighbour(by);
  if (!item) return;
  // The address reports its change later, and the next key may come first.
  list.select(item);
  location.hash = item.hash;
}

/** Lists the cases of a finding, a group or a cause, and opens the first. */
function openSet(id) {
  list.filter({ finding: id });
  history.pushState(null, "", list.shown[0].hash);
  follow();
}

/** What an address names. A link may come back from a chat or a mail with other escapes than it left with. */
function nameIn(hash) {
  try {
    return decodeURIComponent(hash.slice(1));
  } catch {
    return hash.slice(1);
  }
}

async function follow() {
  const hash = location.hash, name = nameIn(hash), main = byId("main");
  const item = byHash.get(hash) ?? data.cases.find((one) => one.name === name) ?? null;
  list.restoreFilter();
  list.select(item);
  const sheet = item && (await sheetOf(item));
  if (hash !== location.hash) return;
  const focused = main.contains(document.activeElement) ? document.activeElement : null;
  const shown = item ? caseView(item, sheet, step) : { elements: overview(name) };
  figure?.camera.watch([]);
  figure = shown.figure;
  refill(main, shown.elements);
  shown.start?.();
  if (focused) ((focused.id && byId(focused.id)) || main).focus();
}

/** Scrolls the open case, wherever the focus is. In a narrow window the whole page scrolls, as ever. */
function turnPage(event) {
  const reading = document.querySelector(".reading");
  if (getComputedStyle(document.body).display !== "grid" || !reading) return;
  event.preventDefault();
  reading.scrollBy(0, (event.key === "PageDown" ? 0.9 : -0.9) * reading.clientHeight);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, target } = event, inList = byId("list").contains(target);
  const typing = target.matches("input[type=search], input[type=text], select");
  if ((key === "PageDown" || key === "PageUp") && !target.matches("input[type=range]")) {
    turnPage(event);
  } else if (typing && key === "Escape") {
    // The browser would empty the search too, and the reader would lose the list that they are working through.
    event.preventDefault();
    byId("main").focus();
  } else if (target === byId("search") && (key === "Enter" || key === "ArrowDown")) {
    event.preventDefault();
    list.links.get(list.shown[0])?.focus();
    if (list.shown.length) location.hash = list.shown[0].hash;
  } else if (typing) {
    return;
  } else if (key === "x") {
    ticks.toggle(list.current);
  } else if (key === "s") {
    chooseLayout(LAYOUTS.find((name) => name !== kept.layout));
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
    zoomed(target)?.querySelector(`[aria-keyshortcuts="${ZOOM_KEYS[key]}"]`)?.click();
    figure?.key(key);
  }
}

/** What the zoom keys act on: the image that has the focus, or the picture, or the first image in view. */
function zoomed(target) {
  const top = document.querySelector(".reading")?.getBoundingClientRect().top;
  const inView = (card) => card.checkVisibility() && card.getBoundingClientRect().bottom > top;
  return target.closest(".card.image") ?? figure?.element ?? [...document.querySelectorAll(".card.image")].find(inView);
}

addEventListener("hashchange", follow);
addEventListener("popstate", () => list.restoreFilter());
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
