// The photos that the user has opened. They stay in the browser: each request carries its photo again.

import { byId, centreInList, element, isTyping } from "./dom.js";
import { showError } from "./notice.js";
import { request, requestJson } from "./server.js";
import { Subject } from "./subject.js";

const DOWNLOADS = { mask: "_segmentation.png", row: ".csv", report: "_report.html" };

function fieldsOf(file, { method, point, outline, ruler, mmPerPixel, structures }) {
  return {
    photo: file,
    method,
    structures,
    point: outline ? null : point?.join(),
    outline: outline && JSON.stringify(outline),
    ruler: ruler && [...ruler.ends.flat(), ruler.lengthMm].join(),
    mm_per_pixel: mmPerPixel,
  };
}

export class Photos {
  subjects = [];

  #workspace;
  #current = null;
  #loading = Promise.resolve();

  constructor(workspace, { method, methods }) {
    this.#workspace = workspace;
    this.method = method;
    byId("method").append(...methods.map((name) => element("option", {}, name)));
    const changeOn = (id, changes) =>
      byId(id).addEventListener("change", ({ target }) => {
        if (target.reportValidity()) workspace.change(changes(target.value || null));
      });
    changeOn("method", (method) => ({ method, outline: null }));
    changeOn("mm-per-pixel", (mmPerPixel) => ({ mmPerPixel, ruler: null }));
    changeOn("structures", (structures) => ({ structures }));
    for (const kind of Object.keys(DOWNLOADS)) {
      byId(`download-${kind}`).addEventListener("click", () => this.#download(kind).catch(showError));
    }
    byId("close-photo").addEventListener("click", () => this.#close());
    workspace.addEventListener("change", () => this.#drawSettings());
    // Corrections to these photos are saved nowhere.
    addEventListener("beforeunload", (event) => {
      if (this.subjects.some(({ choices }) => choices.outline)) event.preventDefault();
    });
  }

  /** Open files, and analyse them one after another. Returns their subjects. */
  add(files) {
    const added = [...files].map((file) => {
      const inspect = (choices, picture) => requestJson("page/inspect", { ...fieldsOf(file, choices), picture });
      const subject = new Subject(file.name, { method: this.method }, inspect);
      subject.file = file;
      subject.tile = this.#tile(subject);
      subject.loaded = this.#loading = this.#loading.then(() => subject.load());
      return subject;
    });
    this.subjects.push(...added);
    byId("photo-list").append(...added.map(({ tile }) => tile));
    return added;
  }

  select(subject = this.#current ?? this.subjects[0] ?? null) {
    this.#current = subject;
    for (const other of this.subjects) other.tile.setAttribute("aria-current", other === subject);
    this.#workspace.show(subject);
    if (subject) centreInList(subject.tile);
  }

  step(by) {
    this.select(this.subjects[this.subjects.indexOf(this.#current) + by]);
  }

  #tile(subject) {
    const image = element("img", { alt: "", hidden: "" });
    const tile = element("button", { class: "tile", title: subject.name }, image, element("span", {}, subject.name));
    tile.addEventListener("click", () => this.select(subject));
    subject.addEventListener("change", () => {
      if (subject.picture && image.hidden) Object.assign(image, { src: subject.picture.url, hidden: false });
      tile.classList.toggle("failed", Boolean(subject.failure && !subject.inspection));
    });
    return tile;
  }

  #close() {
    const index = this.subjects.indexOf(this.#current);
    this.subjects.splice(index, 1)[0].tile.remove();
    this.select(this.subjects[index] ?? this.subjects.at(-1) ?? null);
  }

  #drawSettings() {
    const subject = this.#current;
    if (!subject || subject.busy || subject !== this.#workspace.subject) return;
    byId("method").value = subject.choices.method;
    byId("mm-per-pixel").value = subject.choices.mmPerPixel ?? "";
    byId("structures").value = subject.choices.structures ?? "";
    byId("download-mask").disabled = !subject.inspection?.result.outline;
    byId("download-row").disabled = byId("download-report").disabled = !subject.inspection;
  }

  async #download(kind) {
    const subject = this.#current;
    await subject.settled;
    const response = await request(`page/${kind}`, { ...fieldsOf(subject.file, subject.choices), name: subject.name });
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: subject.name.replace(/\.[^.]*$/, "") + DOWNLOADS[kind] }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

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
