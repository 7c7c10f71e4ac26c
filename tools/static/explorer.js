// Sliders that pick among frames drawn when the book was built. No model lives here.
for (const figure of document.querySelectorAll("figure.explorer")) {
  const sliders = [...figure.querySelectorAll("input")];
  const stops = sliders.map((slider) => JSON.parse(slider.dataset.stops));
  const frames = JSON.parse(figure.dataset.frames);
  const pictures = [...figure.querySelectorAll("img")];
  const readout = figure.querySelector(".explorer-readout");
  const loaded = new Map();
  let latest;

  const frameAt = (places) => frames[places.reduce((n, place, i) => n * stops[i].length + place, 0)];
  const current = () => sliders.map((slider) => slider.valueAsNumber);

  function load(file) {
    if (file && !loaded.has(file)) {
      const image = new Image();
      image.src = `${figure.dataset.folder}/${file}`;
      loaded.set(file, image);
    }
    return loaded.get(file);
  }

  // Fetch every frame that one slider could reach from here, so that a drag never waits.
  function lookAhead() {
    stops.forEach((values, i) => values.forEach((_, place) => load(frameAt(current().with(i, place))[0])));
  }

  function label() {
    sliders.forEach((slider, i) => {
      slider.nextElementSibling.textContent = stops[i][slider.value];
      slider.setAttribute("aria-valuetext", stops[i][slider.value]);
    });
  }

  async function move() {
    label();
    const frame = (latest = frameAt(current()));
    const [file, text, markup] = frame;
    // The old picture stays until the new one is ready, and an overtaken one is never shown.
    const failed = await load(file)?.decode().catch(() => loaded.delete(file));
    if (frame !== latest) return;
    figure.classList.toggle("refused", !file || Boolean(failed));
    if (file && !failed) for (const picture of pictures) picture.src = load(file).src;
    pictures[0].alt = text;
    readout.innerHTML = failed ? "This picture could not be loaded." : markup;
    lookAhead();
  }

  label();
  for (const slider of sliders) {
    slider.disabled = false;
    slider.addEventListener("input", move);
    slider.addEventListener("pointerenter", lookAhead);
    slider.addEventListener("focus", lookAhead);
  }
}
