// The map of linked entries, beside the open entry.

import { detail } from "../detail.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { LinkMap } from "../maps/links.js";
import { Region } from "../region.js";
import { button, empty, heading, kind } from "../widgets.js";

const ZOOM_STEP = 1.4;
const ADVICE = "Entries are linked when one supersedes or resembles another, or when you or an agent say so.";

function key({ nodes, links, left_out: leftOut }) {
  const kinds = [...new Set(nodes.map((node) => node.kind))].sort();
  const size = `${counted(nodes.length, "entry", "entries")}, ${counted(links.length, "link")}`;
  return h(
    ".facts.key",
    kinds.map(kind),
    h("span.stroke.bad", "Contradicts"),
    h("span.stroke.dashed", "Supersedes or pairs"),
    h("span", size, leftOut > 0 && `; ${counted(leftOut, "older link")} left out`),
  );
}

export default function graph(root) {
  const map = new LinkMap();
  const zooming = h(
    ".controls.zooming",
    button("+", () => map.zoom(ZOOM_STEP), { shortcut: "+", title: "Zoom in" }),
    button("−", () => map.zoom(1 / ZOOM_STEP), { shortcut: "-", title: "Zoom out" }),
    button("Fit", () => map.look(map.overview()), { shortcut: "0" }),
  );
  const canvas = new Region(".canvas", (data) => {
    if (!data.nodes.length) return empty("graph", "No links yet", ADVICE, "cortex link 12 follows 7");
    map.show(data);
    return [zooming, map.element, key(data)];
  });
  const pane = new Region(".pane", detail);
  root.append(
    heading("Graph", "How entries bear on each other. Zoom in for more labels"),
    h(".split", canvas.element, pane.element),
  );
  let around = null;
  return ({ id }) => {
    if (id && !map.places.has(id)) around = id;
    canvas.show("view_links", { around });
    if (id) pane.show("view_entry", { id });
    else pane.clear();
  };
}
