// Linked entries as a map to pan and zoom, beside the open entry.

import { detail } from "../detail.js";
import { fill, h, svg } from "../dom.js";
import { clipped, counted } from "../format.js";
import { scattered } from "../layout.js";
import { Region } from "../region.js";
import { here, linkTo } from "../route.js";
import { button, empty, heading, kind } from "../widgets.js";

const MARGIN = 48;
const ZOOM = { step: 1.4, perPixel: 0.002, least: 0.1, most: 5, mostAtFirst: 2.5 };
const LABEL = { characters: 34, characterWidth: 6.2, height: 16 };
const RADIUS = { least: 4.5, most: 12 };
const DRAG_PIXELS = 4;

/** Zooming moves the nodes apart and leaves their size, so that ever more labels find room. */
class LinkMap {
  element = svg("svg.links", { role: "group", "aria-label": "Linked entries" });
  camera = null; // null shows everything
  data = { nodes: [], links: [] };

  constructor() {
    new ResizeObserver(() => this.draw()).observe(this.element);
    this.element.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = this.element.getBoundingClientRect();
      this.zoom(Math.exp(-event.deltaY * ZOOM.perPixel), event.clientX - left, event.clientY - top);
    });
    let pressed = null;
    this.element.onpointerdown = ({ clientX, clientY }) =>
      (pressed = { clientX, clientY, from: this.view() });
    this.element.onpointermove = ({ buttons, clientX, clientY }) => {
      if (!(buttons && pressed)) return;
      const [dx, dy] = [clientX - pressed.clientX, clientY - pressed.clientY];
      const { x, y, scale } = pressed.from;
      if (Math.hypot(dx, dy) > DRAG_PIXELS) this.look({ x: x + dx, y: y + dy, scale });
    };
  }

  show(data) {
    if (String(data.links.map(Object.values)) !== String(this.data.links.map(Object.values))) {
      this.places = scattered(
        data.nodes.map(({ id }) => id),
        data.links,
        innerWidth / innerHeight,
      );
    }
    this.data = data;
    this.draw();
  }

  view() {
    if (this.camera) return this.camera;
    const { clientWidth: width, clientHeight: height } = this.element;
    const extent = (axis) => Math.max(1, ...[...this.places.values()].map((place) => place[axis]));
    const scale = Math.min(
      (width - 2 * MARGIN) / extent("x"),
      (height - 2 * MARGIN) / extent("y"),
      ZOOM.mostAtFirst,
    );
    return { x: (width - scale * extent("x")) / 2, y: (height - scale * extent("y")) / 2, scale };
  }

  look(camera) {
    this.camera = camera;
    this.draw();
  }

  zoom(factor, atX = this.element.clientWidth / 2, atY = this.element.clientHeight / 2) {
    const { x, y, scale } = this.view();
    const by = Math.min(ZOOM.most, Math.max(ZOOM.least, scale * factor)) / scale;
    this.look({ x: atX + (x - atX) * by, y: atY + (y - atY) * by, scale: scale * by });
  }

  /** The nodes as they are on the screen, those that most deserve a label first. */
  spots() {
    const [view, chosen] = [this.view(), here().id];
    const spots = this.data.nodes.map((node) => {
      const own = this.data.links.filter(({ source, target }) => source === node.id || target === node.id);
      const { x, y } = this.places.get(node.id);
      const isNear = own.some(({ source, target }) => source === chosen || target === chosen);
      const radius = Math.min(RADIUS.most, RADIUS.least * own.length ** (1 / 3));
      return { ...node, x: view.x + x * view.scale, y: view.y + y * view.scale, radius, isNear };
    });
    return spots.sort((a, b) => b.isNear - a.isNear || b.radius - a.radius);
  }

  draw() {
    if (!this.element.clientWidth || !this.data.nodes.length) return;
    const [spots, chosen] = [this.spots(), here().id];
    const byId = new Map(spots.map((spot) => [spot.id, spot]));
    const labels = placedLabels(spots, this.element.clientWidth);
    const line = ({ source, target, type }) => {
      const [from, to] = [byId.get(source), byId.get(target)];
      const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
      const isNear = source === chosen || target === chosen;
      return svg("line", { ...ends, "data-type": type, class: isNear && "near" }, svg("title", type));
    };
    const node = ({ id, kind: name, title, x, y, radius, isNear }) =>
      svg(
        "a",
        {
          href: linkTo(id),
          "data-key": id,
          "data-kind": name,
          "data-item": true,
          "aria-current": id === chosen,
          class: isNear && "near",
        },
        svg("title", `${name} #${id}: ${title}`),
        svg("circle", { cx: x, cy: y, r: radius }),
        labels.get(id),
      );
    this.element.classList.toggle("focused", byId.has(chosen));
    fill(this.element, this.data.links.map(line), spots.map(node).reverse());
  }
}

