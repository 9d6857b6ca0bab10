// The reader's place: the controls, and how far down they are. It outlasts a visit to a photo or a record.

const byId = (id) => document.getElementById(id);
const controls = [...document.querySelectorAll(".controls :is(select, input)")];
const valueOf = (control) => (control.type === "checkbox" ? "checked" : "value");
const place = { start: 0 };
const painters = [];

function restorePlace() {
  history.scrollRestoration = "manual";
  try {
    Object.assign(place, JSON.parse(sessionStorage.getItem(location.pathname)));
    addEventListener("pagehide", () => {
      const values = Object.fromEntries(controls.map((control) => [control.id, control[valueOf(control)]]));
      sessionStorage.setItem(location.pathname, JSON.stringify({ start: place.start, scroll: scrollY, values }));
    });
  } catch {} // A browser may deny storage, and then the report opens at its top.
  for (const control of controls) {
    if (control.id in (place.values ?? {})) control[valueOf(control)] = place.values[control.id];
    if (control.selectedIndex < 0) control.selectedIndex = 0;
  }
  for (const paint of painters) paint();
  if (!location.hash) scrollTo(0, place.scroll ?? 0);
  history.scrollRestoration = "auto";
}

/** Whether every word that was typed is in the text. */
function matcher(id) {
  const words = byId(id).value.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.includes(word));
}
