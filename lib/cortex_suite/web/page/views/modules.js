// The code's modules, as a layered map or as a matrix, with the hubs and the import cycles.

import { bars, legend } from "../charts.js";
import { h, svg } from "../dom.js";
import { clippedPath, counted, number } from "../format.js";
import { layered, ordered } from "../layout.js";
import { Region } from "../region.js";
import { here, link, linkWith } from "../route.js";
import { badge, card, empty, heading, notes, place, tabs } from "../widgets.js";

const BOX = { width: 132, height: 42, gap: 14, rowGap: 36, perRow: 6, characters: 18, padding: 9 };
const MAP_WIDTH = BOX.perRow * (BOX.width + BOX.gap);
const THICKEST = 5;
const KEY = [
  { name: "uses", tone: "accent" },
  { name: "used by", tone: "good" },
  { name: "uses upward, against the layers", tone: "bad" },
];

/** Without the folder that is being shown, and in a box without all but its end. */
function shortName(name) {
  const { folder } = here().filters;
  if (name === ".") return "(top level)";
  return folder ? name.slice(folder.length + 1) : name;
}

function drawMap(data, order) {
  const chosen = here().filters.module;
  const { rows, strong } = layered(order, data.uses, BOX.perRow);
  const places = new Map(
    rows.flatMap((row, level) =>
      row.map((name, position) => {
        const x = ((position + 0.5) * MAP_WIDTH) / row.length;
        return [name, { x, y: BOX.rowGap / 2 + level * (BOX.height + BOX.rowGap) }];
      }),
    ),
  );
  const heaviest = Math.max(...data.uses.map((use) => use.weight));
  const shown = data.uses.filter((use) =>
    chosen ? [use.source, use.target].includes(chosen) : strong.has(use),
  );
  const edge = ({ source, target, weight }) => {
    const [upper, lower] = [places.get(source), places.get(target)].sort((a, b) => a.y - b.y);
    const isUpward = order.indexOf(source) > order.indexOf(target);
    const aside = isUpward ? BOX.gap : 0; // clear of the use that runs the other way
    const [top, bottom] = [upper.y + BOX.height, lower.y + (upper.y === lower.y ? BOX.height : 0)];
    const bend = Math.max(top + BOX.rowGap / 2, (top + bottom) / 2);
    const d = `M${upper.x + aside} ${top}C${upper.x + aside} ${bend} ${lower.x + aside} ${bend} ${lower.x + aside} ${bottom}`;
    const tone = [isUpward && "bad", source === chosen && "accent", target === chosen && "good"].find(
      Boolean,
    );
    const attributes = { d, class: tone, "stroke-width": 1 + (THICKEST - 1) * Math.sqrt(weight / heaviest) };
    return svg(
      "path",
      attributes,
      svg("title", `${source} uses ${target}: ${counted(weight, "dependency", "dependencies")}`),
    );
  };
  const box = ({ name, files, in_cycles: inCycles, is_file: isFile }) => {
    const { x, y } = places.get(name);
    const isApart =
      chosen && name !== chosen && !shown.some((use) => [use.source, use.target].includes(name));
    const attributes = {
      href: linkWith({ module: name === chosen ? "" : name }),
      transform: `translate(${x - BOX.width / 2} ${y})`,
      class: isApart && "apart",
      "data-key": name,
      "data-item": true,
      "aria-current": name === chosen,
    };
    const tangled = inCycles > 0 && svg("tspan.bad", isFile ? " in a cycle" : ` · ${inCycles} in cycles`);
    return svg(
      "a",
      attributes,
      svg("title", name),
      svg("rect", { width: BOX.width, height: BOX.height, rx: 6 }),
      svg("text.name", { x: BOX.padding, y: 17 }, clippedPath(shortName(name), BOX.characters)),
      svg("text", { x: BOX.padding, y: 33 }, isFile ? "file" : counted(files, "file"), tangled),
    );
  };
  const viewBox = `0 0 ${MAP_WIDTH} ${rows.length * (BOX.height + BOX.rowGap)}`;
  const boxes = rows.flat().map((name) => box(data.modules.find((each) => each.name === name)));
  const about =
    "Each module is above what it uses, with its heaviest uses drawn. Choose one to see all of them.";
  return [
    h(".scrolls", { "data-key": "map" }, svg("svg.layers", { viewBox }, shown.map(edge), boxes)),
    h("footer", chosen ? legend(KEY) : h("span.muted", about)),
  ];
}

