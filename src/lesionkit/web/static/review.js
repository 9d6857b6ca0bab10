// Stepping through a batch's outlines, least certain first. The server saves every edit and decision at once.

import { button, byId, centreInList, element, matcher } from "./dom.js";
import { showError } from "./notice.js";
import { requestJson } from "./server.js";
import { Subject } from "./subject.js";

// Only the neighbourhood of the current photo is listed, so that 50,000 photos cost no more than 50.
const LISTED_BEFORE = 5;
const LISTED_AFTER = 20;
const STATES = { "": "To review", accepted: "Accepted", corrected: "Corrected", excluded: "Excluded" };
const ACTIONS = {
  accept: "Accepted",
  correct: "Corrected",
  edit: "Edited in masks/",
  exclude: "Excluded",
  reopen: "Reopened",
  undo: "Went back",
};
const UNSAVED = "The last change is not saved. Try it again, or discard it, before you decide.";
const CHANGED = "This photo was changed elsewhere, so your last step was not saved. This is how it stands now.";

/** The request that saves these choices. An empty outline says that there is no lesion. */
function editOf({ outline, point, earlier }, savedAs) {
  const to = savedAs ?? earlier;
  if (to !== undefined || !(outline || point)) return ["restore", { to }];
  return ["correct", outline ? { outline: outline.length ? JSON.stringify(outline) : null } : { point: point.join() }];
}

export class Review {
  #workspace;
  #queue = null;
  #index = 0;
  #subject = null;
  #deciding = false;
  #note = "";
  #matches = () => true;

