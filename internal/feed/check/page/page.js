const pageSize = 50;
const byId = (id) => document.getElementById(id);
const number = (n) => n.toLocaleString("en");
const rank = { error: 0, warning: 1, clean: 2 };

const files = JSON.parse(byId("files").textContent)
  .map(({ path, identifier = "", title = "", boxes = [], problems = [] }) => ({
    path, identifier, title, boxes, problems,
    shapes: boxes.flatMap(rectangles),
    worst: problems[0]?.severity ?? "clean",
    text: [path, identifier, title, ...problems.map((p) => `${p.rule} ${p.message}`)].join("\n").toLowerCase(),
  }))
  .sort((a, b) => rank[a.worst] - rank[b.worst]);

const map = new ExtentMap(byId("boxes"), byId("highlight"));
const kinds = [...document.querySelectorAll(".kind")];
const chosen = { rule: "", place: null };
let shown = files;
let firstRow = 0;

// element takes text and nodes only, so nothing in a record can become markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const covers = (shape, { longitude, latitude, reach }) =>
  longitude >= shape.west - reach && longitude <= shape.east + reach &&
  latitude >= shape.south - reach && latitude <= shape.north + reach;

const position = ({ longitude, latitude }) => `${longitude.toFixed(1)}°, ${latitude.toFixed(1)}°`;

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const severity = byId("severity").value;
  shown = files.filter((file) =>
    (!severity || file.worst === severity || file.problems.some((p) => p.severity === severity)) &&
    (!chosen.rule || file.problems.some((p) => p.rule === chosen.rule)) &&
    (!chosen.place || file.shapes.some((shape) => covers(shape, chosen.place))) &&
    words.every((word) => file.text.includes(word)));
  for (const kind of kinds) kind.setAttribute("aria-pressed", kind.dataset.rule === chosen.rule);
  byId("clear").hidden = !(words.length || severity || chosen.rule || chosen.place);
  showRows(0);
  drawMap();
}

function drawMap() {
  map.draw(shown.flatMap((file) => file.shapes), byId("zoom").checked);
  describeMap();
}

function describeMap() {
  const drawn = shown.filter((file) => file.shapes.length).length;
  byId("pointer").textContent = `${number(drawn)} of ${number(shown.length)} shown have a box. ` +
    (chosen.place ? `Only those at ${position(chosen.place)}; click again for all.` : "Click a place to list the records there.");
}

function showRows(from) {
  firstRow = from;
  const page = shown.slice(from, from + pageSize);
  byId("rows").replaceChildren(...page.map(row));
  byId("range").textContent = page.length
    ? `${number(from + 1)}–${number(from + page.length)} of ${number(shown.length)}`
    : "No record matches";
  byId("previous").disabled = from === 0;
  byId("next").disabled = from + pageSize >= shown.length;
}

function row(file) {
  const boxesListed = 3;
  const boxes = file.boxes.slice(0, boxesListed).map((box) => element("div", box.severity ?? "",
    [box.west, box.south, box.east, box.north].map((side) => Number(side.toFixed(3))).join(", ")));
  if (file.boxes.length > boxesListed) boxes.push(element("div", "muted", `and ${file.boxes.length - boxesListed} more`));
  const made = element("tr", "",
    element("td", "", file.path),
    element("td", "", element("div", "", file.title), element("div", "muted", file.identifier)),
    element("td", "", ...boxes),
    element("td", "", ...file.problems.map((p) => element("div", "", element("b", p.severity, p.severity), " ", p.message))));
  made.addEventListener("mouseenter", () => map.highlight(file.shapes));
  made.addEventListener("mouseleave", () => map.highlight([]));
  return made;
}

// pointAt names the smallest box under the pointer, as larger ones can be reached elsewhere.
function pointAt(event) {
  const place = map.placeAt(event.offsetX, event.offsetY);
  let [nearest, least, hits] = [null, Infinity, 0];
  for (const file of shown) {
    const shape = file.shapes.find((shape) => covers(shape, place));
    if (!shape) continue;
    hits++;
    const size = shape.east - shape.west + shape.north - shape.south;
    if (size < least) [nearest, least] = [file, size];
  }
  map.highlight(nearest?.shapes ?? []);
  byId("pointer").textContent = position(place) +
    (nearest ? ` · ${nearest.path}` : "") + (hits > 1 ? ` and ${number(hits - 1)} more` : "");
}

function choose(change) {
  Object.assign(chosen, change);
  filter();
}

let typing;
byId("search").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(filter, 120);
});
byId("severity").addEventListener("change", filter);
byId("zoom").addEventListener("change", drawMap);
byId("previous").addEventListener("click", () => showRows(firstRow - pageSize));
byId("next").addEventListener("click", () => showRows(firstRow + pageSize));
byId("clear").addEventListener("click", () => {
  byId("search").value = byId("severity").value = "";
  choose({ rule: "", place: null });
});
for (const kind of kinds) {
  kind.addEventListener("click", () => choose({ rule: chosen.rule === kind.dataset.rule ? "" : kind.dataset.rule }));
}
byId("map").addEventListener("click", (event) =>
  choose({ place: chosen.place ? null : map.placeAt(event.offsetX, event.offsetY) }));
byId("map").addEventListener("mousemove", pointAt);
byId("map").addEventListener("mouseleave", () => {
  map.highlight([]);
  describeMap();
});
addEventListener("resize", drawMap);

for (const remedy of document.querySelectorAll(".remedy")) {
  const parts = remedy.textContent.split(/(--modifier [\w=]+|--[\w-]+)/);
  remedy.replaceChildren(...parts.map((part, i) => i % 2 ? element("code", "", part) : part));
}

filter();