/** By id, a label on whichever side of its node has room. One that would cover another is left out. */
function placedLabels(spots, screenWidth) {
  const boxOf = ({ x, y, radius }) => ({
    x: x - radius,
    y: y - radius,
    width: 2 * radius,
    height: 2 * radius,
  });
  const overlap = (a, b) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  const [taken, labels] = [[], new Map()];
  for (const { id, title, x, y, radius, isNear } of spots) {
    const text = clipped(title.replaceAll("`", ""), LABEL.characters);
    const [width, height, gap] = [text.length * LABEL.characterWidth, LABEL.height, radius + DRAG_PIXELS];
    const obstacles = [...taken, ...spots.filter((other) => other.isNear || !isNear).map(boxOf)];
    const box = [
      { x: x + gap, y: y - height / 2 },
      { x: x - gap - width, y: y - height / 2 },
      { x: x - width / 2, y: y + gap },
      { x: x - width / 2, y: y - gap - height },
    ]
      .map((corner) => ({ ...corner, width, height }))
      .find(
        (each) =>
          each.x > 0 && each.x + width < screenWidth && !obstacles.some((other) => overlap(each, other)),
      );
    if (!box) continue;
    taken.push(box);
    const side = [
      ["end", box.x + width],
      ["middle", x],
      ["start", box.x],
    ][Math.sign(Math.round(box.x + width / 2 - x)) + 1];
    labels.set(id, svg("text", { x: side[1], y: box.y + height / 2, "text-anchor": side[0] }, text));
  }
  return labels;
}

export default function graph(root) {
  const map = new LinkMap();
  const zooming = h(
    ".controls.zooming",
    button("+", () => map.zoom(ZOOM.step), { shortcut: "+", title: "Zoom in" }),
    button("−", () => map.zoom(1 / ZOOM.step), { shortcut: "-", title: "Zoom out" }),
    button("Fit", () => map.look(null), { shortcut: "0" }),
  );
  const canvas = new Region(".canvas", (data) => {
    const advice =
      "Entries are linked when one supersedes or resembles another, or when you or an agent say so.";
    if (!data.nodes.length)
      return empty("graph", "No entries are linked yet", advice, "cortex link 12 follows 7");
    map.show(data);
    const older = data.left_out > 0 && `; ${counted(data.left_out, "older link")} left out`;
    const size = h(
      "span",
      `${counted(data.nodes.length, "entry", "entries")}, ${counted(data.links.length, "link")}`,
      older,
    );
    return [
      map.element,
      zooming,
      h(".facts.key", [...new Set(data.nodes.map((each) => each.kind))].sort().map(kind), size),
    ];
  });
  const pane = new Region(".pane", detail);
  root.append(heading("Graph", "How entries bear on each other"), h(".split", canvas.element, pane.element));
  let around;
  return ({ id }) => {
    if (id && !map.places?.has(id)) around = id;
    canvas.show("view_links", { around });
    if (id) pane.show("view_entry", { id });
    else pane.clear();
  };
}
