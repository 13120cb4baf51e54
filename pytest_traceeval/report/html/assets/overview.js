// The first screen: scopes, findings by name with leaks on top, and what each suite has to say.

const KEYS = [
  ["j k", "next, previous case"], ["/", "search"], ["o", "overview"], ["1 2 3 4", "side by side, overlaid, before, after"],
  ["+ - 0", "zoom in, out, to fit"], ["f", "enlarge the picture"],
];
const MOST_ODD_ONES = 10;
const STANDINGS = ["fails", "xfail", "note"];

/** Each finding's name and standing, with the cases that have it, the gravest first. */
function findingsByName(cases) {
  const found = cases.flatMap((entry) => entry.findings.map(([name, standing]) => ({ name, standing, entry })));
  const rank = ({ name, standing }) => 2 * STANDINGS.indexOf(standing) + (name !== "scope-leakage");
  return [...grouped(found, ({ name, standing }) => `${standing} ${name}`)]
    .map(([id, all]) => ({ id, name: all[0].name, standing: all[0].standing, cases: all.map(({ entry }) => entry) }))
    .sort((one, other) => rank(one) - rank(other) || (one.name < other.name ? -1 : 1));
}

/** What the case's finding of this name says, or else its gravest. */
const gistOf = (entry, name) => (entry.findings.find((one) => one[0] === name) ?? entry.findings[0])?.[2] ?? entry.gist;

/** Where many cases changed each in its own way, none of them is the odd one, and they are left out. */
function changesAlike(titles, cases) {
  const members = grouped(cases, (entry) => entry.group);
  const all = titles.map((title, index) => ({ id: `group ${index}`, title, cases: members.get(index) }));
  const shared = all.filter((one) => one.cases.length > 1);
  return shared.length && all.length - shared.length <= MOST_ODD_ONES ? all : shared;
}

function overview(suites, findings, changes, openFinding) {
  const named = (suite, text) => `${suite.name}: ${text}`;
  const opener = (id, content) => html("td", {}, button({ class: "place", onclick: () => openFinding(id) }, content));
  const examples = (cases, most, name) => html("td", {},
    cases.slice(0, most).map((entry) => html("div", { class: "example" },
      html("a", { href: entry.hash }, entry.label), " ", html("span", { class: "quiet" }, gistOf(entry, name)))),
    most > 1 && cases.length > most && html("span", { class: "quiet" }, `and ${digits(cases.length - most)} more`));
  const rows = findings.map(({ id, name, standing, cases }) => html("tr", {},
    opener(id, findingBadge(name, standing)), html("td", { class: "number" }, digits(cases.length)),
    examples(cases, 3, name)));
  const alike = changes.map(({ id, title, cases }) => html("tr", {}, opener(id, title), examples(cases, 1)));
  return html("div", { class: "reading overview" }, html("div", { class: "account" },
    suites.map((suite) => suite.scopes.map((text) => html("p", { class: "callout" }, named(suite, text)))),
    suites.map((suite) => suite.writes.map(([refused, text]) =>
      html("p", { class: `callout ${refused ? "fails" : "passes"}` }, named(suite, text)))),
    html("h2", {}, "Findings"),
    rows.length ? table("findings", ["Finding", "Cases", "First of them"], rows) : html("p", {}, "No finding."),
    alike.length > 0 && [html("h2", {}, "Changed alike"), table("alike", ["Change, the rarest first", "First case"], alike)],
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
