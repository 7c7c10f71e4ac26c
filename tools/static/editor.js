// A box for code. It is a plain text area at once, and CodeMirror as soon as that has loaded.
/* global Python, element */
/* exported Editor */
const Editor = (() => {
  let loading;

  async function load() {
    const imports = (await Python.locate()).editor;
    document.head.append(element("script", { type: "importmap" }, JSON.stringify({ imports })));
    const names = ["state", "view", "commands", "language", "lang-python"].map((name) => `@codemirror/${name}`);
    const modules = await Promise.all([...names, "@lezer/highlight"].map((name) => import(name)));
    return Object.assign({}, ...modules);
  }

  function extensions(cm, editor) {
    const { tags } = cm;
    const colours = cm.HighlightStyle.define([
      { tag: tags.keyword, class: "live-keyword" },
      { tag: tags.string, class: "live-string" },
      { tag: tags.comment, class: "live-comment" },
      { tag: [tags.number, tags.bool, tags.null], class: "live-number" },
      { tag: tags.function(tags.definition(tags.variableName)), class: "live-name" },
    ]);
    const run = () => (editor.onRun(), true);
    return [
      cm.lineNumbers(),
      innerWidth <= 600 ? cm.EditorView.lineWrapping : [],
      cm.history(),
      cm.python(),
      cm.indentUnit.of("    "),
      cm.indentOnInput(),
      cm.bracketMatching(),
      cm.syntaxHighlighting(colours),
      // Tab is left unbound, so that it moves on to the buttons.
      cm.keymap.of([{ key: "Shift-Enter", run }, { key: "Mod-Enter", run }, ...cm.defaultKeymap, ...cm.historyKeymap]),
      cm.EditorView.contentAttributes.of({ "aria-label": editor.area.ariaLabel }),
      cm.EditorView.updateListener.of((update) => update.docChanged && editor.typed(update.state.doc.toString())),
    ];
  }

  return class {
    constructor({ text, label, prose = false, onChange, onRun }) {
      Object.assign(this, { text, onChange, onRun });
      const plain = prose ? {} : { wrap: "off", spellcheck: false, autocapitalize: "off", autocorrect: false };
      this.area = element("textarea", { value: text, ariaLabel: label, autocomplete: "off", ...plain });
      this.element = element("div", { className: `live-editor${prose ? " prose" : ""}` }, this.area);
      this.area.addEventListener("input", () => this.typed(this.area.value));
      this.fit();
      if (prose) return;
      this.area.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" || !(event.shiftKey || event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        onRun();
      });
      this.area.addEventListener("compositionstart", () => {
        this.composed = new Promise((done) => this.area.addEventListener("compositionend", done, { once: true }));
      });
      if (!Python.fromDisk) this.area.addEventListener("focus", () => this.upgrade(), { once: true });
    }

    typed(text) {
      if (text === this.text) return;
      this.text = text;
      this.fit();
      this.onChange(text);
    }

    fit() {
      this.area.rows = Math.max(3, this.text.split("\n").length);
    }

    // Show another text, without taking it for typing.
    set(text) {
      if (text === this.text) return;
      this.area.value = this.text = text;
      this.fit();
      this.view?.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
    }

    focus(place) {
      if (this.view) return this.view.focus();
      this.area.setSelectionRange(place, place);
      this.area.focus({ preventScroll: true });
    }

    async upgrade() {
      const cm = await (loading ??= load().catch(() => null));
      Python.warmUp();
      await this.composed;
      if (!cm) return;
      const { selectionStart: anchor, selectionEnd: head } = this.area;
      const focused = document.activeElement === this.area;
      this.view = new cm.EditorView({ doc: this.area.value, selection: { anchor, head }, extensions: extensions(cm, this) });
      // Focus passes straight from one box to the other, so that a phone keeps its keyboard up.
      this.area.after(this.view.dom);
      if (focused) this.view.focus();
      this.area.remove();
    }
  };
})();
