// A study's lesions, most urgent first, and the timelines of the chosen lesion's patient.

import { button, byId, download, element, matcher } from "./dom.js";
import { showError } from "./notice.js";
import { requestJson } from "./server.js";

const MOST_LISTED = 200;

const nameOf = ({ patient_id, lesion_id }) => [patient_id, lesion_id].filter(Boolean).join(", ");
const isSame = (one, other) => one.patient_id === other?.patient_id && one.lesion_id === other?.lesion_id;

export class Patients {
  #lesions = [];
  #labels = {};
  #chosen = null;
  #file = "";
  #latest = 0;

  /** `correct(image)` shows a visit's photo in the review. */
  constructor(correct) {
    byId("find-lesion").addEventListener("input", () => this.#drawList());
    byId("record").addEventListener("click", ({ target }) => {
      if (target.dataset.image) correct(target.dataset.image);
      if (target.id === "download-record") {
        download(new Blob([this.#file], { type: "text/html" }), `${this.#chosen.patient_id || this.#chosen.lesion_id}.html`);
      }
    });
  }

  /** Resolves to whether the folder is a study. */
  async load() {
    ({ lesions: this.#lesions, labels: this.#labels } = await requestJson("patients/worklist"));
    return this.#lesions.length > 0;
  }

  /** Afresh each time, since a decision may have changed a timeline. */
  async open() {
    await this.load();
    await this.#show(this.#lesions.find((lesion) => isSame(lesion, this.#chosen)) ?? this.#lesions[0], false);
  }

  async #show(lesion, scroll) {
    const [turn, record] = [++this.#latest, byId("record")];
    const { patient_id, lesion_id } = lesion;
    const known = isSame(lesion, this.#chosen);
    // One patient's pictures must never stand under another's name.
    if (!known) record.replaceChildren(element("p", { class: "waiting" }, "Loading…"));
    this.#chosen = lesion;
    this.#drawList();
    const answer = await requestJson("patients/record", { patient_id, lesion_id });
    if (turn !== this.#latest) return;
    this.#file = answer.file;
    record.innerHTML = answer.html;
    const cards = [...record.querySelectorAll("[data-lesion]")];
    const card = cards.find(({ dataset }) => dataset.lesion === lesion_id);
    if (scroll) (card === cards[0] ? record.firstElementChild : card).scrollIntoView();
  }

  #drawList() {
    const [list, matches] = [byId("lesion-list"), matcher(byId("find-lesion").value)];
    const found = this.#lesions.filter((lesion) => matches(`${nameOf(lesion)} ${this.#labels[lesion.standing]} ${lesion.reason}`));
    const hadFocus = list.contains(document.activeElement);
    list.replaceChildren(...found.slice(0, MOST_LISTED).map((lesion) => this.#row(lesion)));
    if (hadFocus) list.querySelector("[aria-current=true]")?.focus();
    const count = found.length.toLocaleString("en");
    const words = found.length > MOST_LISTED ? `The ${MOST_LISTED} most urgent of ${count}` : `${count}, most urgent first`;
    byId("lesion-count").textContent = found.length ? words : "No lesion matches.";
  }

  #row(lesion) {
    const choose = () => this.#show(lesion, true).catch(({ message }) => showError({ message, retry: choose }));
    const row = button(element("span", {}, nameOf(lesion)), choose, { title: lesion.reason, "aria-current": isSame(lesion, this.#chosen) });
    row.append(element("b", { class: `chip ${lesion.standing}` }, this.#labels[lesion.standing]));
    return row;
  }
}
