// Fades or blinks between aligned visits: in every `.slider` of the document, also those added later.

const BLINK_MS = 550;
const timers = new WeakMap();

function showAt(slider, position) {
  const layers = [...slider.querySelectorAll(".layer")];
  layers.forEach((layer, i) => (layer.style.opacity = Math.min(1, Math.max(0, position - i + 1))));
  slider.querySelector("output").value = layers[Math.round(position)].dataset.label;
}

function blink(slider, on) {
  const range = slider.querySelector("input");
  clearInterval(timers.get(slider));
  slider.querySelector("button").setAttribute("aria-pressed", on);
  if (!on) return showAt(slider, range.valueAsNumber);
  range.value = Math.max(1, Math.round(range.valueAsNumber));
  let first = false;
  const flip = () => (slider.isConnected ? showAt(slider, (first = !first) ? 0 : range.valueAsNumber) : blink(slider, false));
  timers.set(slider, setInterval(flip, BLINK_MS));
  flip();
}

addEventListener("input", ({ target }) => target.matches(".slider input") && blink(target.closest(".slider"), false));
addEventListener("click", ({ target }) => {
  if (target.matches(".slider button")) blink(target.closest(".slider"), target.getAttribute("aria-pressed") !== "true");
});
