// The filters. They live in the address, after the #, and all that is shown
// follows from there, so Back, reloading and bookmarks agree with the controls.

const pageSize = 50;
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const rank = { error: 0, warning: 1, sound: 2, clean: 2 };

// These letters have no accent that Unicode can take off.
const plainLetters = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ", "’": "'" };
const searchable = (text) => text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "")
  .replace(/[^\0-~]/g, (letter) => plainLetters[letter] ?? letter);

const files = JSON.parse(byId("files").textContent)
  .map(({ path, identifier = "", title = "", source = "", url = "", boxes = [], links = [], problems = [], repairable }) => ({
    path, identifier, title, source, url, boxes, links, problems, repairable,
    shapes: boxes.flatMap(shapesOf),
    worst: problems[0]?.severity ?? "clean",
  }))
  .sort((a, b) => rank[a.worst] - rank[b.worst]);

function textOf(file) {
  return file.text ??= searchable([
    file.path, file.identifier, file.title, file.source, file.url,
    ...file.links.map((link) => link.url), ...file.problems.flatMap((p) => [p.rule, p.message]),
  ].join("\n"));
}

const kinds = new Map(all(".kind").map((kind) => [kind.dataset.rule, kind]));
const map = new ExtentMap(byId("boxes"), byId("marks"));

function parsePlace(text) {
  const [longitude, latitude, least] = text.split(",").map(Number);
  return [longitude, latitude, least].every(Number.isFinite) ? { longitude, latitude, least } : null;
}

// Each filter turns its value into a label and a test, or into nothing if the
// value, which may come from a bookmark of another report, means nothing here.
const filters = {
  rule: (rule) => kinds.has(rule) && {
    label: kinds.get(rule).querySelector("strong").textContent,
    test: (file) => file.problems.some((p) => p.rule === rule),
  },
  show: (which) => ["error", "unmended", "warning", "clean"].includes(which) && {
    label: byId("show").querySelector(`[value=${which}]`).textContent.toLowerCase(),
    test: (file) => which === "unmended" ? file.worst === "error" && !file.repairable : file.worst === which,
  },
  source: (source) => source && { label: `from ${source}`, test: (file) => file.source === source },
  search: (text) => {
    const words = searchable(text).split(/\s+/).filter(Boolean);
    return words.length && { label: `“${text.trim()}”`, test: (file) => words.every((word) => textOf(file).includes(word)) };
  },
  place: (text) => {
    const place = parsePlace(text);
    return place && { label: `at ${position(place)}`, test: (file) => file.shapes.some((shape) => covers(shape, place)) };
  },
};

const setting = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

// choose changes settings, of which an empty one is removed, and returns to the first page.
function choose(changes, { replace = false } = {}) {
  const settings = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries({ page: "", ...changes })) {
    if (value) settings.set(name, value);
    else settings.delete(name);
  }
  history[replace ? "replaceState" : "pushState"](null, "", `#${settings}`);
  render();
}

// mapped passes every filter but the place, so that another place can be chosen.
let [mapped, shown] = [files, files];
let page = 1;

function render() {
  const active = Object.entries(filters).map(([name, filter]) => ({ name, ...filter(setting(name)) })).filter(({ test }) => test);
  const passing = (files, filters) => files.filter((file) => filters.every(({ test }) => test(file)));
  mapped = passing(files, active.filter(({ name }) => name !== "place"));
  shown = passing(mapped, active.filter(({ name }) => name === "place"));
  renderControls(active);
  renderRows(active);
  renderMap();
}

function renderControls(active) {
  for (const name of ["search", "show", "source"]) {
    if (byId(name).value !== setting(name)) byId(name).value = setting(name);
  }
  byId("zoom").checked = Boolean(setting("zoom"));
  for (const [rule, kind] of kinds) kind.querySelector("button").setAttribute("aria-pressed", rule === setting("rule"));
  byId("advice").replaceChildren(kinds.get(setting("rule"))?.querySelector(".remedy").cloneNode(true) ?? "");
  byId("filters").hidden = !active.length;
  byId("chips").replaceChildren(...active.map(({ name, label }) => {
    const chip = element("button", "chip", label);
    chip.setAttribute("aria-label", `Remove the filter ${label}`);
    chip.addEventListener("click", () => removeFilters([name]));
    return chip;
  }));
}

function removeFilters(names) {
  choose(Object.fromEntries(names.map((name) => [name, ""])));
  byId("records").focus({ preventScroll: true }); // the button that had the focus is gone
}

function renderRows(active) {
  const pages = Math.max(Math.ceil(shown.length / pageSize), 1);
  page = clamp(parseInt(setting("page")) || 1, 1, pages);
  const from = (page - 1) * pageSize;
  const listed = shown.slice(from, from + pageSize);
  byId("rows").replaceChildren(...listed.map((file) => {
    const made = row(file);
    for (const event of ["mouseenter", "focusin"]) made.addEventListener(event, () => markMap({ shapes: file.shapes }));
    for (const event of ["mouseleave", "focusout"]) made.addEventListener(event, () => markMap());
    return made;
  }));
  const range = listed.length ? `${number(from + 1)}–${number(from + listed.length)} of ${number(shown.length)}` : "No record matches";
  all(".range").forEach((text) => text.textContent = range);
  byId("named").textContent = active.map(({ label }) => ` · ${label}`).join("");
  for (const button of all("[data-step]")) {
    button.hidden = pages === 1;
    button.disabled = page === (button.dataset.step < 0 ? 1 : pages);
  }
  byId("table").hidden = !listed.length;
}

