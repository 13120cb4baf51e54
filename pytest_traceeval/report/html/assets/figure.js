// A case's drawings: before and after, side by side or overlaid, with a legend.

const VIEWS = ["Side by side", "Overlaid", "Before", "After"];

class Figure {
  /**
   * `outputs` are the case's own and then the further ones, such as a variant's. Each has the paths that
   * failing findings name in it, as `faults`. `onPick` is told the path of a clicked shape.
   */
  constructor(outputs, onPick) {
    Object.assign(this, { outputs, own: outputs[0], after: outputs[0], onPick, hidden: new Set(), query: null });
    this.chooser = html("select", { "aria-label": "Output", hidden: outputs.length > 1 ? null : "", onchange: () => {
      this.query = null;
      this.turnTo(outputs[this.chooser.selectedIndex]);
    } }, outputs.map(({ name }) => html("option", {}, name)));
    this.views = VIEWS.map((name) => button({ onclick: () => this.choose(name) }, name));
    this.switcher = html("div", { class: "segments", role: "group", "aria-label": "View" }, this.views);
    this.scale = html("span", { class: "scale" });
    this.enlarger = button({ onclick: () => this.enlarge(), "aria-pressed": kept.enlarged }, "Enlarge");
    this.panes = html("div", { class: "panes" });
    this.legend = html("div", { class: "legend", role: "group", "aria-label": "Marks" });
    this.status = html("p", { class: "status", role: "status" });
    const zoom = zoomButtons((factor) => this.camera.zoom(factor), () => this.show(null));
    this.element = html("section", { class: `figure ${kept.enlarged ? "enlarged" : ""}`, "aria-label": "Picture" },
      html("div", { class: "tools" }, this.chooser, this.switcher, this.status, this.scale, zoom, this.enlarger),
      this.panes, this.legend);
  }

  compareWith(baseline) {
    this.baseline = baseline;
    this.turnTo(this.own);
  }

  /** Draws the case's own output beside its baseline, or a further output beside the case's own. */
  turnTo(after) {
    const before = after === this.own ? this.baseline : this.own;
    Object.assign(this, { after, faults: shapesAt(after.shapes ?? [], after.faults) });
    this.chooser.selectedIndex = this.outputs.indexOf(after);
    const alike = JSON.stringify(before?.shapes) === JSON.stringify(this.after.shapes);
    this.before = alike ? undefined : before;
    this.twin = alike ? before : undefined;
    const olds = this.before?.shapes, news = this.after.shapes;
    this.changes = olds && news ? changesBetween(olds, news) : changesBetween([], []);
    const marked = [...this.changes.states.keys(), ...this.faults];
    this.camera?.watch([]);
    this.camera = new Camera(hullOf([...(olds ?? []), ...(news ?? [])]), (scale) => {
      this.scale.textContent = `${Math.round(scale * 100)}%`;
    }, { change: marked.length ? hullOf(marked) : null });
    this.switcher.hidden = !this.before;
    this.draw();
  }

  choose(name) {
    kept.view = name;
    this.draw();
  }

  enlarge() {
    kept.enlarged = this.element.classList.toggle("enlarged");
    this.enlarger.setAttribute("aria-pressed", kept.enlarged);
    this.arrange();
  }

  /** A drawing that is far wider than high is larger with one pane above the other. */
  arrange() {
    const { left, top, right, bottom } = this.camera.world, { clientWidth, clientHeight } = this.panes;
    const scale = (width, height) => Math.min(width / (right - left), (height - 2 * MARGIN) / (bottom - top));
    this.panes.classList.toggle("stacked", scale(clientWidth, clientHeight / 2) > 1.25 * scale(clientWidth / 2, clientHeight));
  }

  key(key) {
    if (key === "f") this.enlarge();
    else if (VIEWS[key - 1] && this.before) this.choose(VIEWS[key - 1]);
  }

  draw() {
    const { before, after } = this;
    const layouts = [[[before], [after]], [[before, after]], [[before]], [[after]]];
    this.drawn = [];
    const panes = (before ? layouts[VIEWS.indexOf(kept.view)] : layouts[3]).map((sides) => this.pane(sides));
    refill(this.panes, panes);
    this.arrange();
    for (const one of this.views) one.setAttribute("aria-pressed", one.textContent === kept.view);
    this.camera.watch([...this.panes.querySelectorAll("svg")]);
    this.drawLegend();
    this.paint();
  }

