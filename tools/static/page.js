// What every page needs beyond its theme.
(() => {
  // Paper is white, so print in the light theme.
  const root = document.documentElement.dataset;
  let theme;
  addEventListener("beforeprint", () => ([theme, root.theme] = [theme ?? root.theme, "light"]));
  addEventListener("afterprint", () => ([theme, root.theme] = [undefined, theme ?? root.theme]));

  // On a phone the contents cover the page, so a tap on one of them must put them away.
  addEventListener("click", ({ target }) => target.closest("dialog a[href^='#']")?.closest("dialog").close(), true);

  // A line may break on either side of a formula, which would strand the stop or comma after it.
  for (const math of document.querySelectorAll("span.math")) {
    const after = math.nextSibling;
    const stops = after?.nodeType === Node.TEXT_NODE && /^[.,;:?!)]+/.exec(after.data);
    if (!stops) continue;
    const kept = Object.assign(document.createElement("span"), { className: "unbroken" });
    after.splitText(stops[0].length);
    math.before(kept);
    kept.append(math, after);
  }

  // The style sheet fits a printed table to a narrow screen, given its width in characters.
  function measure() {
    for (const text of document.querySelectorAll(".cell_output pre, pre.live-text")) {
      const lines = text.textContent.split("\n");
      text.style.setProperty("--columns", lines.reduce((most, line) => Math.max(most, line.length), 1));
    }
  }
  measure();
  for (const box of document.querySelectorAll(".live-output")) {
    new MutationObserver(measure).observe(box, { childList: true, subtree: true });
  }
})();
