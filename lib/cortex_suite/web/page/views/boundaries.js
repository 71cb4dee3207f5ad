// Calls across languages: which folder reaches which routes and exports, and the halves that have no other.

import { legend } from "../charts.js";
import { h, svg } from "../dom.js";
import { clippedPath, counted, number, sum } from "../format.js";
import { Region } from "../region.js";
import { here, linkWith } from "../route.js";
import {
  badge,
  card,
  empty,
  heading,
  notes,
  pager,
  place,
  searchBox,
  stat,
  table,
  tabs,
} from "../widgets.js";

const STATUSES = {
  no_route: ["No route", "bad", "broken"],
  wrong_method: ["Wrong method", "bad", "broken"],
  no_export: ["No export", "bad", "broken"],
  matched: ["Joined", "good", "joined"],
  uncalled: ["Not called", "plain", "unused"],
  not_imported: ["Not imported", "plain", "unused"],
  dynamic: ["Computed path", "warn", "unknown"],
  external: ["External", "plain", "unknown"],
  unread: ["Not understood", "warn", "unknown"],
};
const GROUPS = { broken: "Broken", joined: "Joined", unused: "Unused", unknown: "Not followed" };
const KEY = [
  { name: "joined", tone: "accent" },
  { name: "broken", tone: "bad" },
];
const FLOW = {
  width: 960,
  labels: 250,
  height: 260,
  gap: 16,
  bar: 6,
  ends: 12,
  characters: 32,
  thickest: 14,
};
const PAGE_SIZE = 50;
const OTHERS = "(others)";

const groupOf = (half) => (STATUSES[half.status] ?? STATUSES.unread)[2];
const named = (half) => half.name ?? `${half.method} ${half.path}`;

/** HTTP and native halves in one form: the `near` end asks, and the `far` end serves or nearly does. */
function halvesOf({ calls, routes, ffi, unread }) {
  return [
    ...calls.map((call) => ({ status: call.status, near: call, far: routes[call.route ?? call.nearest] })),
    ...routes.filter((route) => !route.is_called).map((route) => ({ status: "uncalled", far: route })),
    ...ffi.map((row) => ({ status: row.status, near: row.import, far: row.export ?? row.nearest })),
    ...unread.map((each) => ({ status: "unread", near: { ...each, name: each.reason } })),
  ];
}

const callerOf = ({ near }) => near.file.split("/").slice(0, -1).join("/") || near.file;

/** A route's first telling segment, or an export's file. */
function servedBy({ status, near, far }) {
  if (["no_route", "no_export"].includes(status)) return STATUSES[status][0];
  if (near.name) return far.file;
  return far.path.match(/^(\/(api|v\d+|\{\})(?=\/))*\/[^/]*/)?.[0] ?? far.path;
}

/** One side of the map. The busiest ends keep their names, and so do those with something broken. */
function sideOf(halves, nameOf) {
  const broken = (own) => own.filter((half) => groupOf(half) === "broken").length;
  const ranked = [...Map.groupBy(halves, nameOf)].sort(
    ([, a], [, b]) => broken(b) - broken(a) || b.length - a.length,
  );
  const rest = ranked.slice(FLOW.ends).flatMap(([, own]) => own);
  return [...ranked.slice(0, FLOW.ends), ...(rest.length ? [[OTHERS, rest]] : [])];
}

