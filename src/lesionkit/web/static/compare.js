// Two visits side by side. Each is one of the opened photos, with the outline and scale that it has there.

import { button, byId, element } from "./dom.js";
import { requestJson } from "./server.js";

const VISITS = ["before", "after"];

export class Compare {
  #photos;
  #chosen = { before: null, after: null };
  #latest = 0;

  /** `edit(subject)` shows a photo where it can be corrected. */
  constructor(photos, edit) {
    this.#photos = photos;
    for (const visit of VISITS) {
      const slot = byId(visit);
      slot.querySelector("select").addEventListener("change", ({ target }) => {
        this.#chosen[visit] = photos.subjects[target.selectedIndex - 1] ?? null;
        this.refresh();
      });
      slot.querySelector(".edit").addEventListener("click", () => edit(this.#chosen[visit]));
    }
    byId("swap").addEventListener("click", () => {
      this.#chosen = { before: this.#chosen.after, after: this.#chosen.before };
      this.refresh();
    });
  }

  /** Take newly opened photos: into the visit that they were dropped on, or else into the empty ones. */
  take(subjects, target) {
    const aimedAt = target.closest(".visit")?.id;
    const empty = VISITS.filter((visit) => !this.#chosen[visit]);
    const visits = subjects.length > 1 ? VISITS : [aimedAt ?? empty[0] ?? "after"];
    visits.forEach((visit, i) => (this.#chosen[visit] = subjects[i]));
    this.refresh();
  }

  async refresh() {
    const turn = ++this.#latest;
    const output = byId("comparison");
    for (const visit of VISITS) {
      if (!this.#photos.subjects.includes(this.#chosen[visit])) this.#chosen[visit] = null;
    }
    const subjects = VISITS.map((visit) => this.#chosen[visit]);
    const complete = subjects.every(Boolean);
    this.#drawVisits();
    output.setAttribute("aria-busy", complete);
    output.replaceChildren(element("p", { class: "waiting" }, complete ? "Comparing…" : "Choose a photo of each visit."));
    await Promise.all(subjects.flatMap((subject) => [subject?.loaded, subject?.settled]));
    if (turn !== this.#latest) return;
    this.#drawVisits();
    if (!complete) return;
    const answer = await this.#compare(...subjects).catch((error) => error);
    if (turn !== this.#latest) return;
    output.setAttribute("aria-busy", false);
    if (answer instanceof Error) {
      const again = answer.final ? [] : [element("p", { class: "buttons" }, button("Try again", () => this.refresh(), { class: "primary" }))];
      output.replaceChildren(element("div", { class: "stack" }, element("p", { class: "verdict error" }, answer.message), ...again));
    } else output.innerHTML = answer.findings;
  }

  #compare(before, after) {
    const scales = [before, after].map(({ inspection }) => inspection?.result.scale?.mm_per_pixel);
    const fields = { mm_per_pixel: scales.join(), read_ruler: false };
    for (const [visit, { file, choices, inspection }] of Object.entries({ before, after })) {
      const outline = inspection?.result.outline;
      const chosen = choices.outline || choices.point || choices.method !== this.#photos.method;
      fields[visit] = file;
      fields[`${visit}_outline`] = outline && chosen ? JSON.stringify(outline) : null;
    }
    return requestJson("page/compare", fields);
  }

  #drawVisits() {
    for (const visit of VISITS) {
      const [slot, subject] = [byId(visit), this.#chosen[visit]];
      const select = slot.querySelector("select");
      const names = this.#photos.subjects.map(({ name }) => element("option", {}, name));
      select.replaceChildren(element("option", {}, "Choose an opened photo…"), ...names);
      select.selectedIndex = this.#photos.subjects.indexOf(subject) + 1;
      select.disabled = !names.length;
      const image = slot.querySelector("img");
      image.hidden = !subject?.picture;
      if (subject?.picture) image.src = subject.picture.url;
      slot.querySelector(".edit").disabled = !subject;
      const scale = subject?.inspection?.result.scale;
      const scaleText = scale ? `${Number(scale.mm_per_pixel.toPrecision(3))} mm per pixel` : "No scale";
      slot.querySelector(".scale").textContent = subject ? scaleText : "";
    }
  }
}
