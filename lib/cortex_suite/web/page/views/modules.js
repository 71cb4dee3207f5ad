// The code's modules, as a layered map or as a matrix, with the hubs and the import cycles.

import { bars } from "../charts.js";
import { h } from "../dom.js";
import { clippedPath, counted, number } from "../format.js";
import { layers, matrix, shortName } from "../maps/layers.js";
import { ordered } from "../maps/layout.js";
import { Region } from "../region.js";
import { here, link } from "../route.js";
import { badge, card, empty, heading, notes, place, tabs } from "../widgets.js";

const PATH_CHARACTERS = 27;

const pathLabel = (path) => h("span.path", { title: path }, clippedPath(shortName(path), PATH_CHARACTERS));

function chosenModule(data) {
  const { folder, module: name, as } = here().filters;
  const module = data.modules.find((each) => each.name === name);
  if (!module) return null;
  const side = (title, own, other) => {
    const uses = data.uses.filter((use) => use[own] === name).sort((a, b) => b.weight - a.weight);
    const rows = uses.map((use) => [pathLabel(use[other]), use.weight]);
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
    const advice = "The map shows the imports and calls between source files. To see what is indexed:";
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
  const hubs = data.hubs.map(({ file, used_by: count }) => [pathLabel(file), count]);
  const cycles = data.cycles.length
    ? h("ul.cycles", data.cycles.map(cycle))
    : h("p.body.muted", "There are none.");
  const cycleCount = data.cycle_count > data.cycles.length ? `The largest ${data.cycles.length} of ` : "";
  return [
    notes(data),
    h(
      ".beside",
      card(crumbs(), aside, here().filters.as === "matrix" ? matrix(data, order) : layers(data, order)),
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
