// Starts the page and switches between its views.

import { Compare } from "./compare.js";
import { byId } from "./dom.js";
import { onFiles } from "./files.js";
import { showError } from "./notice.js";
import { Patients } from "./patients.js";
import { Photos } from "./photos.js";
import { Review } from "./review.js";
import { requestJson } from "./server.js";
import { Workspace } from "./workspace.js";

async function start() {
  const setup = await requestJson("page/setup");
  const workspace = new Workspace();
  const visit = (subject) => go("photos", subject);
  const photos = new Photos(workspace, setup, visit);
  const review = new Review(workspace);
  const compare = new Compare(photos, visit);
  const patients = new Patients((image) => go("review", { id: image }));
  const tabs = [...document.querySelectorAll("[data-tab]")];

  function show({ view, photo }) {
    for (const dialog of document.querySelectorAll("dialog")) dialog.close("");
    document.body.dataset.view = view;
    for (const tab of tabs) tab.setAttribute("aria-current", tab.dataset.tab === view);
    if (view === "photos") photos.select(photos.subjects.find(({ id }) => id === photo) ?? null);
    else if (view === "compare") compare.refresh();
    else if (view === "patients") review.settled.then(() => patients.open()).catch(showError);
    else review.open(photo).catch(showError);
  }

  // Back leads to the screen before. Going from one photo to another is no new screen.
  function go(view, subject) {
    const [before, screen] = [history.state, { view, photo: subject?.id ?? null }];
    const same = !before || (before.view === view && !before.photo === !screen.photo);
    history[same ? "replaceState" : "pushState"](screen, "");
    show(screen);
  }

  addEventListener("popstate", ({ state }) => state && show(state));
  for (const tab of tabs) {
    const view = tab.dataset.tab;
    tab.addEventListener("click", () => go(view, view === "photos" ? (photos.current ?? photos.subjects[0]) : null));
  }
  document.querySelector(".brand").addEventListener("click", (event) => {
    event.preventDefault();
    visit(null);
  });
  for (const [id, by] of Object.entries({ previous: -1, next: 1 })) {
    byId(id).addEventListener("click", () => (document.body.dataset.view === "review" ? review : photos).step(by));
  }
  byId("help").addEventListener("click", () => byId("help-dialog").showModal());
  onFiles((files, target) => {
    const subjects = photos.add(files);
    if (document.body.dataset.view === "compare") compare.take(subjects, target);
    else visit(subjects[0]);
  });

  byId("review-tab").hidden = !setup.review;
  const isStudy = setup.review && (await patients.load());
  byId("patients-tab").hidden = !isStudy;
  go(isStudy ? "patients" : setup.review ? "review" : "photos");
}

start().catch(({ message }) => showError({ message, retry: () => location.reload() }));
