// What chapters and exercises share: a page's cells, their saved text, and running them.
/* global element, Python, Saved, Outputs */
/* exported Page, Work, Runner, button, saveFile */
const Page = (() => {
  const page = JSON.parse(document.getElementById("live-page").textContent);
  page.originals = page.cells.map((cell) => cell.source);
  page.sources = [...page.originals];
  page.elementOf = (cell) => document.querySelector(`.tag_live-${cell}`);
  page.cells.forEach((_, cell) => (page.elementOf(cell).id ||= `cell-${cell}`));
  Saved.probe();
  return page;
})();

const button = (label, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, label);

function saveFile(name, content) {
  const file = new Blob([content], { type: "application/octet-stream" });
  element("a", { href: URL.createObjectURL(file), download: name }).click();
}

// From disk, a browser would show a notebook's JSON. Its twin script calls saveFile.
for (const link of Python.fromDisk ? document.querySelectorAll("a.download[href$='.ipynb']") : []) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    document.head.append(element("script", { src: `${link.href}.js` }));
  });
}

// One saved text. Its record has the `text`, if that is not the book's; `correct`, if that text
// passed its check; and `undo`, the record that a reset or a loaded notebook replaced.
class Work {
  constructor(key, original) {
    Object.assign(this, { key, original, onChange() {} });
  }

  get record() {
    return Saved.get(this.key);
  }

  get text() {
    return this.record.text ?? this.original;
  }

  watch(onChange) {
    this.onChange = onChange;
    Saved.watch(this.key, onChange);
  }

  save(record) {
    Saved.set(this.key, record);
    this.onChange();
  }

  type(text) {
    this.save({ text: text === this.original ? undefined : text, undo: this.record.undo });
  }

  replace(text) {
    if (text === this.text) return;
    const { text: old, correct, undo } = this.record;
    this.save({ text: text === this.original ? undefined : text, undo: old === undefined ? undo : { text: old, correct } });
  }

  // What has been typed since is not lost either: a second undo brings it back.
  undo() {
    const { text, correct, undo } = this.record;
    this.save({ ...undo, undo: text === undefined ? undefined : { text, correct } });
  }
}

// Runs cells for one place on the page, with its Stop button, its status line and its output.
class Runner {
  constructor(cell) {
    this.stop = button("Stop", Python.stop, { disabled: true });
    this.status = element("span", { className: "live-status", role: "status" });
    this.output = element("div", { className: "live-output", ariaLive: "polite" });
    this.context = { cell, elementOf: Page.elementOf, ask: (request) => this.ask(request) };
    this.waiting = 0;
    addEventListener("python-ended", () => {
      const controls = this.output.querySelectorAll("input, .live-game button");
      for (const control of controls) control.disabled = true;
      if (controls.length && !this.waiting) this.status.textContent = "Python was stopped. Run this again to use it.";
    });
  }

  async ask(request, onOutput = () => {}) {
    this.waiting += 1;
    this.stop.disabled = false;
    const began = performance.now();
    const clock = setInterval(() => (this.status.dataset.seconds = Math.round((performance.now() - began) / 1000)), 1000);
    const reply = await Python.ask(request, (output) => {
      if (output.kind !== "status") return onOutput(output);
      this.status.textContent = output.text;
      this.status.classList.add("busy");
    });
    clearInterval(clock);
    delete this.status.dataset.seconds;
    if (--this.waiting) return reply;
    if (document.activeElement === this.stop) this.stop.parentElement.querySelector("button").focus();
    this.stop.disabled = true;
    this.status.classList.remove("busy");
    this.status.textContent = Outputs.trouble(reply) ?? "";
    return reply;
  }

  // The old output stays until there is a new one, so a run that cannot start takes nothing away.
  async run(cells, sources) {
    const old = [...this.output.children];
    let started = false;
    const begin = () => {
      if (!started) this.output.replaceChildren();
      started = true;
    };
    const reply = await this.ask(["run", sources, Page.originals, cells], (output) => {
      if (output.kind === "clear") {
        this.output.replaceChildren(...old);
        started = false;
      } else {
        begin();
        Outputs.add(this.output, output, this.context);
      }
    });
    if (!Outputs.trouble(reply)) begin();
    if (reply.error) Outputs.add(this.output, reply.error, this.context);
    return { ...reply, replaced: started };
  }
}
