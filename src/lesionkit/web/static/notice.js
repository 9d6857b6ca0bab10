// The one place where the page tells of a failure.

import { byId } from "./dom.js";

export function showError(error) {
  byId("notice-text").textContent = error.message;
  byId("notice").hidden = false;
}

export function clearError() {
  byId("notice").hidden = true;
}

byId("notice-close").addEventListener("click", clearError);
