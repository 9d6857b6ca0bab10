// The photos that the user has opened. They stay in the browser: each request carries its photo again.

import { ask, byId, centreInList, download, element } from "./dom.js";
import { showError } from "./notice.js";
import { request, requestJson } from "./server.js";
import { connectSettings } from "./settings.js";
import { Subject } from "./subject.js";

const DOWNLOADS = { mask: "_segmentation.png", row: ".csv", report: "_report.html" };
const STATUSES = { unsuitable: "Unsuitable", no_lesion: "None found", error: "Failed" };

function fieldsOf(file, { method, point, outline, ruler, mmPerPixel, readRuler, structures, kind }) {
  return {
    photo: file,
    method,
    structures,
    kind,
    read_ruler: readRuler,
    point: outline ? null : point?.join(),
    outline: outline && JSON.stringify(outline),
    ruler: ruler && [...ruler.ends.flat(), ruler.lengthMm].join(),
    mm_per_pixel: mmPerPixel,
  };
}

// Corrections to these photos are saved nowhere.
const hasWork = (subject) => subject.canUndo || Boolean(subject.inspection && subject.busy);

/** The class and the words of a photo's chip. */
function standingOf({ inspection, failure }) {
  if (!inspection) return failure ? ["error", "Failed"] : ["", "Waiting…"];
  const { status, diagnosis } = inspection.result;
  if (status !== "ok") return [status, STATUSES[status]];
  if (!diagnosis) return ["withheld", "Withheld"];
  if (diagnosis.suspicious) return ["suspicious", "Suspicious"];
  return ["", diagnosis.suspicious === false ? "Not flagged" : "No threshold"];
}

export class Photos {
  subjects = [];

  #workspace;
  #visit;
  #current = null;
  #opened = 0;
  #loading = Promise.resolve();

  /** `visit(subject)` goes to a photo's screen, or with null to the first screen. */
  constructor(workspace, { method, methods }, visit) {
    this.#workspace = workspace;
    this.#visit = visit;
    this.method = method;
    byId("method").append(...methods.map((name) => element("option", {}, name)));
    connectSettings(workspace);
    for (const kind of Object.keys(DOWNLOADS)) {
      byId(`download-${kind}`).addEventListener("click", () => this.#download(kind).catch(showError));
    }
    byId("close-photo").addEventListener("click", () => this.#close());
    workspace.addEventListener("change", () => this.#drawDownloads());
    addEventListener("beforeunload", (event) => {
      if (this.subjects.some(hasWork)) event.preventDefault();
    });
  }

  /** Open files, and analyse them one after another. Returns their subjects. */
  add(files) {
    const added = [...files].map((file) => {
      const inspect = (choices, picture) => requestJson("page/inspect", { ...fieldsOf(file, choices), picture });
      const subject = new Subject(this.#nameFor(file), { method: this.method, readRuler: true }, inspect);
      subject.file = file;
      subject.id = `${performance.timeOrigin}/${this.#opened++}`;
      subject.tile = this.#tile(subject);
      subject.loaded = this.#loading = this.#loading.then(() => subject.load());
      this.subjects.push(subject);
      return subject;
    });
    byId("photo-list").append(...added.map(({ tile }) => tile));
    return added;
  }

  /** The photo that was looked at last. */
  get current() {
    return this.#current;
  }

  select(subject) {
    this.#current = subject ?? this.#current;
    for (const other of this.subjects) other.tile.setAttribute("aria-current", other === subject);
    this.#workspace.show(subject);
    if (subject) centreInList(subject.tile);
  }

  step(by) {
    this.#visit(this.subjects[this.subjects.indexOf(this.#current) + by] ?? this.#current);
  }

  /** The file's own name, or with a number before it that tells it from an open photo of that name. */
  #nameFor({ name }) {
    const taken = new Set(this.subjects.map((subject) => subject.name));
    let free = name;
    for (let count = 2; taken.has(free); count++) free = `(${count}) ${name}`;
    return free;
  }

  #tile(subject) {
    const image = element("img", { alt: "", hidden: "" });
    const chip = element("b");
    const caption = element("div", {}, element("span", {}, subject.name), chip);
    const tile = element("button", { class: "tile", title: subject.name }, image, caption);
    const draw = () => {
      if (subject.picture && image.hidden) Object.assign(image, { src: subject.picture.url, hidden: false });
      const [standing, words] = standingOf(subject);
      Object.assign(chip, { className: `chip ${standing}`, textContent: words });
    };
    tile.addEventListener("click", () => this.#visit(subject));
    subject.addEventListener("change", draw);
    draw();
    return tile;
  }

  async #close() {
    const subject = this.#current;
    if (hasWork(subject) && (await ask(byId("close-dialog"))) === null) return;
    const index = this.subjects.indexOf(subject);
    this.subjects.splice(index, 1)[0].tile.remove();
    this.#visit((this.#current = this.subjects[index] ?? this.subjects.at(-1) ?? null));
  }

  #drawDownloads() {
    const inspection = this.#current?.inspection;
    byId("download-mask").disabled = !inspection?.result.outline;
    byId("download-row").disabled = byId("download-report").disabled = !inspection;
  }

  async #download(kind) {
    const subject = this.#current;
    await subject.settled;
    const response = await request(`page/${kind}`, { ...fieldsOf(subject.file, subject.choices), name: subject.name });
    download(await response.blob(), subject.name.replace(/\.[^.]*$/, "") + DOWNLOADS[kind]);
  }
}
