// The reader's work, kept in the browser. docs/architecture.md gives the format.
/* exported Saved */
const Saved = (() => {
  const PREFIX = "bounded-agents:1:";
  // Whatever the browser has refused to store, so that the page still works and can warn.
  const unsaved = new Map();
  const watchers = new Map();

  function warn() {
    if (document.querySelector(".live-warning")) return;
    const warning = Object.assign(document.createElement("p"), {
      className: "live-warning",
      role: "alert",
      textContent:
        "This browser refuses to save your work, so it will be lost when you leave the page. " +
        "To keep it, copy it or use “Download my notebook”.",
    });
    document.querySelector("article h1").after(warning);
  }

  function get(key) {
    if (unsaved.has(key)) return unsaved.get(key);
    try {
      return JSON.parse(localStorage.getItem(PREFIX + key)) ?? {};
    } catch {
      return {};
    }
  }

  function set(key, record) {
    try {
      localStorage.setItem(PREFIX + key, JSON.stringify(record));
      unsaved.delete(key);
    } catch {
      unsaved.set(key, record);
      warn();
    }
  }

  // Find out before anything is typed.
  function probe() {
    try {
      localStorage.setItem(`${PREFIX}probe`, "?");
      localStorage.removeItem(`${PREFIX}probe`);
    } catch {
      warn();
    }
  }

  // Call `update` now, and whenever another tab may have changed the record.
  function watch(key, update) {
    watchers.set(key, update);
    update();
  }

  const updateAll = () => watchers.forEach((update) => update());
  addEventListener("storage", ({ key }) => (key ? watchers.get(key.replace(PREFIX, ""))?.() : updateAll()));
  addEventListener("pageshow", ({ persisted }) => persisted && updateAll());
  addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
  return { get, set, probe, watch };
})();
