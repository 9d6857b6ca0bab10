// The stage, its toolbar and the findings beside it, showing one Subject at a time.

import { button, byId, element, isShown, isTyping } from "./dom.js";
import { clearError, showError } from "./notice.js";
import { draftRing, makeTool, rulerMarks } from "./tools.js";
import { Viewer } from "./viewer.js";

const MOVE_HINT = "Drag to move the photo. Scroll or pinch to zoom.";

export class Workspace extends EventTarget {
  viewer = new Viewer();
  subject = null;

  #root = byId("workspace");
  #picture = null;
  #render = () => this.#draw();

  constructor() {
    super();
    const actions = {
      undo: () => this.subject.undo(),
      redo: () => this.subject.redo(),
      reset: () => this.change({ outline: null, point: null }),
      "zoom-in": () => this.viewer.zoomBy(1.5),
      "zoom-out": () => this.viewer.zoomBy(1 / 1.5),
      "zoom-fit": () => this.viewer.fit(),
    };
    for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
    byId("tools").addEventListener("change", () => this.#chooseTool());
    byId("layers").addEventListener("change", () => this.#showLayers());
    document.addEventListener("keydown", (event) => this.#shortcut(event));
    this.#showLayers();
  }

  /** The outline on the screen, as a ring of points, or null. */
  get outline() {
    return this.subject.draft ?? this.subject.inspection?.result.outline ?? null;
  }

  change(changes) {
    return this.subject.change(changes);
  }

  show(subject) {
    this.subject?.removeEventListener("change", this.#render);
    this.subject = subject;
    subject?.addEventListener("change", this.#render);
    this.#chooseTool();
    this.#draw();
  }

  #chooseTool() {
    const tools = byId("tools");
    if (!isShown(tools.querySelector(":checked"))) tools.querySelector("input").checked = true;
    const name = tools.querySelector(":checked").value;
    this.viewer.cancel();
    this.viewer.tool = makeTool(name, this);
    byId("viewer").dataset.tool = name;
    byId("hint").textContent = this.viewer.tool?.hint ?? MOVE_HINT;
  }

  #showLayers() {
    for (const box of byId("layers").querySelectorAll("input")) {
      byId("viewer").classList.toggle(`without-${box.value}`, !box.checked);
    }
  }

  #draw() {
    const { inspection, draft, picture = null, failure, busy = false, choices = {}, name = "" } = this.subject ?? {};
    this.#root.dataset.state = picture ? "photo" : this.subject ? "no-photo" : "empty";
    this.#root.setAttribute("aria-busy", busy);
    if (picture && picture !== this.#picture) this.viewer.show(picture);
    this.#picture = picture;

    byId("photo-name").textContent = name;
    byId("stage-message").textContent = failure ? "" : "Analysing…";
    // Both are rendered and escaped by the server, with the templates of the report.
    byId("viewer-overlay").innerHTML = inspection?.overlay ?? "";
    byId("findings").innerHTML = inspection?.findings ?? "";
    // On a narrow screen the verdict and its warnings stand above the photo, and the rest below.
    byId("verdict").replaceChildren(...byId("findings").querySelectorAll(".verdict, .warnings"));
    if (!inspection && failure) {
      byId("verdict").append(element("p", { class: "verdict error" }, failure.message));
      if (failure.retry) byId("verdict").append(button("Try again", failure.retry));
    }
    byId("viewer-marks").replaceChildren(...rulerMarks(choices.ruler?.ends ?? []), ...(draft ? [draftRing(draft)] : []));

    byId("undo").disabled = !this.subject?.canUndo;
    byId("redo").disabled = !this.subject?.canRedo;
    byId("reset").disabled = !choices.outline && !choices.point;
    if (failure && inspection) showError(failure);
    else clearError();
    this.dispatchEvent(new Event("change"));
  }

  // A control's shortcut is its `aria-keyshortcuts`, so the keys are written down once, in the page.
  #shortcut(event) {
    if (isTyping(event) || event.altKey) return;
    const modifiers = event.ctrlKey || event.metaKey ? (event.shiftKey ? "Control+Shift+" : "Control+") : "";
    const key = modifiers + (event.key.length === 1 ? event.key.toUpperCase() : event.key);
    const control = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
      (candidate) => candidate.getAttribute("aria-keyshortcuts").split(" ").includes(key) && isShown(candidate),
    );
    // A key that is held down must not decide on photos that nobody has looked at.
    if (!control || (event.repeat && control.closest("footer"))) return;
    event.preventDefault();
    control.click();
    if (control.name === "tool") byId("viewer").focus();
  }
}
