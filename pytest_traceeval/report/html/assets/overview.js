// The first screen: the scope, what to do next, the causes, the findings by name, and the groups of like changes.

const KEYS = [
  ["j k", "next, previous case"], ["x", "tick the case"], ["/", "search"], ["o", "overview"], ["PageDown PageUp", "scroll the case"],
  ["s", "text unified or side by side"], ["1 2 3 4", "picture side by side, overlaid, before, after"],
  ["+ - 0", "zoom in, out, to fit"], ["f", "enlarge the picture"],
];
const FIRST_GROUPS = 50;
const STANDINGS = ["fails", "xfail", "note"];

/** Each finding's name and standing, with the cases that have it, the most severe first. */
function findingsByName(cases) {
  const found = cases.flatMap((item) => item.findings.map(([name, standing]) => ({ name, standing, item })));
  const rank = ({ name, standing }) => 2 * STANDINGS.indexOf(standing) + (name !== "scope-leakage");
  return [...grouped(found, ({ name, standing }) => `${standing} ${name}`)]
    .map(([id, all]) => ({ id, name: all[0].name, standing: all[0].standing, cases: all.map(({ item }) => item) }))
    .sort((one, other) => rank(one) - rank(other) || (one.name < other.name ? -1 : 1));
}

/** What the case's finding of this name says, or else its most severe one. */
const gistOf = (item, name) => (item.findings.find((one) => one[0] === name) ?? item.findings[0])?.[2] ?? item.gist;

/** Gives each group or cause an id and its cases, and each case its groups or causes. */
function linked(sets, noun, cases) {
  for (const item of cases) item[`${noun}s`] = [];
  return sets.map((one, index) => {
    const whole = { ...one, id: `${noun} ${index}`, cases: one.cases.map((at) => cases[at]) };
    for (const item of whole.cases) item[`${noun}s`].push(whole);
    return whole;
  });
}

function examples(cases, most, name) {
  return [
    cases.slice(0, most).map((item) => html("div", { class: "example" },
      html("a", { href: item.hash, title: item.name }, html("bdi", {}, item.label)), html("span", { class: "quiet" }, withCode(gistOf(item, name))))),
    most > 1 && cases.length > most && html("span", { class: "quiet" }, `and ${digits(cases.length - most)} more`),
  ];
}

const opener = (id, content) => button({ class: "place", onclick: () => openSet(id) }, content);

function overview(unknown) {
  const { suites, notes, next } = data;
  const named = (suite, text) => (suites.length > 1 ? `${suite.name}: ${text}` : text);
  const rows = findings.map(({ id, name, standing, cases }) => html("tr", {},
    html("td", {}, opener(id, findingBadge(name, standing))), html("td", { class: "number" }, digits(cases.length)),
    html("td", {}, examples(cases, 3, name))));
  return html("div", { class: "reading overview" }, html("div", { class: "account" },
    unknown && html("p", { class: "trouble", role: "alert" }, `This page has no case ${unknown}. The link may be from another run.`),
    notes.map((text) => html("p", { class: "callout" }, withCode(text))),
    suites.map((suite) => suite.scopes.map((text) => html("p", { class: "callout scope" }, withCode(named(suite, text))))),
    suites.map((suite) => suite.writes.map(([refused, text]) =>
      html("p", { class: `callout ${refused ? "fails" : "passes"}` }, withCode(named(suite, text))))),
    next.length > 0 && [html("h2", {}, "Next"), html("ol", { class: "next" }, next.map((text) => html("li", {}, withCode(text))))],
    causes.length > 0 && [html("h2", {}, "Causes"), causes.map((cause) => causeView(cause, examples(cause.cases, 5)))],
    html("h2", {}, "Findings"),
    rows.length ? table("findings", ["Finding", "Cases", "First of them"], rows) : html("p", {}, "No finding."),
    groups.length > 0 && [html("h2", {}, "Changed alike"), groupsView()],
    suites.filter((suite) => suite.lines.length || suite.declared).map(suiteView),
    html("h2", {}, "Keys"),
    html("p", { class: "keys" }, KEYS.map(([keys, what]) => html("span", {}, keys.split(" ").map((key) => html("kbd", {}, key)), ` ${what}`)))));
}

function groupsView() {
  const element = table("alike", [data.cases.some((item) => item.approve) ? "Tick" : "", "Change, the rarest first", "First case"], []);
  const row = ({ id, title, leaks, scope, cases }) => html("tr", {},
    html("td", {}, leaks ? badge("leak", "fails") : ticks.box(cases, `Tick ${title}`)),
    html("td", {}, opener(id, withCode(title)), scope && html("div", { class: "quiet" }, "As a scope: ", html("code", {}, scope))),
    html("td", {}, examples(cases, 1)));
  return [element, folded(element.tBodies[0], groups, FIRST_GROUPS, row, "group")];
}

/** The lines of the subject that cause a change, and below them `cases`, if they are to be listed. */
function causeView({ id, place, summary, leaks, patch }, cases) {
  return html("section", { class: `finding cause ${leaks ? "fails" : "note"}` },
    html("h3", {}, badge("cause", leaks ? "fails" : "note"), html("code", {}, place), " ", opener(id, withCode(summary))),
    patchView(patch), cases && html("div", {}, cases));
}

function suiteView({ name, lines, declared }) {
  const condition = ([text, holds, evidence]) => html("tr", {},
    html("td", {}, withCode(text)), html("td", {}, badge(holds ? "yes" : "no", holds ? "passes" : "fails")), html("td", {}, withCode(evidence)));
  return html("section", {}, html("h2", {}, name),
    declared && [
      html("p", {}, "Against its declaration: ", declared.viable ? badge("viable", "passes") : badge("not viable", "fails")),
      table("", ["Condition", "Holds", "Evidence"], declared.conditions.map(condition)),
    ],
    lines.length > 0 && html("pre", {}, lines.join("\n")));
}
