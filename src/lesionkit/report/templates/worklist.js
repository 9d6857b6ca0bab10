// Searches the worklist. The screen shows its head unless all is asked for; paper gets every match.

const LESIONS_AT_FIRST = 25;
const lesions = [...byId("worklist").querySelectorAll("tbody tr")].map((row) => [row, row.textContent.toLowerCase()]);

function listLesions() {
  const matches = matcher("find-lesion");
  const most = byId("all-lesions").checked ? Infinity : LESIONS_AT_FIRST;
  let found = 0;
  for (const [row, text] of lesions) {
    row.hidden = !matches(text);
    row.classList.toggle("further", !row.hidden && found++ >= most);
  }
  const [shown, all] = [Math.min(found, most), found].map((n) => n.toLocaleString("en"));
  byId("lesions-shown").textContent = !found ? "No lesion matches." : found > most ? `The first ${shown} of ${all}` : "";
  byId("all-lesions").parentElement.hidden = found <= LESIONS_AT_FIRST;
}

for (const id of ["find-lesion", "all-lesions"]) byId(id).addEventListener("input", listLesions);
painters.push(listLesions);