function renderMap() {
  const shapes = mapped.flatMap((file) => file.shapes);
  const area = setting("zoom") && shapes.length ? shapes.reduce(union) : shapes.reduce(union, globe);
  map.draw(area, shown.flatMap((file) => file.shapes), shown.length < mapped.length ? shapes : []);
  markMap();
}

function markMap({ shapes, cursor, caption } = {}) {
  const place = parsePlace(setting("place"));
  map.mark({ shapes, cursor, place });
  byId("caption").textContent = caption ?? (place
    ? `${number(shown.length)} of ${number(mapped.length)} at ${position(place)}, listed below.`
    : `${number(mapped.filter((file) => file.shapes.length).length)} of ${number(mapped.length)} have a box. ` +
      "Choose a place to list the records there.");
}

// pointAt names the worst box at a point, and of those the smallest, as larger
// ones can be reached elsewhere.
function pointAt(point, cursor) {
  const place = map.placeAt(point);
  let [best, least, hits] = [null, Infinity, 0];
  for (const file of mapped) {
    const under = file.shapes.filter((shape) => covers(shape, place));
    if (under.length) hits++;
    for (const { west, south, east, north, severity } of under) {
      const order = rank[severity] * 1000 + east - west + north - south;
      if (order < least) [best, least] = [file, order];
    }
  }
  const caption = position(place) + (best ? ` · ${best.path}` : "") + (hits > 1 ? ` and ${number(hits - 1)} more` : "");
  markMap({ shapes: best?.shapes, cursor, caption });
}

function choosePlace(point) {
  const { longitude, latitude, least } = map.placeAt(point);
  choose({ place: [longitude, latitude, least].map((degrees) => Number(degrees.toFixed(4))).join() });
}

function goToRecords() {
  byId("records").focus({ preventScroll: true });
  byId("records").scrollIntoView();
}

// The map.

const pointOf = (event) => ({ x: event.offsetX, y: event.offsetY });
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let cursor;

byId("map").addEventListener("click", (event) => choosePlace(cursor = pointOf(event)));
byId("map").addEventListener("mousemove", (event) => pointAt(pointOf(event)));
for (const event of ["mouseleave", "blur"]) byId("map").addEventListener(event, () => markMap());
byId("map").addEventListener("focus", () => {
  cursor ??= { x: map.width / 2, y: map.height / 2 };
  if (byId("map").matches(":focus-visible")) markMap({ cursor, caption: byId("map-keys").textContent });
});
byId("map").addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return; // the browser's own, such as Back
  if (event.key in arrows) {
    const [x, y] = arrows[event.key].map((sign) => sign * dotSize * (event.shiftKey ? 5 : 0.75));
    cursor = { x: clamp(cursor.x + x, 0, map.width), y: clamp(cursor.y + y, 0, map.height) };
    pointAt(cursor, cursor);
  } else if (event.key === "Enter" || event.key === " ") {
    choosePlace(cursor);
  } else if (event.key === "Escape" && setting("place")) {
    choose({ place: "" });
    markMap({ cursor });
  } else {
    return;
  }
  event.preventDefault();
});
byId("zoom").addEventListener("change", ({ target }) => choose({ zoom: target.checked && "1", page: setting("page") }, { replace: true }));
new ResizeObserver(renderMap).observe(byId("map"));

// The other controls.

for (const [rule, kind] of kinds) {
  kind.querySelector("button").addEventListener("click", () => {
    const chosen = setting("rule") !== rule;
    choose({ rule: chosen && rule });
    if (chosen && byId("records").getBoundingClientRect().top > innerHeight - 40) goToRecords();
  });
}

let typing;
byId("search").addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  // One search is one step of the history, however many keys it took.
  typing = setTimeout(() => choose({ search: target.value }, { replace: Boolean(setting("search") && target.value) }), 120);
});
for (const name of ["show", "source"]) byId(name).addEventListener("change", ({ target }) => choose({ [name]: target.value }));
byId("clear").addEventListener("click", () => removeFilters(Object.keys(filters)));

for (const button of all("[data-step]")) {
  button.addEventListener("click", () => {
    choose({ page: page + Number(button.dataset.step) });
    if (button.closest("#table")) goToRecords();
    else if (button.disabled) byId("records").focus({ preventScroll: true });
  });
}

byId("rows").addEventListener("keydown", (event) => {
  const current = event.target.closest("tr");
  const next = { ArrowUp: current.previousElementSibling, ArrowDown: current.nextElementSibling }[event.key];
  if (!next) return;
  next.focus();
  event.preventDefault();
});

addEventListener("popstate", render);

// What a remedy says to paste, which comes last, is set apart, and one click selects it.
for (const remedy of all(".remedy")) {
  const parts = remedy.textContent.split(/(--modifier .*|--[\w-]+)/);
  remedy.replaceChildren(...parts.map((part, i) => i % 2 ? element("code", "", part) : part));
}

const sources = [...new Set(files.map((file) => file.source))].filter(Boolean).sort();
byId("source").append(...sources.map((source) => new Option(source, source)));
byId("source").hidden = sources.length < 2;
render();
