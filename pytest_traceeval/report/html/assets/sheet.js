// One case: its picture, findings, differences and metrics.

const FIRST_LINES = 10;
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

  function compareWith(index) {
    const side = befores[index];
    figure?.compareWith(side);
    const told = sheet.findings.some((finding) => finding.side === index);
    refill(differences, side?.total && !told
      ? [html("h3", {}, `Against ${side.name}: ${counted(side.total, "place")}`), differenceTable(side, after, show)]
      : null);
  }

  function reveal(path) {
    const find = () => [...reading.querySelectorAll("[data-owner]")].find((one) => one.dataset.owner === path);
    if (!find()) for (const more of reading.querySelectorAll(".by-id > .more")) more.click();
    find()?.scrollIntoView({ block: "start" });
  }

  const told = sheet.findings.find((finding) => finding.side !== null)?.side;
  const first = told ?? Math.max(0, befores.findIndex((side) => !side.same));
  const chooser = befores.length > 1 && html("label", {}, "Against ",
    html("select", { onchange: (event) => compareWith(Number(event.target.value)) }, befores.map((side, index) =>
      html("option", { value: index, selected: index === first ? "" : null }, side.same ? `${side.name} (same)` : side.name))));
  const heading = html("div", { class: "heading" },
    html("div", {}, html("h2", {}, entry.name, " ", badge(entry.outcome, STANDING_OF[entry.outcome])),
      html("p", { class: "quiet" }, sheet.place ?? (entry.key === null && "Findings of the suite itself"))),
    chooser,
    html("div", { class: "segments" },
      button({ onclick: () => step(-1), id: "previous" }, "Previous"), button({ onclick: () => step(1), id: "next" }, "Next")));

  const text = after?.text;
  const caption = figure && text?.length <= 4;
  filled(reading, {}, [
    html("div", { class: "account" },
      sheet.reason && html("p", {}, `Reason: ${sheet.reason}`),
      sheet.findings.map((finding) => findingView(finding, sheet, show)),
      !sheet.findings.length && html("p", {}, "No finding."),
      sheet.crowded && html("p", { class: "trouble" }, "The page is full, so this case has no output or picture. Write a page for fewer cases."),
      !figure && after?.trouble && html("p", { class: "trouble" }, `Not drawn. ${after.trouble}`),
      differences,
      text && disclosure("Picture as text", text, !figure || caption),
      sheet.printed && disclosure("The subject printed", sheet.printed, true),
      sheet.values.map(([title, lines]) => disclosure(title, lines, !figure && lines.length <= 12)),
      sheet.command && disclosure("Run it again", [sheet.command], false)),
    sheet.metrics && metricsView(sheet, show),
  ]);
  return { elements: [heading, figure?.element, reading], figure, start: () => compareWith(first) };
}

/** A difference is marked as moved already, so only the other findings' paths are marked as faults. */
function faultPaths(sheet) {
  const isDifference = (finding) => finding.side !== null || finding.lines[0]?.[0].startsWith("$");
  return sheet.findings.filter((one) => one.standing !== "note" && !isDifference(one)).flatMap((one) => one.paths);
}

function findingView(finding, sheet, show) {
  const { name, standing, message, paths, lines, remedy, side } = finding;
  const list = html("div", { class: "details" });
  const line = ([text, at]) => html("div", {},
    place(paths.length && show, { paths: at.length ? at.map((index) => paths[index]) : paths, title: text, text }, text));
  // A traceback's last lines matter most.
  const more = folded(list, lines, name === "subject-error" ? Infinity : FIRST_LINES, line, "line");
  return html("section", { class: `finding ${standing}` },
    html("h3", {}, place(paths.length && show, { paths, text: name }, findingBadge(name, standing), " ", html("span", {}, message))),
    side === null ? [list, more] : differenceTable(sheet.sides[side], sheet.sides.at(-1), show),
    remedy.length > 0 && html("p", { class: "remedy" }, remedy.join("\n")));
}

function metricsView({ metrics: { columns, rows, zero }, sides }, show) {
  const marked = new Set(sides.flatMap((side) => (side.shapes ?? []).map((shape) => shape.legend)));
  const body = rows.map(([name, ...cells]) => html("tr", {},
    html("th", { scope: "row" }, place(marked.has(name) && show, { legend: name, text: name }, name)),
    cells.map(([value, gap]) => html("td", {}, value, gap && html("small", { title: `${columns.at(-1)} less this` }, gap)))));
  return html("section", { class: "metrics", "aria-label": "Metrics" },
    rows.length > 0 && table("", ["Metric", ...columns], body),
    zero.length > 0 && html("p", { class: "quiet" }, `0 in every column: ${zero.join(", ")}.`));
}

function disclosure(title, lines, open) {
  return html("details", { open: open ? "" : null }, html("summary", {}, title), html("pre", {}, lines.join("\n")));
}
