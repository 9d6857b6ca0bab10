// Stepping through a batch's outlines, least certain first. The server saves every edit and decision at once.

import { byId, centreInList, element } from "./dom.js";
import { showError } from "./notice.js";
import { request, requestJson } from "./server.js";
import { Subject } from "./subject.js";

// Only the neighbourhood of the current photo is listed, so that 50,000 photos cost no more than 50.
const LISTED_BEFORE = 5;
const LISTED_AFTER = 20;
const STATES = { "": "To review", accepted: "Accepted", corrected: "Corrected", excluded: "Excluded" };

export class Review {
  #workspace;
  #queue = null;
  #index = 0;
  #subject = null;
  #deciding = false;

  constructor(workspace) {
    this.#workspace = workspace;
    for (const decision of ["accept", "exclude", "reopen"]) {
      byId(decision).addEventListener("click", () => this.#decide(decision));
    }
    byId("no-lesion").addEventListener("click", () => workspace.change({ outline: [] }));
    byId("update-report").addEventListener("click", () => this.#updateReport());
  }

  async open() {
    this.#workspace.show(this.#subject);
    if (this.#queue) return;
    this.#queue = (await requestJson("review/queue")).photos;
    this.#go(Math.max(0, this.#nextOpen(-1)));
  }

  step(by) {
    if (this.#queue?.[this.#index + by]) this.#go(this.#index + by);
  }

  #nextOpen(after) {
    const later = this.#queue.findIndex(({ review }, i) => i > after && !review);
    return later >= 0 ? later : this.#queue.findIndex(({ review }) => !review);
  }

  #go(index) {
    this.#index = index;
    const item = this.#queue[index];
    this.#subject = item ? this.#subjectOf(item) : null;
    if (document.body.dataset.view === "review") this.#workspace.show(this.#subject);
    this.#subject?.load();
    this.#draw();
  }

  #subjectOf(item) {
    const { image } = item;
    const subject = new Subject(image, {}, async (choices) => {
      const { outline, point } = choices;
      // An empty outline says that there is no lesion.
      const edit = outline ? { outline: outline.length ? JSON.stringify(outline) : null } : point && { point: point.join() };
      const action = !subject.inspection ? "show" : edit ? "correct" : "restore";
      const answer = await requestJson(`review/${action}`, { image, ...edit });
      // An earlier correction is where undo ends; "Automatic" goes back beyond it.
      if (answer.corrected) choices.outline ??= answer.result.outline ?? [];
      if (action !== "show") this.#offerReport();
      item.review = answer.review;
      return answer;
    });
    subject.addEventListener("change", () => this.#draw());
    return subject;
  }

  async #decide(decision) {
    const [index, subject] = [this.#index, this.#subject];
    if (this.#deciding || !subject?.inspection) return;
    this.#deciding = true;
    try {
      await subject.settled;
      const item = this.#queue[index];
      item.review = (await requestJson(`review/${decision}`, { image: item.image })).review;
      this.#offerReport();
      const next = decision === "reopen" ? -1 : this.#nextOpen(index);
      if (next >= 0 && index === this.#index) this.#go(next);
      else this.#draw();
    } catch (error) {
      showError(error);
    } finally {
      this.#deciding = false;
    }
  }

  async #updateReport() {
    const button = byId("update-report");
    Object.assign(button, { disabled: true, textContent: "Updating…" });
    try {
      await request("review/report", {});
      button.textContent = "Report is up to date";
    } catch (error) {
      showError(error);
      this.#offerReport();
    }
  }

  #offerReport() {
    Object.assign(byId("update-report"), { disabled: false, textContent: "Update the report" });
  }

  #draw() {
    const [queue, item] = [this.#queue, this.#queue[this.#index]];
    const done = queue.filter(({ review }) => review).length;
    const [doneText, allText] = [done, queue.length].map((count) => count.toLocaleString("en"));
    byId("review-count").textContent = done === queue.length ? `All ${allText} reviewed` : `${doneText} of ${allText} reviewed`;
    Object.assign(byId("review-progress"), { max: queue.length || 1, value: done });
    if (!item) return;

    Object.assign(byId("review-state"), { className: `chip ${item.review}`, textContent: STATES[item.review] });
    byId("accept").disabled = byId("exclude").disabled = !this.#subject.inspection;
    byId("no-lesion").disabled = !this.#subject.inspection?.result.outline;
    byId("reopen").hidden = !["accepted", "excluded"].includes(item.review);
    const list = byId("review-list");
    const hadFocus = list.contains(document.activeElement);
    const first = Math.max(0, this.#index - LISTED_BEFORE);
    list.replaceChildren(...queue.slice(first, this.#index + LISTED_AFTER).map((other, i) => this.#row(other, first + i)));
    const current = list.querySelector("[aria-current=true]");
    centreInList(current);
    if (hadFocus) current.focus();
  }

  #row({ image, status, outline_confidence: confidence, review }, index) {
    const certainty = confidence === null ? (status === "ok" ? "" : status.replace("_", " ")) : `Confidence ${confidence.toFixed(2)}`;
    const row = element(
      "button",
      { class: "queued", title: image, "aria-current": index === this.#index },
      element("span", {}, image),
      element("small", { class: review }, review ? STATES[review] : certainty),
    );
    row.addEventListener("click", () => this.#go(index));
    return row;
  }
}
