// The list of cases, with its search and filters. A long group is drawn a page at a time.

const PAGE = 100;
const FILTERS = ["search", "finding", "outcome", "suite"];

const filters = () => Object.fromEntries(FILTERS.map((id) => [id, byId(id).value]));

class CaseList {
  /** `sets` are the other choices that the list of findings offers: causes and groups, under their headings. */
  constructor(cases, findings, sets) {
    Object.assign(this, { cases, findings, sets: Object.values(sets).flat(), current: null });
    this.tags = new Set(cases.flatMap((item) => item.tags));
    const offer = (id, options) => {
      filled(byId(id), {}, options.map(([value, text, size]) => html("option", { value }, `${text} (${digits(size)})`)));
      byId(id).hidden = options.length < (id === "finding" ? 1 : 2);
    };
    offer("finding", findings.map((one) => [one.id, one.standing === "fails" ? one.name : `${one.name}, ${one.standing}`, one.cases.length]));
    for (const [label, some] of Object.entries(sets).filter(([, some]) => some.length)) {
      const options = some.map(({ id, title, place }) => html("option", { value: id }, html("span", {}, withCode(title ?? place)).textContent));
      byId("finding").append(html("optgroup", { label }, options));
    }
    for (const id of ["outcome", "suite"]) {
      offer(id, [...grouped(cases, (item) => item[id])].map(([name, some]) => [name, name, some.length]));
    }
    for (const id of FILTERS) byId(id).addEventListener("input", () => this.changeFilter(filters(), id));
    byId("clear").addEventListener("click", () => {
      this.changeFilter({});
      byId("search").focus();
    });
    this.draw();
  }

  filter(values) {
    for (const id of FILTERS) byId(id).value = values[id] ?? "";
    this.draw();
  }

  /** Each change is a step for Back, but the letters of one search are a single step. */
  changeFilter(values, by) {
    this.filter(values);
    history[by === "search" && history.state?.by === by ? "replaceState" : "pushState"]({ filters: values, by }, "");
  }

  /** Puts back the filters that this step of the history had. A new step takes the present ones. */
  restoreFilter() {
    const earlier = history.state?.filters;
    if (!earlier) history.replaceState({ filters: filters() }, "");
    else if (FILTERS.some((id) => byId(id).value !== (earlier[id] ?? ""))) this.filter(earlier);
  }

  /** Returns a test of whether a case matches one search token. A tag's name finds the cases with that tag and no others. */
  testOf(token) {
    const tag = token.replace(/^tag:/, ""), words = token.match(/[\p{L}\p{N}_]+/gu);
    if (this.tags.has(tag)) return (item) => item.tags.includes(tag);
    return (item) => item.text.includes(token) || (!token.includes("/") && words?.every((word) => item.words.includes(` ${word}`)));
  }

  draw() {
    const [search, id, outcome, suite] = FILTERS.map((name) => byId(name).value);
    const finding = this.findings.find((one) => one.id === id);
    const typed = search.toLowerCase().trim();
    const tokens = this.tags.has(typed.replace(/^tag:/, "")) ? [typed] : typed.split(/\s+/);
    const tests = tokens.map((token) => this.testOf(token));
    const chosen = (finding ?? this.sets.find((one) => one.id === id) ?? this).cases.filter((item) =>
      (!outcome || item.outcome === outcome) && (!suite || item.suite === suite) && tests.every((test) => test(item)));
    const under = (item) => (finding ? [finding.name, finding.standing] : item.findings[0]?.slice(0, 2));
    this.links = new Map();
    this.groups = [...grouped(chosen, (item) => String(under(item) ?? item.outcome)).values()].map((items) => {
      const [first] = items, list = html("ul", {});
      const group = { items, list, name: under(first)?.[0], more: button({ class: "link more", onclick: () => this.extend(group).focus() }) };
      const title = under(first) ? findingBadge(...under(first)) : badge(first.outcome, STANDING_OF[first.outcome]);
      group.element = html("section", {}, html("h2", {}, title, html("span", {}, digits(items.length))), list, group.more);
      this.extend(group);
      return group;
    });
    this.shown = this.groups.flatMap((group) => group.items);
    refill(byId("list"), this.groups.map((group) => group.element));
    const filtered = Boolean(search || id || outcome || suite), all = digits(this.cases.length);
    byId("shown").textContent = filtered ? `${digits(chosen.length)} of ${all} shown` : `All ${all} shown`;
    byId("clear").hidden = !filtered;
    this.markCurrent();
  }

  /** Draws the group's next page, and returns its first link. */
  extend({ items, list, name, more }) {
    const page = items.slice(list.children.length, list.children.length + PAGE);
    for (const item of page) {
      const others = item.findings.filter(([other, standing]) => other !== name && standing !== "note").map(([other]) => other);
      const gist = gistOf(item, name);
      const link = html("a", { href: item.hash, tabindex: -1, title: item.name },
        html("span", { class: "key" }, breakable(item.label)),
        gist && html("span", { class: "gist" }, withCode(gist)),
        others.length > 0 && html("span", { class: "gist also" }, `also ${others.join(", ")}`));
      this.links.set(item, link);
      const tick = ticks.box([item], `Tick ${item.name}`);
      // From the keyboard, x ticks the open case.
      tick?.setAttribute("tabindex", -1);
      list.append(html("li", {}, link, tick));
    }
    const left = items.length - list.children.length;
    more.hidden = !left;
    more.textContent = `Show ${digits(Math.min(left, PAGE))} more of ${digits(left)}`;
    return this.links.get(page[0]);
  }

  select(item) {
    this.current = item;
    const group = this.groups.find(({ items }) => items.includes(item));
    while (group && !this.links.has(item)) this.extend(group);
    this.markCurrent();
    const link = this.links.get(item);
    link?.scrollIntoView({ block: "nearest" });
    if (byId("list").contains(document.activeElement)) link?.focus();
  }

  /** The list is one stop for Tab; the arrow keys move within it. */
  markCurrent() {
    this.stop?.removeAttribute("aria-current");
    this.stop?.setAttribute("tabindex", -1);
    this.stop = this.links.get(this.current) ?? this.links.get(this.shown[0]);
    this.stop?.setAttribute("tabindex", 0);
    this.links.get(this.current)?.setAttribute("aria-current", true);
  }

  neighbour(step) {
    const at = this.shown.indexOf(this.current);
    return this.shown[at < 0 ? 0 : at + step];
  }
}
