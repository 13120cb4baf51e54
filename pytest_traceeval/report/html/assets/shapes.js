// A kind's shapes as SVG, and what differs between two drawings.

// Coordinates come rounded to four decimals, so two equal ones may lie one step apart.
const ROUNDING = 1.5e-4;
const LARGEST_TEXT = 13;

const isMark = (shape) => shape.style !== "plain" && shape.style !== "faint";

function hullOf(shapes) {
  const hull = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const shape of shapes) {
    for (const [x, y] of shape.points) {
      hull.left = Math.min(hull.left, x);
      hull.right = Math.max(hull.right, x);
      hull.top = Math.min(hull.top, y);
      hull.bottom = Math.max(hull.bottom, y);
    }
  }
  return hull.left > hull.right ? { left: 0, top: 0, right: 1, bottom: 1 } : hull;
}

const centreOf = ({ left, top, right, bottom }) => [(left + right) / 2, (top + bottom) / 2];
const samePoint = (one, other) => one.every((value, axis) => Math.abs(value - other[axis]) < ROUNDING);

/** Which shapes of either drawing are "moved", "added" or "removed", and the pairs that moved. */
function changesBetween(before, after) {
  const keyed = (shapes) => grouped(shapes.filter((s) => s.path && !isMark(s)), (s) => `${s.form} ${s.path}`);
  const olds = keyed(before), news = keyed(after), states = new Map(), pairs = [];
  for (const key of new Set([...olds.keys(), ...news.keys()])) {
    const was = olds.get(key) ?? [], now = news.get(key) ?? [];
    for (let index = 0; index < Math.max(was.length, now.length); index++) {
      const old = was[index], fresh = now[index];
      if (!old) states.set(fresh, "added");
      else if (!fresh) states.set(old, "removed");
      else if (old.label !== fresh.label || old.points.length !== fresh.points.length ||
               !old.points.every((point, at) => samePoint(point, fresh.points[at]))) {
        states.set(old, "moved").set(fresh, "moved");
        pairs.push([old, fresh]);
      }
    }
  }
  return { states, pairs };
}

/** The shapes at each path, or else those within it, or else the nearest one that holds it. */
function shapesAt(shapes, paths) {
  const byPath = grouped(shapes.filter((shape) => shape.path), (shape) => shape.path);
  const known = [...byPath.keys()], found = new Set();
  for (const path of new Set(paths)) {
    let chosen = byPath.has(path) ? [path] : known.filter((key) => key.startsWith(path) && ".[".includes(key[path.length]));
    for (let end = path.length - 1; !chosen.length && end > 0; end--) {
      if (".[".includes(path[end]) && byPath.has(path.slice(0, end))) chosen = [path.slice(0, end)];
    }
    for (const key of chosen) for (const shape of byPath.get(key)) found.add(shape);
  }
  return found;
}

/** Something that keeps its size on the screen at any zoom. */
const pinned = ([x, y], className, ...children) =>
  svg("g", { transform: `translate(${x} ${y})` }, svg("g", { class: `pinned ${className}` }, children));

function fittedText(text, { left, top, right, bottom }, corner) {
  const size = Math.min(LARGEST_TEXT, (bottom - top) * 0.8, (right - left) / (0.62 * text.length + 0.5));
  const [x, y] = corner ? [left + size / 2, top + size] : centreOf({ left, top, right, bottom });
  return svg("text", { x, y, "font-size": size, "text-anchor": corner ? "start" : "middle" }, text);
}

function markLabel(shape) {
  const { left, top, bottom } = hullOf([shape]), below = shape.style === "guide";
  const offset = { point: 16, line: 20 }[shape.form] ?? 9;
  const text = svg("text", { class: "tag", y: below ? offset : -offset }, shape.label);
  return pinned([left, below ? bottom : top], "", text);
}

const POINTS = {
  notice: "M-5-5 5 5M-5 5 5-5",
  fault: "M0-9 9 7H-9ZM0-3V1.5M0 3.5V5",
  guide: "M0-9 9 0 0 9-9 0Z",
};

const FORMS = {
  box(shape, { left, top, right, bottom }) {
    const box = { x: left, y: top, width: right - left, height: bottom - top };
    return [svg("rect", { class: "halo", ...box }), svg("rect", { class: "body", ...box })];
  },
  text: (shape, hull) => FORMS.box(shape, hull),
  image: (shape, { left, top, right, bottom }) =>
    svg("image", { href: shape.image, x: left, y: top, width: right - left, height: bottom - top, preserveAspectRatio: "none" }),
  line(shape) {
    const points = shape.points.join(" ");
    return [svg("polyline", { class: "halo", points }), svg("polyline", { class: "body", points })];
  },
  arrow(shape) {
    const [[x, y], [u, v]] = shape.points.slice(-2);
    const turn = `rotate(${(Math.atan2(v - y, u - x) * 180) / Math.PI})`;
    return [FORMS.line(shape), pinned([u, v], "tip", svg("path", { d: "M0 0-7-3V3Z", transform: turn }))];
  },
  point(shape) {
    const d = POINTS[shape.style];
    const sign = d ? svg("path", { class: "body", d }) : svg("circle", { class: "body", r: shape.label ? 9 : 3 });
    const label = !d && shape.label && svg("text", { "font-size": 11, "text-anchor": "middle" }, shape.label);
    return pinned(shape.points[0], d ? "sign" : "", svg("circle", { class: "halo", r: d ? 7 : 9 }), sign, label);
  },
};

function drawShape(shape, state) {
  const hull = hullOf([shape]);
  let label = null;
  if (shape.label && !isMark(shape) && (shape.form === "box" || shape.form === "text")) {
    label = fittedText(shape.label, hull, shape.style === "faint" && shape.form === "box");
  } else if (shape.label && (isMark(shape) || shape.form !== "point")) {
    label = markLabel(shape);
  }
  const title = shape.title && svg("title", {}, state ? `${shape.title} (${state})` : shape.title);
  const className = `shape ${shape.form} ${shape.style} ${state ?? ""}`;
  return svg("g", { class: className }, title, FORMS[shape.form](shape, hull), label);
}

/** From where each box was to where it is, for the overlay. */
function trails(pairs) {
  return pairs
    .filter(([old]) => old.form === "box" && old.style === "plain")
    .map((pair) => pair.map((shape) => centreOf(hullOf([shape]))))
    .filter(([from, to]) => !samePoint(from, to))
    .map((points) => drawShape({ form: "arrow", style: "plain", points }, "trail"));
}
