// One case: its picture, findings, differences and metrics.

const FIRST_LINES = 10;
const CAPTION_LINES = 3;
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
function caseView(entry, sheet, step) {
  const after = sheet.sides.at(-1), befores = sheet.sides.slice(0, -1);
  const reading = html("div", { class: "reading" });
  const figure = sheet.sides.some((side) => side.shapes) ? new Figure(after, faultPaths(sheet), reveal) : null;
  const show = figure && ((query) => figure.show(query));
  const differences = html("section", { "aria-label": "Differences" });
  const metrics = sheet.metrics && html("section", { class: "metrics", "aria-label": "Metrics" });

  function compareWith(index) {
    const side = befores[index];
    figure?.compareWith(side);
    const told = sheet.findings.some((finding) => finding.table?.side === index);
    refill(differences, side?.table.total > 0 && [
      html("h3", {}, `${told ? "Also differs" : "Differs"} from ${side.name} in ${counted(side.table.total, "place")}`),
      differenceTable(side.table, side, after, show),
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
  // That a case which passes gives its approved output goes without saying.
  const first = told ?? Math.max(0, befores.findIndex((side) => !side.same || side.name !== "approved"));
  const chooser = befores.length > 1 && html("label", {}, "Against ",
    html("select", { onchange: (event) => compareWith(Number(event.target.value)) }, befores.map((side, index) =>
      html("option", { value: index, selected: index === first ? "" : null }, side.same ? `${side.name} (same)` : side.name))));
  const heading = html("div", { class: "heading" },
    html("div", {}, html("h2", {}, breakable(entry.name), " ", badge(entry.outcome, STANDING_OF[entry.outcome])),
      html("p", { class: "quiet" }, sheet.place ?? (entry.key === null && "Findings of the suite itself"))),
    chooser,
    html("div", { class: "segments" },
      button({ onclick: () => step(-1), id: "previous" }, "Previous"), button({ onclick: () => step(1), id: "next" }, "Next")));

  const text = after?.text;
  const caption = figure && text?.length <= CAPTION_LINES;
  filled(reading, {}, [
    html("div", { class: "account" },
      sheet.reason && html("p", {}, `Reason: ${sheet.reason}`),
      sheet.findings.map((finding) => findingView(finding, sheet, show)),
      !sheet.findings.length && html("p", {}, "No finding."),
      sheet.crowded && html("p", { class: "trouble" }, "The page is full, so this case has no output or picture. Write a page for fewer cases."),
      !figure && after?.trouble && html("p", { class: "trouble" }, `Not drawn. ${after.trouble}`),
      differences),
    metrics,
    html("div", { class: "account values" },
      text && (caption ? html("pre", { class: "caption" }, text.join("\n")) : disclosure("Picture as text", text, !figure)),
      sheet.printed && disclosure("The subject printed", sheet.printed, true),
      sheet.values.map(([title, lines]) => disclosure(title, lines, !figure && lines.length <= 12)),
      sheet.command && disclosure("Run it again", [sheet.command], false)),
  ]);
  return { elements: [heading, figure?.element, reading], figure, start: () => compareWith(first) };
}

/** A difference is marked as moved already, so only the other findings' paths are marked as faults. */
function faultPaths(sheet) {
  const isDifference = (finding) => finding.table || finding.lines[0]?.[0].startsWith("$");
  return sheet.findings.filter((one) => one.standing !== "note" && !isDifference(one)).flatMap((one) => one.paths);
}

function findingView(finding, sheet, show) {
  const { name, standing, message, paths, lines, remedy, table: rows } = finding;
  const list = html("div", { class: "details" });
  const line = ([text, at]) => html("div", {},
    place(paths.length && show, { paths: at.length ? at.map((index) => paths[index]) : paths, title: text, text }, text));
  // A traceback's last lines matter most.
  const more = folded(list, lines, name === "subject-error" ? Infinity : FIRST_LINES, line, "line");
  return html("section", { class: `finding ${standing}` },
    html("h3", {}, place(paths.length && show, { paths, text: name }, findingBadge(name, standing), message)),
    rows ? differenceTable(rows, sheet.sides[rows.side], sheet.sides.at(-1), show) : [list, more],
    remedy.length > 0 && html("p", { class: "remedy" }, remedy.join("\n")));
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

function disclosure(title, lines, open) {
  return html("details", { open: open ? "" : null }, html("summary", {}, title), html("pre", {}, lines.join("\n")));
}
