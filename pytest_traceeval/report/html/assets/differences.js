// The differences between two outputs, gathered under the element whose id they belong to.

const STEP = /\.(\w+)|\[\?@\.id==('(?:[^'\\]|\\.)*'|-?\d+)\]|\[(?:'(?:[^'\\]|\\.)*'|\d+)\]/g;
const REMARKS = { tiny: "under 1e-6", reordered: "reordered", resized: "resized" };
const FIRST_ELEMENTS = 6;
const FIRST_ROWS = 12;
const FIRST_CARDS = 20;

/** A path's owner, which is the last member that it names by id, and the field within that. */
function splitPath(path) {
  const names = [];
  let end = 1;
  for (const step of path.matchAll(STEP)) {
    if (!step[2]) continue;
    names.push([path.slice(end, step.index).replace(/^\./, ""), step[2].replace(/^'|'$/g, "")]);
    end = step.index + step[0].length;
  }
  return { owner: path.slice(0, end), names, field: path.slice(end).replace(/^\./, "") };
}

const whole = (text) => (text.length <= 20 && !text.includes(" ") ? "whole" : null);

/** The table of the short differences, then a card for each text or image that changed. */
function differencesView({ rows, total }, before, after, show, texts) {
  const cards = html("div", {}), hidden = total - rows.length;
  const card = ({ title, path, diff, image }) => [
    image && imageView(title, image, [before.name, after.name]),
    diff && new TextDiff(title, path, diff, texts).element,
  ];
  const short = rows.filter((row) => !row.title);
  return [
    short.length > 0 && differenceTable(short, before, after, show, texts),
    cards, folded(cards, rows.filter((row) => row.title), FIRST_CARDS, card, "difference"),
    hidden > 0 && html("p", { class: "quiet" }, `The page leaves out ${counted(hidden, "more place")}. Both outputs are below.`),
  ];
}

function differenceTable(differences, before, after, show, texts) {
  const rows = differences.map((difference) => ({ ...difference, ...splitPath(difference.path) }));
  const groups = [...grouped(rows, (row) => row.owner).values()];
  const owned = rows.some((row) => row.names.length);
  const element = table("differences", [...(owned ? ["Element"] : []), "Place", before.name, after.name], []);
  element.tBodies[0].remove();

  function body(group) {
    const { owner, names } = group[0];
    const name = names.map(([list, id], index) =>
      [index > 0 && " \u203a ", html("span", { class: whole(list + id) }, html("span", { class: "quiet" }, `${list} `), html("b", {}, id))]);
    const query = { paths: [owner], text: names.map(([, id]) => id).join(" \u203a ") };
    // A span of 0 reaches to the end of the group, however many rows are unfolded.
    const head = owned && html("th", { class: "owner", rowspan: 0, scope: "rowgroup" },
      names.length ? place(show, query, name) : html("span", { class: "quiet" }, "top level"));
    const holder = html("tbody", { "data-owner": owner });
    const more = folded(holder, group, FIRST_ROWS, (row) => differenceRows(row, row === group[0] && head, show, texts), "place");
    if (!more) return holder;
    const last = html("tbody", {}, html("tr", {}, html("td", { colspan: owned ? 4 : 3 }, more)));
    more.addEventListener("click", () => last.remove());
    return [holder, last];
  }

  return html("div", { class: "by-id" }, element, folded(element, groups, FIRST_ELEMENTS, body, "element"));
}

function differenceRows({ path, field, change, before, after, diff, remark: said }, head, show, texts) {
  const value = (tag, text, other) => text === null
    ? html("td", { class: "quiet" }, "absent")
    : html("td", { class: whole(text) }, html(tag, {}, stressed(text, other)));
  const remark = [REMARKS[change], said].map((text) => text && html("div", { class: "remark" }, text));
  const name = html("td", { title: path, class: whole(field) }, place(show, { paths: [path], text: path }, field || "(all of it)"), remark);
  const row = html("tr", {}, head, name, value("del", before, after), value("ins", after, before));
  if (!diff) return row;
  const all = disclosure("Show it whole", () => new TextDiff(field || "The value", path, diff, texts).element);
  return [row, html("tr", {}, html("td", { colspan: 3 }, all))];
}

/** A longer text, with the stretch in which it departs from `other` underlined. */
function stressed(text, other) {
  if (other === null || Math.min(text.length, other.length) < 16) return text;
  const one = [...text], two = [...other], most = Math.min(one.length, two.length);
  let start = 0, end = 0;
  while (start < most && one[start] === two[start]) start++;
  while (end < most - start && one.at(-1 - end) === two.at(-1 - end)) end++;
  if (start + end < most / 2) return text;
  const part = (from, to) => one.slice(from, to).join("");
  return [part(0, start), html("mark", {}, part(start, one.length - end)), part(one.length - end)];
}

/** A button that shows a place in the picture, or plain text where there is none. */
function place(show, query, ...children) {
  return show ? button({ class: "place", onclick: () => show(query) }, children) : html("span", {}, children);
}
