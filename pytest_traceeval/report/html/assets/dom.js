// Elements are built from nodes and strings. Nothing on the page is ever parsed as markup.

/** The reader's choices that last from case to case. */
const kept = { view: "Side by side", layout: "Unified", against: null, zoom: null, enlarged: false };

const byId = (id) => document.getElementById(id);
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function refill(element, ...children) {
  element.replaceChildren();
  return filled(element, {}, children);
}

const button = (attributes, ...children) => html("button", { type: "button", ...attributes }, ...children);
const breakable = (name) => name.split(/(?<=[/_])/).map((part) => [part, html("wbr")]);
const digits = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${digits(number)} ${noun}${number === 1 ? "" : "s"}`;

// Quoted text is a user's, so it is matched first and left as it is. A backtick within the code stays.
const CODE = /("(?:[^"\\]|\\.)*")|(?<=^|[\s(])`(.+?)`(?=[,.:;?)]*(?:\s|$))/;

/** One of our own sentences, in which `this` is set as code. */
const withCode = (text = "") => text.split(CODE).map((part, index) => (part && index % 3 === 2 ? html("code", {}, part) : part));

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

// Each standing has a sign of its own in the style sheet, so that none rests on colour.
const badge = (text, standing) => html("span", { class: `badge ${standing}` }, text);
const findingBadge = (name, standing) => badge(standing === "fails" ? name : `${name} (${standing})`, standing);
const STANDING_OF = { failed: "fails", differs: "fails", xfailed: "xfail", skipped: "note", removed: "fails", passed: "passes", same: "passes" };

function table(className, head, rows) {
  const cells = head.map((text) => html("th", { scope: "col" }, text));
  return html("table", { class: className }, html("thead", {}, html("tr", {}, cells)), html("tbody", {}, rows));
}

/** Puts the first items in `holder`. Returns a button that adds the rest, if there are any. */
function folded(holder, items, first, render, noun) {
  const shown = items.length > first + 2 ? first : items.length;
  filled(holder, {}, items.slice(0, shown).map(render));
  if (shown === items.length) return null;
  const more = button({ class: "link more", onclick: unfold }, `Show ${counted(items.length - shown, `more ${noun}`)}`);
  function unfold() {
    const last = holder.lastElementChild;
    filled(holder, {}, items.slice(shown).map(render));
    const next = last.nextElementSibling;
    next.tabIndex = -1;
    next.focus({ preventScroll: true });
    more.remove();
  }
  return more;
}

/** A part that opens on a click. `content` is called only then, since it may be large. */
function disclosure(title, content, open = false) {
  const element = html("details", { open: open ? "" : null }, html("summary", {}, title));
  const fill = () => element.open && element.children.length === 1 && filled(element, {}, [content()]);
  element.addEventListener("toggle", fill);
  fill();
  return element;
}
