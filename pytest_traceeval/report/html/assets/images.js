// Images in an output: before, after, both under a slider, and the changed pixels.

// An SVG states no size that can be trusted, so it is fitted into a frame of this one.
const VECTOR_FRAME = [800, 600];

/** Drawn by an `image` element, in which an SVG can neither run a script nor load anything. */
function imageLayer({ url, size }, className) {
  const [width, height] = size ?? VECTOR_FRAME;
  return svg("g", { class: className }, svg("rect", { class: "backdrop", width, height }), svg("image", { href: url, width, height }));
}

const boxHull = ([left, top, right, bottom]) => ({ left, top, right, bottom });
const sizeOf = ({ size }) => (size ? `, ${digits(size[0])} \u00d7 ${digits(size[1])}` : "");

/** `before` or `after` is absent where there is only one image. `changed` has the mask of the changed pixels. */
function imageView(title, { before, after, changed, trouble }, names = []) {
  const images = [before, after].filter(Boolean), panes = [];
  const pane = (label, ...layers) => {
    panes.push(svg("svg", { tabindex: 0, role: "img", "aria-label": label }, layers));
    return panes.at(-1);
  };
  const panel = (caption, ...children) => html("figure", {}, html("figcaption", {}, caption), html("div", { class: "frame" }, children));
  const alone = (word, name, image) => {
    const caption = `${name ? `${word}: ${name}` : "Image"}${sizeOf(image)}`;
    return panel(caption, pane(caption, imageLayer(image)));
  };
  const panels = [before && alone("Before", names[0], before), after && alone("After", names[1], after)];
  if (before && after) {
    const slide = (event) => slider.style.setProperty("--at", `${event.target.value}%`);
    const slider = panel("Before | after", pane("Before", imageLayer(before)), pane("After", imageLayer(after)),
      html("div", { class: "divider" }), html("input", { type: "range", min: 0, max: 100, step: 0.5, value: 50, "aria-label": "Slider", oninput: slide }));
    slider.classList.add("slider");
    panels.push(slider);
  }
  const [width, height] = [0, 1].map((axis) => Math.max(1, ...images.map((image) => (image.size ?? VECTOR_FRAME)[axis])));
  if (changed) {
    const [left, top, right, bottom] = changed.box;
    const caption = `${counted(changed.count, "changed pixel")}, from (${left}, ${top}) to (${right - 1}, ${bottom - 1})`;
    const mask = svg("image", { class: "mask", href: changed.url, width, height });
    // A single pixel is too small to see in the whole, so each spot has a glow of a fixed width.
    const glow = svg("path", { class: "spots", d: changed.spots.map(([x, y, u, v]) => `M${x} ${y}H${u}V${v}H${x}Z`).join("") });
    panels.push(panel(caption, pane(caption, imageLayer(after, "faded"), glow, mask)));
  }
  const scale = html("span", { class: "scale" });
  const camera = new Camera({ left: 0, top: 0, right: width, bottom: height }, (zoom) => {
    scale.textContent = `${Math.round(zoom * 100)}%`;
    // Enlarged, each pixel is a square. Reduced, the image is smoothed.
    grid.classList.toggle("sharp", zoom > 1.5);
  }, { inText: true, change: changed && boxHull(changed.box) });
  const grid = html("div", { class: "images" }, panels);
  camera.watch(panes);
  const zoomTo = (box) => camera.frame(boxHull(box), 1 / 24);
  let visited = 0;
  function nextSpot({ target }) {
    const { spots } = changed, index = visited++ % spots.length;
    zoomTo(spots[index]);
    target.textContent = `Next spot (${index + 1} of ${spots.length})`;
  }
  const tools = images.length > 0 && [scale,
    changed && button({ onclick: () => zoomTo(changed.box) }, "Zoom to the change"),
    changed?.spots.length > 1 && button({ onclick: nextSpot }, "Next spot"),
    zoomButtons((factor) => camera.zoom(factor), () => camera.fit())];
  return html("section", { class: "card image", "aria-label": title },
    html("header", {}, html("b", {}, title), html("span", { class: "counts" }), tools),
    trouble && html("p", { class: "trouble" }, trouble), grid);
}
