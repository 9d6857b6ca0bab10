// Making and finding elements. Text always goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export function button(label, action, attributes = {}) {
  const made = element("button", attributes, label);
  made.addEventListener("click", action);
  return made;
}

/** Whether a text holds every word that was typed, in any case. */
export function matcher(typed) {
  const words = typed.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Show a dialog, with one field at most. Resolves to what was typed, or to null if it was cancelled. */
export function ask(dialog) {
  const form = dialog.querySelector("form");
  dialog.returnValue = "";
  if (!dialog.open) {
    // An earlier answer must never pass for this one.
    form.reset();
    dialog.showModal();
  }
  return new Promise((resolve) => {
    const answer = () => (dialog.returnValue === "ok" ? (form.querySelector("input")?.value ?? "") : null);
    dialog.addEventListener("close", () => resolve(answer()), { once: true });
  });
}

/** Whether a key press is meant for a field or a dialog, and so is no shortcut. */
export const isTyping = (event) =>
  event.target.closest("dialog, select, textarea, input:not([type=checkbox], [type=radio], [type=file])") !== null;

export const isShown = (node) => node.getClientRects().length > 0;

/** Scroll a list until `item` is in its middle, and leave the page where it is. */
export function centreInList(item) {
  const list = item.parentElement;
  list.scrollLeft = item.offsetLeft - (list.clientWidth - item.offsetWidth) / 2;
  list.scrollTop = item.offsetTop - (list.clientHeight - item.offsetHeight) / 2;
}
