// Charts. They are placed by percentages, so they fit any width and their text keeps its size.

import { h, svg } from "./dom.js";
import { compact, date, day, number, sum } from "./format.js";

const LANE = { height: 24, offsets: [0, -5, 5] }; // neighbours take turns, so that few hide each other
const TICKS = 4;

const share = (part, whole) => `${whole ? (100 * part) / whole : 0}%`;

export const legend = (series) =>
  h(
    ".legend",
    series.map(({ name, tone }) => h("span", h(`i.${tone}`), name)),
  );

/** A column a day. Each of `series` has a `name`, a `tone`, and the `key` under which a day has its value. */
export function columns(days, series, format = number) {
  const total = (each) => sum(series.map(({ key }) => each[key]));
  const top = Math.max(1, ...days.map(total));
  const column = (each) => {
    const title = [
      day(`${each.day}T12:00`),
      ...series.map(({ key, name }) => `${name}: ${format(each[key])}`),
    ];
    const part = ({ key, tone }) =>
      each[key] > 0 && h(`i.${tone}`, { style: { height: share(each[key], top) } });
    return h("div", { title: title.join("\n") }, series.map(part));
  };
  const ends = [days[0], days.at(-1)].map((each) => h("span", day(`${each.day}T12:00`)));
  const summary = `${series.map(({ name }) => name).join(" and ")} by day, at most ${format(top)}`;
  return h(
    ".columns",
    { role: "img", "aria-label": summary },
    h(".scale", h("span", format(top)), h("span", "0")),
    h(".plot", days.map(column)),
    h(".ends", ends),
  );
}

/** Rows of [label, value], as bars against the largest. */
export function bars(rows) {
  const top = Math.max(...rows.map(([, value]) => value));
  const bar = ([name, value]) => [h("span", name), meter(value, top), h("span.number", compact(value))];
  return h(".bars", rows.map(bar));
}

export const meter = (value, top, tone = "accent") =>
  h(".meter", h(`i.${tone}`, { style: { width: share(value, top) } }));

/** Each point has `at`, `lane`, `tone`, `href` and `title`; the first lie on top. */
export function timeline(points) {
  const first = Math.min(...points.map(({ at }) => new Date(at)));
  const span = Date.now() - first;
  const dot = ({ at, tone, href, title, isCurrent }, position) => {
    const cx = share(new Date(at) - first, span);
    const cy = LANE.height / 2 + LANE.offsets[position % LANE.offsets.length];
    const circle = svg(`circle.${tone}`, { cx, cy, class: isCurrent && "current" });
    return svg("a", { href, tabindex: -1 }, svg("title", title), circle);
  };
  const lane = ([name, own]) => [
    h("span", name),
    svg("svg", { height: LANE.height }, own.map(dot).reverse()),
  ];
  const lanes = [...Map.groupBy(points, (point) => point.lane)].sort();
  const ticks = Array.from({ length: TICKS }, (_, step) => date(first + (span * step) / TICKS));
  const ends = [...ticks, "Now"].map((text) => h("span", text));
  return h(".timeline", { "aria-hidden": true }, lanes.map(lane), h(".ends", ends));
}
