// One view of the world for every pane of a figure, so that they pan and zoom together.

const MARGIN = 22;
const PAN_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": "+", "=": "+", "-": "-", 0: "0", Escape: "0" };

const zoomButtons = (zoom, fit) => html("div", { class: "segments" },
  button({ onclick: () => zoom(1 / 1.5), "aria-label": "Zoom out", "aria-keyshortcuts": "-" }, "\u2212"),
  button({ onclick: () => zoom(1.5), "aria-label": "Zoom in", "aria-keyshortcuts": "+" }, "+"),
  button({ onclick: fit, "aria-keyshortcuts": "0" }, "Fit"));

class Camera {
  /**
   * `world` is the hull of all that is drawn. `onZoom` is told the scale, as pixels to a unit.
   * Where the panes stand `inText`, the wheel scrolls that text, and zooms only with Ctrl.
   * `change` is the hull of what changed, which stays in view whatever zoom the last case left.
   */
  constructor(world, onZoom, { inText = false, change = null } = {}) {
    Object.assign(this, { world, onZoom, inText, change, inherited: kept.zoom });
    this.panes = [];
    // What to keep in view as the panes change size, until the reader moves the view by hand.
    this.target = world;
    this.sizes = new ResizeObserver(() => this.update());
  }

  watch(panes) {
    this.sizes.disconnect();
    this.panes = panes;
    for (const pane of panes) {
      this.sizes.observe(pane);
      this.listen(pane);
    }
    this.update();
  }

  /** Shows `hull` with its surroundings. `closest` limits the zoom, in units to a pixel. */
  frame(hull, closest = null) {
    Object.assign(this, { target: hull, closest, inherited: null });
    this.update();
  }

  fit() {
    kept.zoom = null;
    this.frame(this.world);
  }

  /** Keeps a view that the reader set by hand, as shares of the whole, for the next case's picture. */
  keep() {
    const { left, top, right, bottom } = this.world, [x, y] = this.centre;
    kept.zoom = [this.unit / (this.unitFor(this.world) || 1), (x - left) / (right - left || 1), (y - top) / (bottom - top || 1)];
    this.frame(null);
  }

  zoom(factor, dx = 0, dy = 0) {
    const fitted = this.unitFor(this.world);
    const unit = Math.min(Math.max(this.unit / factor, fitted / 2000), fitted * 4);
    this.centre = [this.centre[0] + dx * (this.unit - unit), this.centre[1] + dy * (this.unit - unit)];
    this.unit = unit;
    this.keep();
  }

  pan(dx, dy) {
    this.centre = [this.centre[0] + dx * this.unit, this.centre[1] + dy * this.unit];
    this.keep();
  }

  unitFor({ left, top, right, bottom }, margin = this.inText ? 4 : MARGIN) {
    const { clientWidth, clientHeight } = this.panes[0];
    const room = (pixels) => Math.max(pixels - 2 * margin, pixels / 2, 1);
    return Math.max((right - left) / room(clientWidth), (bottom - top) / room(clientHeight));
  }

  /** Zooms out and pans as little as it takes to have `hull` in view. */
  include(hull) {
    this.unit = Math.max(this.unit, this.unitFor(hull));
    const { clientWidth, clientHeight } = this.panes[0];
    const nearest = (centre, pixels, low, high) => {
      const reach = Math.max((pixels / 2 - MARGIN) * this.unit, (high - low) / 2);
      return Math.min(Math.max(centre, high - reach), low + reach);
    };
    this.centre = [nearest(this.centre[0], clientWidth, hull.left, hull.right), nearest(this.centre[1], clientHeight, hull.top, hull.bottom)];
  }

  update() {
    if (!this.panes[0]?.clientWidth) return;
    if (this.inherited) {
      const { left, top, right, bottom } = this.world, [share, x, y] = this.inherited;
      this.unit = share * (this.unitFor(this.world) || 1);
      this.centre = [left + x * (right - left), top + y * (bottom - top)];
      if (this.change) this.include(this.change);
    } else if (this.target) {
      const whole = this.unitFor(this.world) || 1;
      // A small place is shown with its surroundings.
      const closest = Math.min(whole / 1.5, this.closest ?? Math.max(whole / 40, 0.6));
      const near = Math.min(whole, Math.max(this.unitFor(this.target, 3 * MARGIN), closest));
      const all = this.target === this.world || near === whole;
      this.unit = all ? whole : near;
      this.centre = centreOf(all ? this.world : this.target);
    }
    for (const pane of this.panes) {
      const width = pane.clientWidth * this.unit, height = pane.clientHeight * this.unit;
      pane.setAttribute("viewBox", `${this.centre[0] - width / 2} ${this.centre[1] - height / 2} ${width} ${height}`);
      pane.style.setProperty("--unit", this.unit);
      // Far out, lines at their full width would run together.
      pane.style.setProperty("--weight", Math.min(1, Math.max(0.55, 1.5 / this.unit)));
    }
    this.onZoom(1 / this.unit);
  }

  listen(pane) {
    let held = null;
    pane.addEventListener("pointerdown", (event) => {
      held = event.button === 0 ? event : null;
    });
    pane.addEventListener("pointermove", (event) => {
      if (!held || !event.buttons) return;
      const dx = held.clientX - event.clientX, dy = held.clientY - event.clientY;
      // Until the pointer has clearly moved, this is a click on a shape.
      if (!pane.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < 4) return;
      pane.setPointerCapture(event.pointerId);
      held = event;
      this.pan(dx, dy);
    });
    pane.addEventListener("pointerup", () => {
      held = null;
    });
    pane.addEventListener("wheel", (event) => {
      if (this.inText && !event.ctrlKey) return;
      event.preventDefault();
      const box = pane.getBoundingClientRect(), pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      const factor = Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002));
      this.zoom(factor, event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2);
    }, { passive: false });
    pane.addEventListener("keydown", (event) => {
      if (!PAN_KEYS[event.key] || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.pan(...PAN_KEYS[event.key].map((step) => step * 60));
    });
  }
}
