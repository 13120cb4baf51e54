// The cases that the reader has ticked, and the command that approves exactly those.

/** One word of a command line, for the shell of the system that wrote the page. */
const quoted = (text) => `'${[...text].map((one) => data.approval.escapes[one] ?? one).join("")}'`;

/** What this tab remembers of the page across a reload. A browser may forbid that, as in a sandboxed frame. */
function remembered(value) {
  try {
    if (value) sessionStorage.setItem(location.pathname, JSON.stringify(value));
    return JSON.parse(sessionStorage.getItem(location.pathname));
  } catch {
    return null;
  }
}

class Ticks {
  /** `command` starts the command line, and `blocked` says which suites cannot be approved yet, and why. */
  constructor({ command, blocked }) {
    Object.assign(this, { command, blocked, ticked: new Set(), boxes: new WeakMap() });
    byId("reason").addEventListener("input", () => this.draw());
    byId("copy").addEventListener("click", () => this.copy());
    byId("untick").addEventListener("click", () => this.set([...this.ticked], false));
    // An argument holds the hash of its output, so a tick does not pass to what a later run wrote here.
    const { approvals = [], reason } = remembered() ?? {}, earlier = new Set(approvals);
    const cases = data.cases.filter((item) => earlier.has(item.approve));
    byId("reason").value = cases.length ? reason : "";
    this.set(cases, true);
  }

  /** A checkbox for those of the cases that can be approved. Nothing, if none can. */
  box(cases, label) {
    const own = cases.filter((item) => item.approve);
    if (!own.length) return null;
    const box = html("input", { type: "checkbox", class: "tick", "aria-label": label, onchange: () => this.set(own, box.checked) });
    this.boxes.set(box, own);
    this.show(box);
    return box;
  }

  toggle(item) {
    if (item?.approve) this.set([item], !this.ticked.has(item));
  }

  set(cases, on) {
    for (const item of cases) this.ticked[on ? "add" : "delete"](item);
    for (const box of document.querySelectorAll(".tick")) this.show(box);
    this.draw();
  }

  show(box) {
    const own = this.boxes.get(box), ticked = own.filter((item) => this.ticked.has(item)).length;
    box.checked = ticked === own.length;
    box.indeterminate = ticked > 0 && !box.checked;
  }

  draw() {
    const cases = data.cases.filter((item) => this.ticked.has(item)), reason = byId("reason").value.trim();
    const ready = Boolean(reason) || cases.every((item) => item.first);
    const approvals = cases.map((item) => item.approve);
    remembered({ approvals, reason });
    const words = [this.command, ...(reason ? [`--reason=${quoted(reason)}`] : []), ...approvals];
    const suites = new Set(cases.map((item) => item.suite));
    byId("approval").hidden = !cases.length;
    byId("ticked").textContent = `${counted(cases.length, "case")} ticked`;
    byId("command").value = ready && cases.length ? words.join(" ") : "";
    byId("copy").disabled = !ready;
    byId("copy").textContent = "Copy the command";
    refill(byId("blocked"), this.blocked.filter(([suite]) => suites.has(suite)).map(([, why]) => html("p", { class: "trouble" }, withCode(why))));
  }

  copy() {
    return copyFrom(byId("command"), byId("copy"));
  }
}

/** Copies a field's text. Where the browser forbids that, the text is left selected for the reader to copy. */
async function copyFrom(field, trigger) {
  try {
    await navigator.clipboard.writeText(field.value);
    trigger.textContent = "Copied";
  } catch {
    field.select();
    trigger.textContent = "Now press Ctrl+C";
  }
}
