// The rows of the table of records.

const number = (n) => n.toLocaleString("en");

// element takes text and nodes only, so nothing in a record can become markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// breakable lets a long name wrap at its punctuation, and not within a word.
const breakable = (text) => text.split(/(?<=[/_?&=])(?=\w)|(?<=[.:])(?=\p{L})/u)
  .flatMap((part) => [part, document.createElement("wbr")]);

// link is plain text unless the URL is one of the web's.
function link(url) {
  if (!/^https?:\/\//i.test(url)) return element("span", "url", url);
  return Object.assign(element("a", "url", url), { href: url, title: url, rel: "noreferrer", target: "_blank" });
}

// locator is a small map of one record, as the large one scrolls out of sight.
function locator(shapes) {
  const rectangle = ({ west, south, east, north }, className) =>
    svg("rect", { x: west, y: -north, width: east - west, height: north - south, class: className });
  const marks = shapes.slice(0, 20).map((shape) => ({ ...shape, ...grown(shape, 16) }));
  const { west, south, east, north } = marks.reduce(union, globe);
  return svg("svg", { viewBox: [west, -north, east - west, north - south].join(" "), class: "locator", "aria-hidden": true },
    rectangle(globe, "sea"), svg("path", { d: landPath }), ...marks.map((mark) => rectangle(mark, `box ${mark.severity}`)));
}

// firstFew renders the first three items, and folds the rest away.
function firstFew(items, render) {
  const listed = items.slice(0, 3).map(render);
  if (items.length <= 3) return listed;
  const rest = element("details", "", element("summary", "muted", `${number(items.length - 3)} more`));
  rest.addEventListener("toggle", () => items.slice(3).forEach((item) => rest.append(render(item))), { once: true });
  return [...listed, rest];
}

function recordCell({ path, title, identifier, source, url }) {
  const fact = (name, ...value) => [element("dt", "", name), element("dd", "", ...value)];
  return element("td", "record",
    element("div", "path", ...breakable(path)),
    element("div", "", ...breakable(title)),
    element("dl", "facts",
      ...identifier ? fact("Identifier", ...breakable(identifier)) : [],
      ...source ? fact("Source", ...breakable(source)) : [],
      ...url ? fact("URL", link(url)) : []));
}

function extentCell({ boxes, shapes }) {
  const sides = (box) => element("div", box.severity ?? "",
    [box.west, box.south, box.east, box.north].map((side) => Number(side.toFixed(3))).join(", "));
  if (!boxes.length) return element("td", "extent muted", "No box");
  return element("td", "extent", element("div", "", locator(shapes), element("div", "", ...firstFew(boxes, sides))));
}

function problemsCell({ problems, links }) {
  // A message names only the first link of its kind.
  const otherLinks = (rule) => links.filter(({ status }) => rule === `link-${status}`).slice(1);
  const line = ({ rule, severity, message, repairable }) => element("div", "problem",
    element("span", `badge ${severity}`, severity),
    element("div", "", ...breakable(message), " ", repairable ? element("span", "badge clean", "repair mends it") : "",
      ...firstFew(otherLinks(rule), ({ url, reason }) => element("div", "muted", ...breakable(`${url} (${reason})`)))));
  return element("td", "", ...problems.length ? problems.map(line) : [element("span", "clean", "No problems")]);
}

const row = (file) => Object.assign(element("tr", "", recordCell(file), problemsCell(file), extentCell(file)), { tabIndex: 0 });
