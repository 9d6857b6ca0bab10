// Starts the page and switches between its three views.

import { Compare } from "./compare.js";
import { byId } from "./dom.js";
import { showError } from "./notice.js";
import { onFiles, Photos } from "./photos.js";
import { Review } from "./review.js";
import { requestJson } from "./server.js";
import { Workspace } from "./workspace.js";

async function start() {
  const setup = await requestJson("page/setup");
  const workspace = new Workspace();
  const photos = new Photos(workspace, setup);
  const review = new Review(workspace);
  const compare = new Compare(photos, (subject) => show("photos", subject));
  const tabs = [...document.querySelectorAll("[data-tab]")];

  function show(view, subject) {
    document.body.dataset.view = view;
    for (const tab of tabs) tab.setAttribute("aria-current", tab.dataset.tab === view);
    if (view === "photos") photos.select(subject);
    else if (view === "compare") compare.refresh();
    else review.open().catch(showError);
  }

  for (const tab of tabs) tab.addEventListener("click", () => show(tab.dataset.tab));
  for (const [id, by] of Object.entries({ previous: -1, next: 1 })) {
    byId(id).addEventListener("click", () => (document.body.dataset.view === "review" ? review : photos).step(by));
  }
  byId("help").addEventListener("click", () => byId("help-dialog").showModal());
  onFiles((files, target) => {
    const subjects = photos.add(files);
    if (document.body.dataset.view === "compare") compare.take(subjects, target);
    else show("photos", subjects[0]);
  });

  byId("review-tab").hidden = !setup.review;
  show(setup.review ? "review" : "photos");
}

start().catch(showError);