  constructor(workspace) {
    this.#workspace = workspace;
    for (const decision of ["accept", "exclude", "reopen"]) {
      // The second click of a double click would decide on the next photo, unseen.
      byId(decision).addEventListener("click", ({ detail }) => detail > 1 || this.#decide(decision));
    }
    byId("no-lesion").addEventListener("click", () => workspace.change({ outline: [] }));
    byId("discard").addEventListener("click", () => this.#go(this.#index));
    byId("update-report").addEventListener("click", () => this.#updateReport());
    byId("find-photo").addEventListener("input", ({ target }) => {
      this.#matches = matcher(target.value);
      if (this.#queue) this.#draw();
    });
    byId("find-photo").addEventListener("keydown", ({ key }) => key === "Enter" && byId("review-list").querySelector("button")?.click());
  }

  /** Resolves once every edit so far has been answered. */
  get settled() {
    return Promise.resolve(this.#subject?.settled);
  }

  /** At the photo named `image`, or else where it was. */
  async open(image) {
    this.#workspace.show(image ? null : this.#subject);
    if (!this.#queue) {
      const { photos, stale } = await requestJson("review/queue");
      this.#queue = photos;
      this.#showStale(stale);
    } else if (!image) return;
    const index = image ? this.#queue.findIndex((item) => item.image === image) : Math.max(0, this.#nextOpen(-1));
    if (index < 0) throw new Error(`${image} has no outline to review.`);
    this.#go(index);
  }

  step(by) {
    const found = this.#found();
    const next = by > 0 ? found.find((i) => i > this.#index) : found.findLast((i) => i < this.#index);
    if (next !== undefined) this.#go(next);
  }

  /** The places in the queue of the photos that the search lets through. */
  #found() {
    const wanted = ({ image, patient_id, lesion_id, review }) => this.#matches(`${image} ${patient_id} ${lesion_id} ${review}`);
    return (this.#queue ?? []).flatMap((item, i) => (wanted(item) ? [i] : []));
  }

  #nextOpen(after) {
    const open = this.#found().filter((i) => !this.#queue[i].review);
    return open.find((i) => i > after) ?? open[0] ?? -1;
  }

  #go(index, note = "") {
    [this.#index, this.#note] = [index, note];
    const item = this.#queue[index];
    this.#subject = item ? this.#subjectOf(item) : null;
    if (document.body.dataset.view === "review") this.#workspace.show(this.#subject);
    this.#subject?.load();
    this.#draw();
  }

  #subjectOf(item) {
    // The decision that each state of the choices was saved as, for undo and redo to go back to.
    const saved = new WeakMap();
    const subject = new Subject(item.image, {}, async (choices) => {
      const [action, fields] = subject.inspection ? editOf(choices, saved.get(choices)) : ["show"];
      const answer = await this.#ask(item, subject, action, fields);
      // An earlier correction is where undo ends; "Automatic" goes back beyond it.
      if (answer.corrected) choices.outline ??= answer.result.outline ?? [];
      delete choices.earlier;
      saved.set(choices, answer.decided);
      return answer;
    });
    subject.addEventListener("change", () => this.#draw());
    return subject;
  }

  /** The server refuses a decision unless the version that this subject shows is the latest. */
  async #ask(item, subject, action, fields = {}) {
    try {
      const answer = await requestJson(`review/${action}`, { image: item.image, seen: subject.version, ...fields });
      const { review, version, decided, history } = answer;
      Object.assign(item, { review, decided, history });
      subject.version = version;
      if (action !== "show") this.#note = "";
      this.#showStale(answer.stale);
      return answer;
    } catch (error) {
      if (error.status === 409) this.#go(this.#queue.indexOf(item), CHANGED);
      throw error;
    }
  }

  async #decide(decision) {
    const [index, subject] = [this.#index, this.#subject];
    if (this.#deciding || !subject?.inspection) return;
    this.#deciding = true;
    try {
      await subject.settled;
      if (subject.failure) return;
      await this.#ask(this.#queue[index], subject, decision);
      const next = decision === "reopen" ? index : this.#nextOpen(index);
      if (next >= 0 && subject === this.#subject) this.#go(next);
      else this.#draw();
    } catch (error) {
      if (error.status !== 409) showError(error);
    } finally {
      this.#deciding = false;
    }
  }

  async #updateReport() {
    Object.assign(byId("update-report"), { disabled: true, textContent: "Updating…" });
    try {
      const { lines, stale } = await requestJson("review/report", {});
      this.#showStale(stale);
      if (stale.length) showError({ message: lines.join(" ") || "The last run did not finish. Run it again." });
    } catch (error) {
      Object.assign(byId("update-report"), { disabled: false, textContent: "Update the report" });
      showError(error);
    }
  }

  #showStale(views) {
    const textContent = views.length ? "Update the report" : "Report is up to date";
    Object.assign(byId("update-report"), { disabled: !views.length, textContent });
    byId("review-stale").textContent = views.length ? `Out of date: ${views.join(", ")}` : "";
  }

  #draw() {
    const [queue, item] = [this.#queue, this.#queue[this.#index]];
    const done = queue.filter(({ review }) => review).length;
    const [doneText, allText] = [done, queue.length].map((count) => count.toLocaleString("en"));
    byId("review-count").textContent = done === queue.length ? `All ${allText} reviewed` : `${doneText} of ${allText} reviewed`;
    Object.assign(byId("review-progress"), { max: queue.length || 1, value: done });
    if (!item) return;

    Object.assign(byId("review-state"), { className: `chip ${item.review}`, textContent: STATES[item.review] });
    const { inspection, failure } = this.#subject;
    const unsaved = Boolean(inspection && failure);
    for (const id of ["accept", "exclude", "reopen"]) byId(id).disabled = !inspection || unsaved;
    byId("review-note").textContent = unsaved ? UNSAVED : this.#note;
    byId("discard").hidden = !unsaved;
    byId("review-history").hidden = !item.history?.length;
    byId("review-decisions").replaceChildren(...(item.history ?? []).map((past) => this.#past(past, item)).reverse());
    byId("no-lesion").disabled = !this.#subject.inspection?.result.outline;
    byId("reopen").hidden = !["accepted", "excluded"].includes(item.review);
    const list = byId("review-list");
    const hadFocus = list.contains(document.activeElement);
    const found = this.#found();
    const at = found.indexOf(this.#index);
    const rows = found.slice(Math.max(0, at - LISTED_BEFORE), at + LISTED_AFTER).map((i) => this.#row(queue[i], i));
    list.replaceChildren(...(rows.length ? rows : ["No photo matches."]));
    const current = list.querySelector("[aria-current=true]");
    if (current) centreInList(current);
    if (hadFocus) current?.focus();
  }

  #past({ time, action, verdict }, item) {
    const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const bringBack = button("Use its outline", () => this.#workspace.change({ earlier: time, outline: null, point: null }));
    const text = element("span", {}, `${ACTIONS[action] ?? STATES[verdict]}, ${when}`);
    return element("li", {}, text, ...(verdict && time !== item.decided ? [bringBack] : []));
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
