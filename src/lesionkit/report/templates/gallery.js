// Sorts, filters and pages the gallery. Only one page of tiles exists at a time, however many photos there are.

const TILES_A_PAGE = 60;
const byId = (id) => document.getElementById(id);
const [fields, ...values] = JSON.parse(byId("rows").textContent);
const at = Object.fromEntries(fields.map((field, i) => [field, i]));
const labels = Object.fromEntries([...byId("group").options].map(({ value, text }) => [value, text]));
const collator = new Intl.Collator(undefined, { numeric: true });
let listed = [];
let start = 0;

function tile(row) {
  const photo = Object.fromEntries(fields.map((field, i) => [field, row[i]]));
  const link = byId("tile").content.firstElementChild.cloneNode(true);
  link.href = `${photo.page}#photo-${photo.number}`;
  if (photo.figure) link.querySelector("image").setAttribute("href", photo.figure);
  else link.querySelector("use").setAttribute("href", `#figure-${photo.number}`);
  link.querySelector("b").textContent = link.title = photo.name;
  link.querySelector(".small").textContent = [
    photo.confidence !== null && `Outline confidence ${photo.confidence.toFixed(2)}`,
    photo.percent && `Melanoma ${photo.percent}`,
    photo.other_cancer,
    photo.diameter_mm && `Diameter ${photo.cut_off ? "≥ " : ""}${photo.diameter_mm.toFixed(1)} mm`,
    photo.warnings && `${photo.warnings} warning${photo.warnings > 1 ? "s" : ""}`,
  ].filter(Boolean).join("\n");
  for (const group of photo.groups.filter((name) => name !== "ok")) {
    link.append(Object.assign(document.createElement("span"), { className: `chip ${group}`, textContent: labels[group] }));
  }
  return link;
}

function show(first) {
  start = first;
  const rows = listed.slice(start, start + TILES_A_PAGE);
  byId("tiles").replaceChildren(...rows.map(tile));
  const [from, to, all] = [start + 1, start + rows.length, listed.length].map((n) => n.toLocaleString("en"));
  byId("shown").textContent = rows.length ? `${from} to ${to} of ${all}` : "No photo matches.";
  byId("earlier").disabled = start === 0;
  byId("later").disabled = start + rows.length === listed.length;
  byId("earlier").hidden = byId("later").hidden = listed.length <= TILES_A_PAGE;
}

function list() {
  const [order, group, search] = ["order", "group", "search"].map((id) => byId(id).value.toLowerCase());
  const [sign, column] = order.startsWith("-") ? [-1, at[order.slice(1)]] : [1, at[order]];
  // An unknown value goes last, whichever way the rest runs.
  const rank = (row) => (row[column] === null ? Number.MAX_VALUE : sign * row[column]);
  listed = values
    .filter((row) => (!group || row[at.groups].includes(group)) && row[at.name].toLowerCase().includes(search))
    .sort(order === "name" ? (a, b) => collator.compare(a[column], b[column]) : (a, b) => rank(a) - rank(b));
  show(0);
}

for (const id of ["order", "group", "search"]) byId(id).addEventListener("input", list);
for (const [id, step] of Object.entries({ earlier: -TILES_A_PAGE, later: TILES_A_PAGE })) {
  byId(id).addEventListener("click", () => {
    show(start + step);
    byId("gallery").scrollIntoView();
  });
}
// After the browser has put back the controls' values, so that going back finds the same order.
addEventListener("pageshow", (event) => event.persisted || setTimeout(list));
