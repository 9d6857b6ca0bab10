// The fields beside the photo. Each shows one of its choices, and changes it.

import { byId } from "./dom.js";

// A choice's field, and the other choices that a change of it ends.
const FIELDS = {
  method: ["method", { outline: null }],
  mmPerPixel: ["mm-per-pixel", { ruler: null }],
  structures: ["structures"],
  kind: ["kind"],
  readRuler: ["read-ruler"],
};

const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value || null);
const fill = (field, value) => (field[field.type === "checkbox" ? "checked" : "value"] = value ?? "");

export function connectSettings(workspace) {
  let shown = null;
  let typingIn = null;

  for (const [choice, [id, ended]] of Object.entries(FIELDS)) {
    const field = byId(id);
    field.addEventListener("input", () => (typingIn = field));
    field.addEventListener("blur", () => (typingIn = null));
    field.addEventListener("change", () => {
      if (!field.reportValidity()) return;
      typingIn = null;
      workspace.change({ ...ended, [choice]: valueOf(field) });
    });
  }

  // The findings offer the scales that a ruler of doubtful spacing may give.
  byId("findings").addEventListener("click", ({ target }) => {
    const { mmPerPixel } = target.dataset;
    if (mmPerPixel) workspace.change({ mmPerPixel });
  });

  workspace.addEventListener("change", () => {
    const { subject } = workspace;
    const same = subject === shown;
    shown = subject;
    // While an answer is on its way, and while the user types, the fields are ahead of the choices.
    if (!subject || (same && subject.busy)) return;
    for (const [choice, [id]] of Object.entries(FIELDS)) {
      if (!same || byId(id) !== typingIn) fill(byId(id), subject.choices[choice]);
    }
  });
}
