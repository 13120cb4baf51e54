// The first screen: scopes, findings by name with leaks on top, and what each suite has to say.

const KEYS = [
  ["j k", "next, previous case"], ["/", "search"], ["o", "overview"], ["1 2 3 4", "side by side, overlaid, before, after"],
  ["+ - 0", "zoom in, out, to fit"], ["f", "enlarge the picture"],
];
const STANDINGS = ["fails", "xfail", "note"];

/** Each finding's name and standing, with the cases that have it, the gravest first. */
function findingsByName(cases) {
  const found = cases.flatMap((entry) => entry.findings.map(([name, standing]) => ({ name, standing, entry })));
  const rank = ({ name, standing }) => 2 * STANDINGS.indexOf(standing) + (name !== "scope-leakage");
  return [...grouped(found, ({ name, standing }) => `${standing} ${name}`)]
    .map(([id, all]) => ({ id, name: all[0].name, standing: all[0].standing, cases: all.map(({ entry }) => entry) }))
    .sort((one, other) => rank(one) - rank(other) || (one.name < other.name ? -1 : 1));
}

function overview(suites, findings, openFinding) {
  const named = (suite, text) => `${suite.name}: ${text}`;
  const rows = findings.map(({ id, name, standing, cases }) => html("tr", {},
    html("td", {}, button({ class: "place", onclick: () => openFinding(id) }, findingBadge(name, standing))),
    html("td", { class: "number" }, digits(cases.length)),
    html("td", {}, cases.slice(0, 3).map((entry) => html("div", { class: "example" },
      html("a", { href: entry.hash }, entry.name), " ", html("span", { class: "quiet" }, entry.findings[0][0] === name && entry.gist))),
      cases.length > 3 && html("span", { class: "quiet" }, `and ${digits(cases.length - 3)} more`))));
  return html("div", { class: "reading overview" }, html("div", { class: "account" },
    suites.map((suite) => suite.scopes.map((text) => html("p", { class: "callout" }, named(suite, text)))),
    suites.map((suite) => suite.writes.map(([refused, text]) =>
      html("p", { class: `callout ${refused ? "fails" : "passes"}` }, named(suite, text)))),
    html("h2", {}, "Findings"),
    rows.length ? table("findings", ["Finding", "Cases", "First of them"], rows) : html("p", {}, "No finding."),
    suites.filter((suite) => suite.lines.length || suite.declared).map(suiteView),
    html("h2", {}, "Keys"),
    html("p", { class: "keys" }, KEYS.map(([keys, what]) => html("span", {}, keys.split(" ").map((key) => html("kbd", {}, key)), ` ${what}`)))));
}

function suiteView({ name, lines, declared }) {
  const condition = ([text, holds, evidence]) => html("tr", {},
    html("td", {}, text), html("td", {}, badge(holds ? "yes" : "no", holds ? "passes" : "fails")), html("td", {}, evidence));
  return html("section", {}, html("h2", {}, name),
    declared && [
      html("p", {}, "Against its declaration: ", declared.viable ? badge("viable", "passes") : badge("not viable", "fails")),
      table("", ["Condition", "Holds", "Evidence"], declared.conditions.map(condition)),
    ],
    lines.length > 0 && html("pre", {}, lines.join("\n")));
}