function flow(halves) {
  const sides = [sideOf(halves, callerOf), sideOf(halves, servedBy)];
  const unit = Math.min(FLOW.thickest, FLOW.height / halves.length);
  const heightOf = (side) => unit * halves.length + FLOW.gap * side.length;
  const height = Math.max(...sides.map(heightOf));
  const xs = [FLOW.labels, FLOW.width - FLOW.labels];
  const [callers, servers] = sides.map((side) => {
    let y = (height - heightOf(side) + FLOW.gap) / 2;
    return side.map(([name, own]) => {
      const end = { name, own, top: y, next: y };
      y += unit * own.length + FLOW.gap;
      return end;
    });
  });
  const band = (from, to, group) => {
    const count = from.own.filter((half) => groupOf(half) === group && to.own.includes(half)).length;
    if (!count) return null;
    const [start, end] = [from.next + (unit * count) / 2, to.next + (unit * count) / 2];
    from.next += unit * count;
    to.next += unit * count;
    const d = `M${xs[0]} ${start}C${FLOW.width / 2} ${start} ${FLOW.width / 2} ${end} ${xs[1]} ${end}`;
    const title = svg("title", `${from.name} → ${to.name}: ${number(count)} ${group}`);
    return svg(
      `path.${group === "broken" ? "bad" : "accent"}`,
      { d, "stroke-width": Math.max(1.5, unit * count) },
      title,
    );
  };
  const end =
    (isCaller) =>
    ({ name, own, top }) => {
      const x = isCaller ? xs[0] - FLOW.bar : xs[1];
      const isDeadEnd = own.every((half) => groupOf(half) === "broken");
      const query = name === OTHERS || (!isCaller && isDeadEnd) ? "" : name;
      const at = { x: x + (isCaller ? -FLOW.bar : 2 * FLOW.bar), y: top + (unit * own.length) / 2 };
      return svg(
        "a",
        {
          href: linkWith({ query, show: isDeadEnd ? "broken" : "" }),
          class: isDeadEnd && "bad",
          "data-key": `${isCaller} ${name}`,
        },
        svg("rect", { x, y: top, width: FLOW.bar, height: Math.max(2, unit * own.length) }),
        svg(
          "text",
          { ...at, "text-anchor": isCaller ? "end" : "start" },
          clippedPath(name, FLOW.characters),
          svg("tspan", ` ${own.length}`),
        ),
      );
    };
  const bands = callers.map((from) =>
    servers.map((to) => ["broken", "joined"].map((group) => band(from, to, group))),
  );
  const drawing = svg(
    "svg.flow",
    { viewBox: `0 0 ${FLOW.width} ${height}` },
    bands,
    callers.map(end(true)),
    servers.map(end(false)),
  );
  return h(".scrolls", { "data-key": "flow" }, drawing);
}

function halfTable(halves) {
  const { query = "", show, offset: skipped } = here().filters;
  const mentions = (end) => end && `${named(end)} ${end.file}`.toLowerCase().includes(query.toLowerCase());
  const matching = halves.filter(({ near, far }) => mentions(near) || mentions(far));
  const groups = Map.groupBy(matching, groupOf);
  const chosen = show ?? Object.keys(GROUPS).find((group) => groups.has(group));
  const [rows, offset] = [groups.get(chosen) ?? [], Number(skipped) || 0];
  const cell = (end, prefix) => end && [h("div", prefix, h("code", named(end))), place(end)];
  const row = ({ status, near, far }) => {
    const [text, tone] = STATUSES[status] ?? [status];
    const isGuess = ["no_route", "no_export"].includes(status);
    return [badge(text, tone), cell(near), cell(far, isGuess && h("span.muted", "Nearest: "))];
  };
  return [
    h(
      ".toolbar",
      tabs(
        "show",
        Object.entries(GROUPS).map(([group, text]) => [group, text, groups.get(group)?.length ?? 0]),
        chosen,
      ),
    ),
    rows.length > 0 &&
      table(["Status", "Call or import", "Route or export"], rows.slice(offset, offset + PAGE_SIZE).map(row)),
    pager({ offset, page_size: PAGE_SIZE, total: rows.length }, "half", "halves"),
  ];
}

function draw(data) {
  const halves = halvesOf(data);
  if (!halves.length) {
    const advice =
      "It fills by itself once the code serves or calls HTTP routes, or binds native functions. If the other side is in another folder:";
    return [
      notes(data),
      empty("boundaries", "No calls across languages", advice, "boundaries --source . --source ../server"),
    ];
  }
  const count = (group) => halves.filter((half) => groupOf(half) === group).length;
  const drawn = halves.filter((half) => ["broken", "joined"].includes(groupOf(half)));
  const called = sum(data.routes.map((route) => Number(route.is_called)));
  return [
    h(
      ".stats",
      stat("Broken", number(count("broken")), "calls that reach nothing", count("broken") ? "bad" : "good"),
      stat("Joined", number(count("joined")), "calls that reach their other half"),
      stat("Routes", number(data.routes.length), `${number(called)} called from here`),
      stat("Native", number(data.ffi.length), counted(data.ffi.filter((row) => row.import).length, "import")),
    ),
    notes(data),
    drawn.length > 0 && card("From callers to what serves them", legend(KEY), flow(drawn)),
    h("section.card", halfTable(halves)),
  ];
}

export default function boundaries(root) {
  const search = searchBox("Filter by path or file");
  const page = new Region(".page.stack", draw);
  root.append(
    heading("Boundaries", "Calls across languages, joined to what serves them", search.element),
    page.element,
  );
  return () => {
    search.sync();
    page.show("trace_across_languages");
  };
}
