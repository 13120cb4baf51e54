// One case: its picture, findings, differences and metrics.

const FIRST_LINES = 10;
const CAPTION_LINES = 3;
const SHORT_LINES = 12;
const SHORT_TEXT = 2000;
const inflated = new Map();
let packed = null;

async function sheetOf({ sheet: [block, index] }) {
  packed ??= byId("blocks").textContent.split("\n");
  if (!inflated.has(block)) {
    const bytes = Uint8Array.from(atob(packed[block]), (character) => character.charCodeAt(0));
    inflated.set(block, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json());
  }
  return (await inflated.get(block))[index];
}

/** The elements of a case, and its figure if it has one. */
function caseView(item, sheet, step) {
  const after = sheet.sides.at(-1), befores = sheet.sides.slice(0, -1);
  const reading = html("div", { class: "reading" });
  sheet.further ??= [];
  const outputs = after && [{ ...after, faults: faultPaths(sheet) }, ...sheet.further.map((side) => ({ ...side, faults: faultPaths(sheet, side.name) }))];
  const figure = drawnIn(sheet).length > 0 ? new Figure(outputs, reveal) : null;
  const show = figure && ((query) => figure.show(query));
  const differences = html("section", { "aria-label": "Differences" });
  const metrics = sheet.metrics && html("section", { class: "metrics", "aria-label": "Metrics" });

  function compareWith(index) {
    const side = befores[index];
    figure?.compareWith(side);
    const told = sheet.findings.some((finding) => finding.table?.side === index);
    refill(differences, side?.table.total > 0 && [
      html("h3", {}, `${told ? "Also differs" : "Differs"} from ${side.name} in ${counted(side.table.total, "place")}`),
      differencesView(side.table, side, after, show, sheet.texts),
    ]);
    if (sheet.metrics) refill(metrics, metricsView(sheet, side?.name, show));
  }

  function reveal(path) {
    const find = () => [...reading.querySelectorAll("[data-owner]")].find((one) => one.dataset.owner.startsWith(path));
    const tables = [...sheet.findings, ...befores].map((one) => one.table);
    if (!tables.some((one) => one?.rows.some((row) => row.path.startsWith(path)))) return;
    if (!find()) for (const more of reading.querySelectorAll(".by-id > .more")) more.click();
    find()?.scrollIntoView({ block: "start" });
  }

  const told = sheet.findings.find((finding) => finding.table)?.table.side;
  // A case that passes equals its approved output, so compare it with another run if there is one.
  const usual = told ?? Math.max(0, befores.findIndex((side) => !side.same || side.name !== "approved"));
  const chosen = befores.findIndex((side) => side.name === kept.against), first = chosen < 0 ? usual : chosen;
  function choose(event) {
    kept.against = befores[event.target.value].name;
    compareWith(Number(event.target.value));
  }
  const tick = ticks.box([item], "Tick this case");
  const chooser = befores.length > 1 && html("label", {}, "Against ",
    html("select", { id: "against", onchange: choose }, befores.map((side, index) =>
      html("option", { value: index, selected: index === first ? "" : null }, side.same ? `${side.name} (same)` : side.name))));
  const heading = html("div", { class: "heading" },
    html("div", {}, html("h2", {}, breakable(item.name), " ", badge(item.outcome, STANDING_OF[item.outcome])),
      html("p", { class: "quiet" }, sheet.place ?? (item.key === null && "Findings of the suite itself"))),
    chooser,
    tick && html("label", {}, tick, " Approve"),
    html("div", { class: "segments" },
      button({ onclick: () => step(-1), id: "previous" }, "Previous"), button({ onclick: () => step(1), id: "next" }, "Next")));

  const text = after?.text;
  const caption = figure && text?.length <= CAPTION_LINES;
  filled(reading, {}, [
    html("div", { class: "account" },
      sheet.reason && html("p", {}, `Reason: ${sheet.reason}`),
      item.causes.map((cause) => causeView(cause)),
      sheet.findings.map((finding) => findingView(finding, sheet, show)),
      !sheet.findings.length && html("p", {}, "No finding."),
      sheet.crowded && html("p", { class: "trouble" }, "The page is full, so this case has no output or picture. Write a page for fewer cases."),
      !figure && after?.trouble && html("p", { class: "trouble" }, withCode(`Not drawn. ${after.trouble}`)),
      differences,
      item.groups.filter((group) => group.cases.length > 1).map((group) => html("p", { class: "alike-to" },
        ticks.box(group.cases, "Tick its whole group"), " Changed alike: ", opener(group.id, withCode(group.title))))),
    metrics,
    html("div", { class: "account values" },
      text && (caption ? html("pre", { class: "caption" }, text.join("\n")) : disclosure("Picture as text", plain(text), !figure)),
      sheet.printed && disclosure("The subject printed", () => textView(sheet.printed), true),
      sheet.values.map((value) => valueView(value, sheet, figure)),
      sheet.command && disclosure("Run it again", plain([sheet.command]))),
  ]);
  function start() {
    compareWith(first);
    const worst = figure?.outputs.find(({ name }) => name === sheet.findings[0]?.further);
    if (worst && sheet.findings[0].standing !== "note") figure.turnTo(worst);
  }
  return { elements: [heading, figure?.element, reading], figure, start };
}

