// Sorts, filters and pages the gallery. Only one page of tiles exists at a time, however many photos there are.

const TILES_A_PAGE = 60;
const CELLS_A_TILE = 6;
const [fields, ...values] = JSON.parse(byId("rows").textContent);
const at = Object.fromEntries(fields.map((field, i) => [field, i]));
const labels = Object.fromEntries([...byId("group").options].map(({ value, text }) => [value, text]));
const collator = new Intl.Collator(undefined, { numeric: true });
let listed = [];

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
    photo.malignant_percent && `Malignant ${photo.malignant_percent}`,
    photo.other_cancer,
    photo.diameter_mm && `Diameter ${photo.cut_off ? "≥ " : ""}${photo.diameter_mm.toFixed(1)} mm`,
    photo.warnings && `${photo.warnings} warning${photo.warnings > 1 ? "s" : ""}`,
    ...photo.cells.slice(0, CELLS_A_TILE),
  ].filter(Boolean).join("\n");
  for (const group of photo.groups.filter((name) => name !== "ok")) {
    link.append(Object.assign(document.createElement("span"), { className: `chip ${group}`, textContent: labels[group] }));
  }
  return link;
}

function show(first, count = TILES_A_PAGE) {
  const rows = listed.slice(first, first + count);
  byId("tiles").replaceChildren(rows.reduce((all, row) => (all.append(tile(row)), all), new DocumentFragment()));
  const [from, to, all] = [first + 1, first + rows.length, listed.length].map((n) => n.toLocaleString("en"));
  byId("shown").textContent = rows.length ? `${from} to ${to} of ${all}` : "No photo matches.";
  byId("earlier").disabled = first === 0;
  byId("later").disabled = first + rows.length === listed.length;
  byId("earlier").hidden = byId("later").hidden = byId("print").hidden = listed.length <= TILES_A_PAGE;
}

function list() {
  const [order, group, matches] = [byId("order").value, byId("group").value, matcher("search")];
  const [sign, column] = order.startsWith("-") ? [-1, at[order.slice(1)]] : [1, at[order]];
  // An unknown value goes last, whichever way the rest runs.
  const rank = (row) => (row[column] === null ? Number.MAX_VALUE : sign * row[column]);
  listed = values
    .filter((row) => (!group || row[at.groups].includes(group)) && matches([row[at.name], ...row[at.cells]].join().toLowerCase()))
    .sort(order === "name" ? (a, b) => collator.compare(a[column], b[column]) : (a, b) => rank(a) - rank(b));
  if (place.start >= listed.length) place.start = 0;
  show(place.start);
}

function showAll() {
  if (byId("tiles").childElementCount < listed.length) show(0, Infinity);
}

for (const id of ["order", "group", "search"]) {
  byId(id).addEventListener("input", () => {
    place.start = 0;
    list();
  });
}
for (const [id, step] of Object.entries({ earlier: -TILES_A_PAGE, later: TILES_A_PAGE })) {
  byId(id).addEventListener("click", () => {
    show((place.start += step));
    byId("gallery").scrollIntoView();
  });
}
// The browser's own command may print before the pictures have loaded. The button waits for them.
byId("print").addEventListener("click", async () => {
  showAll();
  await Promise.allSettled(listed.map((row) => Object.assign(new Image(), { src: row[at.figure] }).decode()));
  print();
});
addEventListener("beforeprint", showAll);
addEventListener("afterprint", () => show(place.start));
painters.push(list);
