// Linked entries as a map to pan and zoom. Zooming parts the nodes and keeps their size, so labels find room.

import { fill, svg } from "../dom.js";
import { clipped } from "../format.js";
import { here, linkTo } from "../route.js";
import { scattered } from "./layout.js";

const MARGIN = 48;
const ZOOM = { perPixel: 0.002, least: 0.1, most: 6, mostAtFirst: 2.5, onAnEntry: 1.6 };
const LABEL = { lengths: [38, 26, 16], characterWidth: 6.2, height: 18, gap: 5 };
const FEW_NODES = 40; // with more on the screen, only the hubs are labelled
const HUB_LINKS = 3;
const RADIUS = { least: 4.5, most: 12 };
const DRAG_PIXELS = 4;

const touches = (link, id) => link.source === id || link.target === id;

const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

const boxOf = ({ x, y, radius }) => ({ x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius });

/** Where a label could go: to the right, to the left, below and above. */
function placesAround({ x, y, radius }, text) {
  const [width, height, gap] = [text.length * LABEL.characterWidth, LABEL.height, radius + LABEL.gap];
  return [
    { x: x + gap, y: y - height / 2, anchor: "start", at: x + gap },
    { x: x - gap - width, y: y - height / 2, anchor: "end", at: x - gap },
    { x: x - width / 2, y: y + radius + 1, anchor: "middle", at: x },
    { x: x - width / 2, y: y - radius - 1 - height, anchor: "middle", at: x },
  ].map((place) => ({ ...place, width, height, text }));
}

/** By id. The first of `spots` choose first, and a label that would cover anything is left out. */
function labelsOf(spots, obstacles, screenWidth) {
  const [taken, labels] = [obstacles.map(boxOf), new Map()];
  const isFree = (box) =>
    box.x > 0 && box.x + box.width < screenWidth && !taken.some((other) => overlap(box, other));
  for (const spot of spots) {
    const texts = LABEL.lengths.map((length) => clipped(spot.title.replaceAll("`", ""), length));
    const box = texts.flatMap((text) => placesAround(spot, text)).find(isFree);
    if (!box) continue;
    taken.push(box);
    labels.set(
      spot.id,
      svg("text", { x: box.at, y: box.y + box.height / 2, "text-anchor": box.anchor }, box.text),
    );
  }
  return labels;
}

export class LinkMap {
  element = svg("svg.links", { role: "group", "aria-label": "Linked entries" });
  places = new Map();
  #data = { nodes: [], links: [] };
  #moved = null; // where the user has put the camera
  #chosen = null;

  constructor() {
    new ResizeObserver(() => this.#draw()).observe(this.element);
    this.element.onwheel = (event) => {
      event.preventDefault();
      const { left, top } = this.element.getBoundingClientRect();
      this.zoom(Math.exp(-event.deltaY * ZOOM.perPixel), event.clientX - left, event.clientY - top);
    };
    let pressed = null;
    this.element.onpointerdown = ({ clientX, clientY }) => {
      pressed = { clientX, clientY, ...this.#camera() };
    };
    this.element.onpointermove = ({ buttons, clientX, clientY }) => {
      if (!buttons) pressed = null;
      if (!pressed) return;
      const [dx, dy] = [clientX - pressed.clientX, clientY - pressed.clientY];
      if (Math.hypot(dx, dy) < DRAG_PIXELS) return;
      this.look({ x: pressed.x + dx, y: pressed.y + dy, scale: pressed.scale });
    };
  }

  show(data) {
    if (JSON.stringify(data.links) !== JSON.stringify(this.#data.links)) {
      const ids = data.nodes.map((node) => node.id);
      this.places = scattered(ids, data.links, innerWidth / innerHeight);
    }
    if (here().id !== this.#chosen) this.#moved = null;
    [this.#data, this.#chosen] = [data, here().id];
    this.#draw();
  }

  look(camera) {
    this.#moved = camera;
    this.#draw();
  }

  zoom(factor, atX = this.element.clientWidth / 2, atY = this.element.clientHeight / 2) {
    const { x, y, scale } = this.#camera();
    const by = Math.min(ZOOM.most, Math.max(ZOOM.least, scale * factor)) / scale;
    this.look({ x: atX + (x - atX) * by, y: atY + (y - atY) * by, scale: scale * by });
  }

  /** The camera that shows everything. */
  overview() {
    const extent = (axis) => Math.max(1, ...[...this.places.values()].map((place) => place[axis]));
    const [width, height] = [this.element.clientWidth - 2 * MARGIN, this.element.clientHeight - 2 * MARGIN];
    const scale = Math.min(width / extent("x"), height / extent("y"), ZOOM.mostAtFirst);
    return this.#centredOn({ x: extent("x") / 2, y: extent("y") / 2 }, scale);
  }

  #centredOn({ x, y }, scale) {
    return {
      x: this.element.clientWidth / 2 - x * scale,
      y: this.element.clientHeight / 2 - y * scale,
      scale,
    };
  }

  #camera() {
    if (this.#moved) return this.#moved;
    const place = this.places.get(this.#chosen);
    return place ? this.#centredOn(place, ZOOM.onAnEntry) : this.overview();
  }

  /** The nodes as they are on the screen. */
  #spots() {
    const camera = this.#camera();
    return this.#data.nodes.map((node) => {
      const own = this.#data.links.filter((link) => touches(link, node.id));
      const place = this.places.get(node.id);
      return {
        ...node,
        x: camera.x + place.x * camera.scale,
        y: camera.y + place.y * camera.scale,
        degree: own.length,
        radius: Math.min(RADIUS.most, RADIUS.least * Math.cbrt(own.length)),
        isNear: own.some((link) => touches(link, this.#chosen)),
      };
    });
  }

  #labels(spots) {
    const screen = { x: 0, y: 0, width: this.element.clientWidth, height: this.element.clientHeight };
    const near = spots.filter((spot) => spot.isNear);
    const seen = near.length ? near : spots.filter((spot) => overlap(boxOf(spot), screen));
    const wanted = seen.filter((spot) => seen.length <= FEW_NODES || spot.degree >= HUB_LINKS);
    wanted.sort((a, b) => b.degree - a.degree);
    return labelsOf(wanted, seen, screen.width);
  }

  #draw() {
    if (!this.element.clientWidth) return;
    const spots = this.#spots();
    const [byId, labels] = [new Map(spots.map((spot) => [spot.id, spot])), this.#labels(spots)];
    const line = (link) => {
      const [from, to] = [byId.get(link.source), byId.get(link.target)];
      const looks = { "data-type": link.type, class: touches(link, this.#chosen) && "near" };
      return svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, ...looks }, svg("title", link.type));
    };
    const node = ({ id, kind, title, x, y, radius, isNear }) => {
      const attributes = {
        href: linkTo(id),
        class: isNear && "near",
        "data-key": id,
        "data-kind": kind,
        "data-item": true,
        "aria-current": id === this.#chosen,
      };
      const circle = svg("circle", { cx: x, cy: y, r: radius });
      return svg("a", attributes, svg("title", `${kind} #${id}: ${title}`), circle, labels.get(id));
    };
    this.element.classList.toggle("focused", byId.has(this.#chosen));
    fill(this.element, this.#data.links.map(line), spots.map(node));
  }
}
