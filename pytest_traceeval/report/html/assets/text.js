// Text as a code-review site shows it: numbered lines, changed words marked, and context that expands.

const CONTEXT = 3;
const CONTEXT_CHARACTERS = 120;
const EXPAND_BY = 20;
const FIRST_TEXT_LINES = 1000;
const LAYOUTS = ["Unified", "Side by side"];
// Characters that would be invisible, or would move others. A tab and a plain space are left as they are.
const UNSEEN = /((?![ \t])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}])/u;

/** The lines of a text, each with its line feed. */
const linesOf = (text) => (text === "" ? [] : text.split(/(?<=\n)/));

function escaped(character) {
  const code = character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
  return html("span", { class: "unseen" }, character === "\r" ? "CR" : `U+${code}`);
}

const visible = (text) => text.split(UNSEEN).map((part, index) => (index % 2 ? escaped(part) : part));

/** A changed stretch. Its tabs, and spaces that stand alone, get a sign that is not copied with them. */
function marked(text) {
  const parts = text.split(/(\t|^ +|(?<! ) +$)/).map((part, index) =>
    index % 2 ? html("span", { class: part === "\t" ? "tab" : "spaces" }, part) : visible(part));
  return html("mark", {}, parts);
}

/** Unchanged code points within a changed line. The middle of a long stretch is folded, so that every change is in sight. */
function unchanged(points) {
  const part = (from, to) => visible(points.slice(from, to).join(""));
  const hidden = points.length - 2 * CONTEXT_CHARACTERS;
  if (hidden < 3 * CONTEXT_CHARACTERS) return part(0);
  const unfold = () => refill(middle, part(CONTEXT_CHARACTERS, -CONTEXT_CHARACTERS));
  const middle = html("span", {}, button({ class: "link within", onclick: unfold }, `Show ${counted(hidden, "unchanged character")}`));
  return [part(0, CONTEXT_CHARACTERS), middle, part(-CONTEXT_CHARACTERS)];
}

/** One line without its line feed. `spans` are the changed stretches, counted in code points. */
function lineView(line, spans = []) {
  const text = line.replace(/\n$/, "");
  if (!spans.length) return visible(text);
  const points = [...text], parts = [];
  let end = 0;
  for (const [from, to] of spans) {
    parts.push(unchanged(points.slice(end, from)), from < points.length && marked(points.slice(from, to).join("")));
    end = to;
  }
  return [parts, unchanged(points.slice(end))];
}

const numberCell = (index, sign) => html("td", { class: `at ${sign ?? ""}`, "data-line": index === undefined ? null : index + 1 });

/** A whole text, with line numbers. */
function textView(text) {
  const body = html("tbody", {}), lines = linesOf(text);
  if (!lines.length) return html("p", { class: "quiet" }, "It is empty.");
  const row = ([index, line]) => html("tr", {}, numberCell(index), html("td", { class: "code" }, lineView(line)));
  const more = folded(body, [...lines.entries()], FIRST_TEXT_LINES, row, "line");
  return html("div", { class: "card" }, html("table", { class: "text" }, columns("at", "code"), body), more);
}

const columns = (...names) => html("colgroup", {}, names.map((name) => html("col", { class: name })));

class TextDiff {
  /** `blocks` are the changed ranges of lines, and `marks` the changed stretches of each side's lines. */
  constructor(title, path, { before, after, blocks, marks, remarks }, texts) {
    this.lines = [before, after].map((index) => linesOf(texts[index] ?? ""));
    Object.assign(this, { marks, remarks, parts: this.partsOf(blocks) });
    const [removed, added] = [0, 2].map((at) => blocks.reduce((sum, block) => sum + block[at + 1] - block[at], 0));
    this.buttons = LAYOUTS.map((name) => button({ onclick: () => chooseLayout(name) }, name));
    this.holder = html("div", {});
    const absent = before === null ? "added" : after === null ? "removed" : null;
    this.element = html("section", { class: "card diff", "aria-label": title },
      html("header", {}, html("b", { title: path }, title), absent && html("span", { class: "remark" }, absent),
        html("span", { class: "counts" }, html("del", {}, `\u2212${digits(removed)}`), " ", html("ins", {}, `+${digits(added)}`)),
        html("div", { class: "segments", role: "group", "aria-label": "Layout" }, this.buttons)),
      this.holder);
    this.element.addEventListener("layout", () => this.draw());
    this.draw();
  }

