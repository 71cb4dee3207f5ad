// Modules and their uses, drawn as layers or as a matrix. `order` has users before what they use.

import { legend } from "../charts.js";
import { h, narrow, svg } from "../dom.js";
import { clipped, clippedPath, counted } from "../format.js";
import { here, linkWith } from "../route.js";
import { layered } from "./layout.js";

const BOX = { width: 136, height: 42, padding: 9, nameAt: 17, sizeAt: 33, characters: 19 };
const GRID = { column: 146, gap: 44 };
const THICKEST = 4;
const KEY = [
  { name: "uses", tone: "accent" },
  { name: "used by", tone: "good" },
  { name: "upward, against the layers", tone: "bad" },
];

const perRow = () => (narrow.matches ? 3 : 5);
const mapWidth = () => perRow() * GRID.column;

/** Without the folder that is being shown. */
export function shortName(name) {
  const { folder } = here().filters;
  if (name === ".") return "(top level)";
  return folder ? name.slice(folder.length + 1) : name;
}

function boxName(name) {
  const [own, whole] = [name.split("/").at(-1), shortName(name)];
  if (whole.length <= BOX.characters || own === whole) return clipped(whole, BOX.characters);
  return clippedPath(whole, BOX.characters);
}

const touches = (use, name) => use.source === name || use.target === name;

/** It leaves and meets each box on the side that faces the other, so that edges do not share their ends. */
function edge(use, from, to, tone, share) {
  const [upper, lower] = from.y <= to.y ? [from, to] : [to, from];
  const lean = ((lower.x - upper.x) / mapWidth()) * (BOX.width / 2);
  const aside = tone === "bad" ? BOX.padding : 0; // clear of the use that runs the other way
  const [x1, y1] = [upper.x + lean + aside, upper.y + BOX.height];
  const [x2, y2] = [lower.x - lean + aside, upper.y === lower.y ? y1 : lower.y];
  const bend = Math.max(y1 + GRID.gap / 2, (y1 + y2) / 2);
  const width = 1 + (THICKEST - 1) * Math.sqrt(share);
  const tip = to === lower ? { cx: x2, cy: y2 } : { cx: x1, cy: y1 };
  return svg(
    "g",
    { class: tone },
    svg("title", `${use.source} uses ${use.target}: ${counted(use.weight, "dependency", "dependencies")}`),
    svg("path", { d: `M${x1} ${y1}C${x1} ${bend} ${x2} ${bend} ${x2} ${y2}`, "stroke-width": width }),
    svg("circle", { ...tip, r: THICKEST }),
  );
}

function box({ name, files, in_cycles: inCycles, is_file: isFile }, { x, y }, isApart) {
  const isChosen = name === here().filters.module;
  const attributes = {
    href: linkWith({ module: isChosen ? "" : name }),
    transform: `translate(${x - BOX.width / 2} ${y})`,
    class: isApart && "apart",
    "data-key": name,
    "data-item": true,
    "aria-current": isChosen,
  };
  const tangled = inCycles > 0 && svg("tspan.bad", isFile ? " in a cycle" : ` · ${inCycles} in cycles`);
  return svg(
    "a",
    attributes,
    svg("title", name),
    svg("rect", { width: BOX.width, height: BOX.height }),
    svg("text.name", { x: BOX.padding, y: BOX.nameAt }, boxName(name)),
    svg("text", { x: BOX.padding, y: BOX.sizeAt }, isFile ? "file" : counted(files, "file"), tangled),
  );
}

export function layers({ modules, uses }, order) {
  const chosen = order.find((name) => name === here().filters.module);
  const { rows, strong } = layered(order, uses, perRow());
  const places = new Map();
  for (const [level, row] of rows.entries()) {
    const y = GRID.gap / 2 + level * (BOX.height + GRID.gap);
    row.forEach((name, position) => places.set(name, { x: ((position + 0.5) * mapWidth()) / row.length, y }));
  }
  const heaviest = Math.max(...uses.map((use) => use.weight));
  const shown = uses.filter((use) => (chosen ? touches(use, chosen) : strong.has(use)));
  const toneOf = ({ source, target }) => {
    if (!chosen) return null;
    if (order.indexOf(source) > order.indexOf(target)) return "bad";
    return source === chosen ? "accent" : "good";
  };
  const edges = shown.map((use) =>
    edge(use, places.get(use.source), places.get(use.target), toneOf(use), use.weight / heaviest),
  );
  const boxes = rows.flat().map((name) => {
    const isApart = chosen && name !== chosen && !shown.some((use) => touches(use, name));
    const module = modules.find((each) => each.name === name);
    return box(module, places.get(name), isApart);
  });
  const viewBox = `0 0 ${mapWidth()} ${rows.length * (BOX.height + GRID.gap)}`;
  const about = "Each module is above what it uses, and only the main uses are drawn. Choose one to see all.";
  return [svg("svg.layers", { viewBox }, edges, boxes), h("footer.muted", chosen ? legend(KEY) : about)];
}

export function matrix({ uses }, order) {
  const heaviest = Math.max(...uses.map((use) => use.weight));
  const cell = (row, column) => {
    const use = uses.find(({ source, target }) => source === order[row] && target === order[column]);
    if (!use) return h("td", { class: row === column && "own" });
    const title = `${use.source} uses ${use.target}`;
    const element = h("td", { class: row > column ? "bad" : "accent", title }, use.weight);
    element.style.setProperty("--weight", Math.sqrt(use.weight / heaviest));
    return element;
  };
  const line = (name, row) => {
    const attributes = {
      href: linkWith({ module: name }),
      "data-key": name,
      "data-item": true,
      "aria-current": name === here().filters.module,
    };
    const head = h("th", { scope: "row" }, h("a", attributes, shortName(name)), h("span", row + 1));
    const cells = order.map((_, column) => cell(row, column));
    return h("tr", head, cells);
  };
  const numbers = order.map((name, column) => h("th", { title: name }, column + 1));
  return [
    h(".scrolls", { "data-key": "matrix" }, h("table.matrix", h("tr", h("td"), numbers), order.map(line))),
    h("footer.muted", "A row uses a column, by so many file dependencies. Red ones run against the layers."),
  ];
}