const drawnIn = ({ sides, further }) => [...sides, ...further].filter((side) => side.shapes);

/** A difference is marked as moved already, so only the other findings' paths are marked as faults. */
function faultPaths(sheet, further) {
  const isDifference = (finding) => finding.table || finding.lines[0]?.[0].startsWith("$");
  const faults = sheet.findings.filter((one) => one.further === further && one.standing !== "note" && !isDifference(one));
  return faults.flatMap((one) => one.paths);
}

function findingView(finding, sheet, show) {
  const { name, standing, message, paths, lines, remedy, further, table: rows } = finding;
  const list = html("div", { class: "details" });
  const drawn = new Set(drawnIn(sheet).flatMap((side) => side.shapes).map((shape) => shape.title));
  const titles = lines.map(([text]) => text).filter((text) => drawn.has(text));
  const line = ([text, at]) => html("div", {}, place((paths.length || drawn.has(text)) && show,
    { paths: at.length ? at.map((index) => paths[index]) : paths, titles: [text], text, further }, text));
  // A traceback's last lines matter most.
  const more = folded(list, lines, finding.whole ? Infinity : FIRST_LINES, line, "line");
  return html("section", { class: `finding ${standing}` },
    html("h3", {}, place((paths.length || titles.length) && show, { paths, titles, text: name, further }, findingBadge(name, standing), withCode(message))),
    rows ? differencesView(rows, sheet.sides[rows.side], sheet.sides.at(-1), show, sheet.texts) : [list, more],
    remedyView(remedy));
}

/** A line that ends in a colon leads to a block to be copied, which stays folded until it is wanted. */
function remedyView(lines) {
  const lead = lines.slice(0, -1).findIndex((line) => line.endsWith(":")), said = lead < 0 ? lines : lines.slice(0, lead);
  return [
    said.length > 0 && html("p", { class: "remedy" }, withCode(said.join("\n"))),
    lead >= 0 && disclosure(withCode(lines[lead]), plain(lines.slice(lead + 1))),
  ];
}

function metricsView({ metrics: { columns, rows, zero }, sides }, against, show) {
  const marked = new Set(sides.flatMap((side) => (side.shapes ?? []).map((shape) => shape.legend)));
  const base = columns.slice(0, -1).indexOf(against);
  const body = rows.map(([name, ...cells]) => html("tr", {},
    html("th", { scope: "row" }, place(marked.has(name) && show, { legend: name, text: name }, name)),
    cells.map(([value], index) => html("td", { class: index === cells.length - 1 ? "now" : null }, value)),
    base >= 0 && html("td", { class: "gap" }, cells[base][1])));
  return [
    rows.length > 0 && table("", ["Metric", ...columns, ...(base >= 0 ? [`vs ${against}`] : [])], body),
    zero.length > 0 && html("p", { class: "quiet" }, `0 in every column: ${zero.join(", ")}.`),
  ];
}

const plain = (lines) => () => html("pre", {}, lines.join("\n"));

/** An input or an output, whole. It starts open where it is short, or is all that there is to see. */
function valueView({ title, text, images, cut, wanted }, { texts }, figure) {
  const content = () => [
    images.map(({ title, ...image }) => imageView(title, image)),
    textView(texts[text]), cut && html("p", { class: "trouble" }, cut),
  ];
  const short = texts[text].length < SHORT_TEXT && linesOf(texts[text]).length <= SHORT_LINES;
  return disclosure(title, content, !figure && (wanted === "always" || (wanted === "if short" && short)));
}
