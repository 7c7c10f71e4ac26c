// An exercise page: an editor for each answer, and the way to and from a notebook.
/* global element, button, saveFile, Page, Work, Runner, Editor */
(() => {
  const gradeId = (cell) => cell.metadata?.nbgrader?.grade_id;
  const joined = (source) => [source].flat().join("");

  class Answer {
    // `cell` is the answer's number among the code cells, and `tries` those that try it out.
    constructor({ id, key, title, stub, cell, check, tries, exercise }) {
      const box = document.getElementById(id);
      const prose = cell === undefined;
      Object.assign(this, { id, cell, check, exercise, work: new Work(key, stub) });
      this.editor = new Editor({
        text: stub,
        label: `Your answer to ${title}`,
        prose,
        onChange: (text) => this.work.type(text),
        onRun: () => this.run(),
      });
      this.undo = button("Undo", () => this.work.undo());
      this.tick = element("span", { className: "live-tick" }, "✓ Correct");
      const reset = button("Reset", () => this.work.replace(stub));
      const bar = element("div", { className: "live-bar" }, reset, this.undo);
      box.replaceChildren(this.editor.element, bar);
      if (prose) {
        this.editor.area.placeholder = "Your answer";
      } else {
        this.runner = new Runner(cell);
        bar.prepend(button("Check", () => this.run(), { className: "primary" }), this.runner.stop);
        bar.append(this.tick, this.runner.status);
        box.append(this.runner.output);
        this.tries = tries.map((other) => {
          const runner = new Runner(other);
          Object.assign(runner, { stop: this.runner.stop });
          Page.elementOf(other).querySelector(".cell_input").after(runner.status, runner.output);
          return runner;
        });
      }
      this.work.watch(() => this.update());
    }

    update() {
      const { text, record } = this.work;
      this.editor.set(text);
      if (!record.undo && document.activeElement === this.undo) this.undo.previousElementSibling.focus();
      this.undo.hidden = !record.undo;
      this.tick.hidden = !record.correct;
      if (!this.runner) return;
      Page.sources[this.cell] = text;
      for (const runner of [this.runner, ...this.tries]) runner.output.classList.toggle("stale", text !== this.checked);
    }

    async run() {
      if (this.running) return;
      const sources = [...Page.sources];
      this.running = true;
      const { solved, error, replaced } = await this.runner.run([this.cell, this.check], sources);
      const correct = Boolean(solved?.includes(this.exercise));
      if (replaced) {
        this.checked = sources[this.cell];
        for (const runner of this.tries) runner.output.replaceChildren();
        // On a phone, the feedback may well have landed below the screen.
        const { top } = this.runner.stop.getBoundingClientRect();
        if (top > 0 && top < innerHeight) this.runner.output.scrollIntoView({ block: "nearest" });
      }
      // A tick belongs to the text that was checked, which may have been edited since.
      const same = this.work.text === sources[this.cell];
      if ((solved || error) && same) this.work.save({ ...this.work.record, correct });
      this.update();
      for (const runner of correct ? this.tries : []) {
        if ((await runner.run([runner.context.cell], sources)).stopped) break;
      }
      this.running = false;
    }
  }

  function download() {
    const notebook = structuredClone(Page.notebook);
    for (const cell of notebook.cells) {
      const text = answers.find((answer) => answer.id === gradeId(cell))?.work.record.text;
      if (text !== undefined) cell.source = text;
    }
    saveFile(Page.file, `${JSON.stringify(notebook, null, 1)}\n`);
  }

  // Returns what happened, in words. An answer that the file leaves blank keeps what is on the page.
  async function load(file) {
    if (file.size > 50e6) return `${file.name} is over 50 MB, which no exercise notebook is. Nothing was changed.`;
    let cells;
    try {
      cells = JSON.parse(await file.text()).cells.map((cell) => ({ ...cell, source: joined(cell.source) }));
    } catch {
      return `${file.name} is not a Jupyter notebook (.ipynb), or is damaged. Nothing was changed.`;
    }
    const topic = cells.map((cell) => /Checker\(["'](\w+)["']\)/.exec(cell.source)?.[1]).find(Boolean);
    if (topic !== Page.topic) {
      const holds = topic ? `the exercises on “${topic.replaceAll("_", " ")}”` : "none of this book’s exercises";
      return `${file.name} holds ${holds}. Nothing was changed.`;
    }
    const blanks = new Map(Page.notebook.cells.map((cell) => [gradeId(cell), joined(cell.source)]));
    const typed = cells.filter((cell) => cell.source.trim() && cell.source !== blanks.get(gradeId(cell)));
    const used = new Set();
    let replaced = 0;
    for (const { id, work } of answers) {
      // Of a cell that was pasted twice, the last is the one that a notebook ends up with.
      const cell = typed.findLast((each) => gradeId(each) === id);
      if (!cell) continue;
      const text = cell.source.replace(/\r\n?/g, "\n");
      replaced += work.record.text !== undefined && work.text !== text;
      work.replace(text);
      used.add(cell);
    }
    const ours = new Set(Page.notebook.cells.map((cell) => cell.id));
    const added = typed.filter((cell) => cell.cell_type === "code" && !used.has(cell) && !ours.has(cell.id)).length;
    return [
      `Loaded ${used.size} answer${used.size === 1 ? "" : "s"} from ${file.name}.`,
      replaced ? `For the ${replaced} that replaced your work here, Undo brings it back.` : "",
      added ? `The page has no place for the cells that you added (${added}); copy what an answer needs into it.` : "",
    ].join(" ");
  }

  const answers = Page.answers.map((answer) => new Answer(answer));
  for (const place of document.querySelectorAll(".live-notebook")) {
    const said = element("span", { className: "live-status", role: "status" });
    const picker = element("input", { type: "file", accept: ".ipynb,application/json,application/octet-stream", hidden: true });
    picker.addEventListener("change", async () => {
      if (picker.files.length) said.textContent = await load(picker.files[0]);
      picker.value = "";
    });
    place.prepend(button("Download my notebook", download), button("Load a notebook", () => picker.click()), picker);
    place.append(said);
  }
})();