  /** The text from top to bottom: changed blocks, and stretches of equal lines of which the middle is folded. */
  partsOf(blocks) {
    const [olds, news] = this.lines, parts = [];
    let old = 0, fresh = 0;
    const end = [olds.length, olds.length, news.length, news.length];
    for (const block of [...blocks, end]) {
      const last = block === end;
      parts.push({ old, fresh, size: block[0] - old, above: parts.length ? CONTEXT : 0, below: last ? 0 : CONTEXT });
      if (!last) parts.push({ block });
      [, old, , fresh] = block;
    }
    return parts;
  }

  /** Each row of the table, as a function that draws it. */
  rows(split) {
    const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
    return this.parts.flatMap((part) => {
      if (part.block) {
        const olds = range(part.block[0], part.block[1]), news = range(part.block[2], part.block[3]);
        const pairs = split
          ? range(0, Math.max(olds.length, news.length)).map((at) => [olds[at], news[at]])
          : [...olds.map((old) => [old, undefined]), ...news.map((fresh) => [undefined, fresh])];
        return pairs.map(([old, fresh]) => () => this.changedRow(old, fresh, split));
      }
      const same = (at) => () => this.sameRow(part.old + at, part.fresh + at, split);
      const hidden = part.size - part.above - part.below;
      if (hidden < 2) return range(0, part.size).map(same);
      return [...range(0, part.above).map(same), () => this.foldRow(part, hidden, split), ...range(part.size - part.below, part.size).map(same)];
    });
  }

  draw(first = FIRST_TEXT_LINES) {
    const split = kept.layout === LAYOUTS[1], body = html("tbody", {});
    for (const one of this.buttons) one.setAttribute("aria-pressed", one.textContent === kept.layout);
    const more = folded(body, this.rows(split), first, (row) => row(), "line");
    const names = split ? ["at", "code", "at", "code"] : ["at", "at", "code"];
    refill(this.holder, body.children.length ? html("table", { class: "text" }, columns(...names), body) : html("p", { class: "quiet" }, "It is empty."), more);
  }

  sameRow(old, fresh, split) {
    const code = () => html("td", { class: "code" }, lineView(this.lines[1][fresh]));
    return html("tr", {}, numberCell(old), split && code(), numberCell(fresh), code());
  }

  changedRow(old, fresh, split) {
    const code = (side, index) => {
      if (index === undefined) return split && html("td", { class: "code none" });
      const line = this.lines[side][index], other = this.lines[1 - side].at(-1);
      const unended = !line.endsWith("\n") && other?.endsWith("\n") && "No line feed at the end";
      return html("td", { class: `code ${side ? "in" : "out"}` },
        html(side ? "ins" : "del", {}, lineView(line, this.marks[side][index])),
        [unended, side && this.remarks[index]].map((text) => text && html("div", { class: "remark" }, text)));
    };
    const sign = (side, index) => (split && index === undefined ? "none" : (split ? side : fresh !== undefined) ? "in" : "out");
    const olds = numberCell(old, sign(0, old)), news = numberCell(fresh, sign(1, fresh));
    return html("tr", {}, split ? [olds, code(0, old), news, code(1, fresh)] : [olds, news, code(0, old), code(1, fresh)]);
  }

  foldRow(part, hidden, split) {
    const expand = (end, size) => () => {
      part[end] += size;
      this.draw(this.holder.querySelectorAll("tr").length + size + FIRST_TEXT_LINES);
      this.holder.tabIndex = -1;
      this.holder.focus({ preventScroll: true });
    };
    const some = (end, text) => hidden > EXPAND_BY && part[end] > 0 && button({ class: "link", onclick: expand(end, EXPAND_BY) }, text);
    return html("tr", { class: "fold" }, html("td", { colspan: split ? 4 : 3 },
      some("above", `\u2193 Next ${EXPAND_BY}`), some("below", `\u2191 Previous ${EXPAND_BY}`),
      button({ class: "link all", onclick: expand("above", hidden) }, `Show ${counted(hidden, "unchanged line")}`)));
  }
}

function chooseLayout(name) {
  kept.layout = name;
  for (const diff of document.querySelectorAll(".diff")) diff.dispatchEvent(new Event("layout"));
}

/** The lines of a patch, as `git diff` writes them. */
function patchView(patch) {
  const line = (text) => html(/^(---|\+\+\+) /.test(text) ? "span" : { "-": "del", "+": "ins" }[text[0]] ?? "span", {}, lineView(text), "\n");
  return html("pre", { class: "lines" }, linesOf(patch).map(line));
}
