// The one place where the page tells of a failure.

import { byId } from "./dom.js";

/** `retry`, if given, is offered as a button. */
export function showError({ message, retry = null }) {
  byId("notice-text").textContent = message;
  Object.assign(byId("notice-retry"), { onclick: retry, hidden: !retry });
  byId("notice").hidden = false;
}

export function clearError() {
  byId("notice").hidden = true;
}

byId("notice-close").addEventListener("click", clearError);
