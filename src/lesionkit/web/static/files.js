// The ways in which photos reach the page.

import { isTyping } from "./dom.js";

/** Call `open(files, target)` for files that are chosen, dropped or pasted anywhere on the page. */
export function onFiles(open) {
  const offer = (files, target) => files.length && open([...files], target);
  document.addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    offer(target.files, target);
    target.value = "";
  });
  document.addEventListener("paste", (event) => isTyping(event) || offer(event.clipboardData.files, event.target));
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    offer(event.dataTransfer.files, event.target);
  });
}
