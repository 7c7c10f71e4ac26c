// The progress page: a mark for each answer that this browser has saved.
/* global Saved */
(() => {
  const items = [...document.querySelectorAll("[data-answer]")];
  const MARKS = { "not started": "○", started: "✎", written: "✓", correct: "✓" };

  function tally(some) {
    const of = (written) => some.filter((item) => "written" in item.dataset === written);
    const done = (kind) => `${kind.filter((item) => item.classList.contains("done")).length} of ${kind.length}`;
    return `${done(of(false))} correct, and ${done(of(true))} written answers.`;
  }

  function update(item) {
    const { text, correct } = Saved.get(item.dataset.answer);
    const state = correct ? "correct" : !text?.trim() ? "not started" : "written" in item.dataset ? "written" : "started";
    item.classList.toggle("done", MARKS[state] === "✓");
    item.querySelector(".sign").textContent = MARKS[state];
    item.querySelector(".state").textContent = state;
    for (const line of document.querySelectorAll(".live-tally")) {
      line.textContent = tally([...line.closest("section").querySelectorAll("[data-answer]")]);
    }
  }

  for (const item of items) Saved.watch(item.dataset.answer, () => update(item));
})();