function drawMatrix(data, order) {
  const heaviest = Math.max(...data.uses.map((use) => use.weight));
  const cell = (source, row, target, column) => {
    const weight = data.uses.find((use) => use.source === source && use.target === target)?.weight;
    if (!weight) return h("td", { class: row === column && "own" });
    const element = h(`td.${row > column ? "bad" : "accent"}`, { title: `${source} uses ${target}` }, weight);
    element.style.setProperty("--weight", Math.sqrt(weight / heaviest));
    return element;
  };
  const line = (source, row) => {
    const attributes = { href: linkWith({ module: source }), "data-key": source, "data-item": true };
    const name = h("th", { scope: "row" }, h("a", attributes, shortName(source)), h("span", row + 1));
    return h(
      "tr",
      name,
      order.map((target, column) => cell(source, row, target, column)),
    );
  };
  const numbers = h(
    "tr",
    h("td"),
    order.map((name, column) => h("th", { title: name }, column + 1)),
  );
  const about = "A row uses the columns, by so many file dependencies. Red ones run against the layers.";
  return [
    h(".scrolls", { "data-key": "matrix" }, h("table.matrix", numbers, order.map(line))),
    h("footer.muted", about),
  ];
}

function chosenModule(data) {
  const { folder, module: name, as } = here().filters;
  const module = data.modules.find((each) => each.name === name);
  if (!module) return null;
  const side = (title, own, other) => {
    const uses = data.uses.filter((use) => use[own] === name).sort((a, b) => b.weight - a.weight);
    const rows = uses.map((use) => [h("span.path", shortName(use[other])), use.weight]);
    return [h("h4", title), rows.length ? bars(rows) : h("p.muted", "No other module here.")];
  };
  const canOpen = !module.is_file && name !== "." && name !== folder;
  const open = canOpen && h("a.button", { href: link("modules", null, { folder: name, as }) }, "Look inside");
  return card(
    shortName(name),
    open,
    h(".body", side("Uses", "source", "target"), side("Used by", "target", "source")),
  );
}

function cycle({ files, cycle: steps, cut }) {
  const left = cut.files_left > 0 && `, which leaves ${number(cut.files_left)} in cycles`;
  return h(
    "li",
    badge(counted(files, "file"), "bad"),
    h("p.path", steps.join(" → ")),
    h("p", "Cut ", place(cut), left),
  );
}

function crumbs() {
  const { folder, as } = here().filters;
  const steps = folder?.split("/") ?? [];
  const crumb = (text, depth) =>
    h("a", { href: link("modules", null, { folder: steps.slice(0, depth).join("/"), as }) }, text);
  return h("span.crumbs", ["All modules", ...steps].map(crumb));
}

function draw(data) {
  if (!data.modules.length) {
    const advice =
      "The map is drawn from the imports and calls between source files, tests aside. This says what is indexed:";
    return [
      notes(data),
      here().filters.folder && crumbs(),
      empty("modules", "No code to map", advice, "quartz-ctx selfcheck"),
    ];
  }
  const order = ordered(
    data.modules.map(({ name }) => name),
    data.uses,
  );
  const leftOut = data.left_out > 0 && ` · ${number(data.left_out)} lesser modules left out`;
  const aside = [
    h("span", counted(data.files, "file"), leftOut),
    tabs("as", [
      ["", "Map"],
      ["matrix", "Matrix"],
    ]),
  ];
  const hubs = data.hubs.map(({ file, used_by: count }) => [h("span.path", { title: file }, file), count]);
  const cycles = data.cycles.length
    ? h("ul.cycles", data.cycles.map(cycle))
    : h("p.body.muted", "There are none.");
  const cycleCount = data.cycle_count > data.cycles.length ? `The largest ${data.cycles.length} of ` : "";
  return [
    notes(data),
    h(
      ".beside",
      card(crumbs(), aside, here().filters.as === "matrix" ? drawMatrix(data, order) : drawMap(data, order)),
      h(
        ".stack",
        chosenModule(data),
        hubs.length > 0 && card("Hubs", "Files that use each", h(".body", bars(hubs))),
        card("Import cycles", [cycleCount, number(data.cycle_count)], cycles),
      ),
    ),
  ];
}

export default function modules(root) {
  const page = new Region(".page.stack", draw);
  root.append(heading("Modules", "What leans on what, as the code is on disk now"), page.element);
  return ({ filters: { folder } }) => page.show("view_modules", { folder });
}
