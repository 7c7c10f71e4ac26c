// A chapter's cells: each can be edited and run, and an output says when it is out of date.
/* global element, button, Page, Work, Runner, Editor, Figures */
(() => {
  const upTo = (sources, cell) => JSON.stringify(sources.slice(0, cell + 1));

  class Cell {
    constructor({ key, source }, index) {
      const box = Page.elementOf(index);
      const runner = new Runner(index);
      Object.assign(this, { index, box, runner, work: new Work(key, source) });
      this.input = box.querySelector(".cell_input");
      this.listing = this.input.firstElementChild;
      this.fold = this.input.closest("details");
      this.edit = button("Edit", () => this.open(0));
      this.reset = button("Reset", () => reset([this]));
      this.undo = button("Undo reset", () => this.work.undo());
      this.mark = element("p", { className: "live-mark", hidden: true });
      const run = button("Run", () => this.run(), { className: "primary" });
      const bar = element("div", { className: "live-bar" }, run, runner.stop, this.edit, this.reset, this.undo, runner.status);
      (this.fold ?? this.input).after(bar, this.mark, runner.output);
      box.classList.add("live-cell");
      for (const figure of box.querySelectorAll("figure.explorer")) Figures.furnish(figure, index, Page.originals);
      box.querySelector(".explorer-game")?.append(button("Play", () => this.run(), { className: "primary" }));
      this.listing.querySelector("pre").addEventListener("click", ({ currentTarget }) => {
        const selection = getSelection();
        if (!selection.isCollapsed) return;
        const before = new Range();
        before.selectNodeContents(currentTarget);
        if (currentTarget.contains(selection.anchorNode)) before.setEnd(selection.anchorNode, selection.anchorOffset);
        this.open(before.toString().length);
      });
    }

    get edited() {
      return this.work.text !== this.work.original;
    }

    open(place) {
      if (this.fold) this.fold.open = true;
      this.editor ??= new Editor({
        text: this.work.text,
        label: `Code of cell ${this.index + 1}`,
        onChange: (text) => this.work.type(text),
        onRun: () => this.run(),
      });
      if (!this.editor.element.isConnected) this.listing.replaceWith(this.editor.element);
      this.edit.hidden = true;
      if (place !== undefined) this.editor.focus(place);
    }

    update() {
      Page.sources[this.index] = this.work.text;
      if (this.edited) this.open();
      this.editor?.set(this.work.text);
      this.undo.hidden = !this.work.record.undo;
      refresh();
    }

    async run() {
      if (this.running) return;
      const sources = [...Page.sources];
      this.running = true;
      const { replaced } = await this.runner.run([this.index], sources);
      this.running = false;
      if (replaced) {
        this.ranWith = upTo(sources, this.index);
        for (const figure of this.runner.output.querySelectorAll(":scope > figure")) Figures.furnish(figure, this.index, sources);
      }
      refresh();
    }

    showTheBook() {
      this.ranWith = undefined;
      this.runner.output.replaceChildren();
      this.runner.status.textContent = "";
    }

    refresh() {
      const shown = this.ranWith ? this.runner.output.hasChildNodes() : this.box.querySelector(".cell_output");
      const stale = Boolean(shown) && (this.ranWith ?? upTo(Page.originals, this.index)) !== upTo(Page.sources, this.index);
      this.box.classList.toggle("ran", Boolean(this.ranWith));
      this.box.classList.toggle("stale", stale);
      this.mark.hidden = !stale;
      this.mark.textContent = `${this.ranWith ? "This is from before your last edit" : "This is the book’s own output"}. Press Run to see yours.`;
      this.reset.hidden = !this.edited && !this.ranWith;
    }
  }

  // Once no edit is left, the whole page is the book's again.
  function reset(some) {
    const focused = some.find((cell) => cell.reset === document.activeElement);
    for (const cell of some) cell.work.replace(cell.work.original);
    for (const cell of cells.some((each) => each.edited) ? some : cells) cell.showTheBook();
    refresh();
    focused?.box.querySelector(".live-bar button").focus();
  }

  function refresh() {
    for (const cell of cells) cell.refresh();
    const edits = cells.filter((cell) => cell.edited).length;
    count.textContent = `You have edited ${edits} cell${edits === 1 ? "" : "s"} of this page.`;
    notice.hidden = !edits;
  }

  const count = element("span");
  const notice = element("div", { className: "live-bar live-notice", hidden: true }, count, button("Reset the page", () => reset(cells)));
  document.querySelector("article").append(notice);
  const cells = Page.cells.map((cell, index) => new Cell(cell, index));
  for (const cell of cells) cell.work.watch(() => cell.update());

  // A link may hold a setting that only Python can draw.
  const linked = cells.find(({ box }) => `#${box.id}` === location.hash);
  const figure = () => linked?.box.querySelector("figure.explorer");
  if (figure() && !Figures.restore(figure())) linked.run().then(() => Figures.restore(figure()));
})();
