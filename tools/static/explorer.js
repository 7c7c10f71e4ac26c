// Sliders over frames: drawn when the book was built, or by Python as they move. No model lives here.
/* exported element, rich, connectSliders */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Text as nodes, with subscripts in C_g and C_m.
const rich = (text) =>
  text.split(/\bC_([gm])\b/).map((part, i) => (i % 2 ? element("i", {}, "C", element("sub", {}, part)) : part));

// `frameAt` takes the sliders' places, and promises {picture, readout}; a refused setting has no picture.
function connectSliders(figure, frameAt) {
  const sliders = [...figure.querySelectorAll("input")];
  const stops = sliders.map((slider) => JSON.parse(slider.dataset.stops));
  const pictures = [...figure.querySelectorAll("img")];
  const readout = figure.querySelector(".explorer-readout");
  const places = () => sliders.map((slider) => slider.valueAsNumber);
  let moves = 0;

  function label() {
    sliders.forEach((slider, i) => {
      slider.nextElementSibling.textContent = stops[i][slider.value];
      slider.setAttribute("aria-valuetext", stops[i][slider.value]);
    });
  }

  async function move() {
    label();
    const own = ++moves;
    // The old picture stays until the new one is ready, and an overtaken one is never shown.
    const frame = await frameAt(places(), () => own !== moves);
    if (own !== moves) return;
    figure.classList.toggle("refused", !frame.picture);
    if (frame.picture) for (const picture of pictures) picture.src = frame.picture;
    pictures[0].alt = frame.readout;
    readout.replaceChildren(...rich(frame.readout));
  }

  label();
  for (const slider of sliders) {
    slider.disabled = false;
    slider.addEventListener("input", move);
  }
  return { sliders, stops, places };
}

for (const figure of document.querySelectorAll("figure.explorer")) {
  const frames = JSON.parse(figure.dataset.frames);
  const loaded = new Map();
  const entry = (places) => frames[places.reduce((n, place, i) => n * stops[i].length + place, 0)];

  function load(file) {
    if (file && !loaded.has(file)) loaded.set(file, element("img", { src: `${figure.dataset.folder}/${file}` }));
    return loaded.get(file);
  }

  // Fetch every frame that one slider could reach from here, so that a drag never waits.
  function lookAhead() {
    stops.forEach((values, i) => values.forEach((_, place) => load(entry(places().with(i, place))[0])));
  }

  const { sliders, stops, places } = connectSliders(figure, async (at) => {
    const [file, readout] = entry(at);
    const image = load(file);
    const failed = await image?.decode().catch(() => loaded.delete(file) || true);
    lookAhead();
    return failed ? { readout: "This picture could not be loaded." } : { picture: image?.src, readout };
  });
  for (const slider of sliders) {
    slider.addEventListener("pointerenter", lookAhead);
    slider.addEventListener("focus", lookAhead);
  }
}