  pane(sides) {
    const overlaid = sides.length > 1, { states, pairs } = this.changes;
    const isGhost = (shape) => shape.form !== "text" && (states.has(shape) || (isMark(shape) && shape.path));
    const layers = sides.map((side) => {
      const ghost = overlaid && side === this.before;
      const shapes = (side.shapes ?? []).filter((shape) => !ghost || isGhost(shape));
      return svg("g", { class: ghost ? "ghost" : null }, shapes.map((shape) => {
        const element = drawShape(shape, states.get(shape));
        element.addEventListener("click", () => this.pick(shape));
        this.drawn.push({ shape, element });
        return element;
      }));
    });
    let caption = sides[0].name;
    if (this.after === this.own) caption = `${sides[0] === this.before ? "Before" : "After"}: ${caption}`;
    if (overlaid) caption = `${this.after.name}, over ${this.before.name} (dashed)`;
    else if (!this.before) caption = this.after.name + (this.twin ? `, drawn the same as ${this.twin.name}` : "");
    const undrawn = sides.filter((side) => !side.shapes);
    return html("figure", {}, html("figcaption", {}, caption),
      undrawn.map((side) => html("p", { class: "trouble" }, `${side.name} is not drawn. ${side.trouble ?? ""}`)),
      svg("svg", { tabindex: 0, role: "img", "aria-label": `${caption}. The arrow keys pan.` },
        layers.reverse(), overlaid && trails(pairs)));
  }

  /** The names under which the legend lists a shape. */
  marksOf(shape) {
    const faulted = this.faults.has(shape) && !isMark(shape);
    return [shape.legend, this.changes.states.get(shape), faulted && "in a finding"].filter(Boolean);
  }

  drawLegend() {
    const samples = new Map();
    for (const { shape } of this.drawn) {
      for (const mark of this.marksOf(shape)) if (!samples.has(mark)) samples.set(mark, shape);
    }
    refill(this.legend, [...samples].map(([mark, shape]) => {
      const own = mark === shape.legend, form = own ? shape.form : "box";
      const points = { point: [[13, 9]], line: [[2, 9], [24, 9]], arrow: [[2, 9], [24, 9]] }[form] ?? [[3, 3], [23, 15]];
      const sample = drawShape({ form, style: own ? shape.style : "plain", points }, own ? null : mark === "in a finding" ? "faulted" : mark);
      const box = html("input", { type: "checkbox", checked: this.hidden.has(mark) ? null : "", onchange: () => {
        if (!this.hidden.delete(mark)) this.hidden.add(mark);
        this.paint();
      } });
      return html("label", {}, box, svg("svg", { width: 26, height: 18, "aria-hidden": true }, sample), mark);
    }));
  }

  pick(shape) {
    if (!shape.title) return;
    this.query = { paths: shape.path ? [shape.path] : [], titles: [shape.title], text: shape.title };
    this.paint();
    if (shape.path) this.onPick(shape.path);
  }

  /**
   * Lights up and frames the shapes at `paths`, or with one of `titles`, or with a `legend`. Null shows the whole.
   * They are sought in the further output that `further` names, or else in the case's own.
   */
  show(query) {
    this.query = query;
    const output = this.outputs.find(({ name }) => name === query?.further) ?? this.own;
    if (output !== this.own && kept.view === "Before") this.choose("After");
    if (query && output !== this.after) this.turnTo(output);
    const lit = this.paint();
    if (query) this.camera.frame(lit.length ? hullOf(lit) : this.camera.world);
    else this.camera.fit();
    if (query) this.element.scrollIntoView({ block: "nearest" });
  }

  matches({ paths = [], titles = [], legend, further }) {
    // The sides are searched as one, so that what only one has does not light up its parent on the other.
    const sides = further ? [this.after] : [this.before, this.after];
    const shapes = sides.flatMap((side) => side?.shapes ?? []), at = shapesAt(shapes, paths);
    return shapes.filter((shape) => at.has(shape) || titles.includes(shape.title) || (legend && shape.legend === legend));
  }

  paint() {
    const lit = this.query ? this.matches(this.query) : [], chosen = new Set(lit);
    for (const { shape, element } of this.drawn) {
      const state = this.changes.states.get(shape);
      element.classList.toggle("lit", chosen.has(shape));
      element.classList.toggle("off", this.hidden.has(shape.legend) && !chosen.has(shape));
      element.classList.toggle("faulted", this.marksOf(shape).includes("in a finding") && !this.hidden.has("in a finding"));
      if (state) element.classList.toggle(state, !this.hidden.has(state));
    }
    this.panes.classList.toggle("focused", lit.length > 0);
    this.status.textContent = this.query ? `${lit.length ? "Showing" : "Not in the picture"}: ${this.query.text}` : "";
    return lit;
  }
}
