// Calls across languages: which folder reaches which routes and exports, and the halves that have no other.

import { legend } from "../charts.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { flow } from "../maps/flow.js";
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
  no_route: { text: "No route", tone: "bad", group: "broken", isLost: true },
  no_export: { text: "No export", tone: "bad", group: "broken", isLost: true },
  wrong_method: { text: "Wrong method", tone: "bad", group: "broken" },
  matched: { text: "Joined", tone: "good", group: "joined" },
  uncalled: { text: "Not called", group: "unused" },
  not_imported: { text: "Not imported", group: "unused" },
  dynamic: { text: "Computed", tone: "warn", group: "unknown" },
  external: { text: "External", group: "unknown" },
  unread: { text: "Not understood", tone: "warn", group: "unknown" },
};
const GROUPS = {
  broken: ["Broken", "calls that reach nothing"],
  joined: ["Joined", "calls that reach their other half"],
  unused: ["Unused", "routes and exports with no caller here"],
  unknown: ["Not followed", "external, computed or not understood"],
};
const KEY = [
  { name: "joined", tone: "accent" },
  { name: "broken", tone: "bad" },
];
const PAGE_SIZE = 50;
const ADVICE =
  "It fills by itself once the code serves or calls HTTP routes, or binds native functions. " +
  "If the other side is in another folder, this reads both:";

const named = (end) => end.name ?? `${end.method} ${end.path}`;

/** HTTP and native halves in one form: the `near` end asks, and the `far` end serves or nearly does. */
function halvesOf({ calls, routes, ffi, unread }) {
  const half = (status, near, far, bridge = "http") => ({
    ...(STATUSES[status] ?? { text: status, group: "unknown" }),
    near,
    far,
    bridge,
  });
  return [
    ...calls.map((call) => half(call.status, call, routes[call.route ?? call.nearest])),
    ...routes.filter((route) => !route.is_called).map((route) => half("uncalled", null, route)),
    ...ffi.map((row) => half(row.status, row.import, row.export ?? row.nearest, row.kind)),
    ...unread.map((each) => half("unread", { ...each, name: each.reason }, null, "")),
  ];
}

/** A route's path up to its first telling segment, or an export's file. */
function destination({ text, isLost, near, far }) {
  if (isLost) return text;
  if (near.name) return far.file;
  return far.path.match(/^(\/(api|v\d+|\{\})(?=\/))*\/[^/]*/)?.[0] ?? far.path;
}

function drawMap(halves) {
  const calls = halves.map((half) => ({
    from: half.near.file.replace(/\/[^/]*$/, ""),
    to: destination(half),
    isBroken: half.group === "broken",
  }));
  const drawing = flow(calls, (query) => linkWith({ query, show: "" }));
  return card("From callers to what serves them", legend(KEY), drawing);
}

function drawTable(groups) {
  const { show, offset: skipped } = here().filters;
  const chosen = show ?? Object.keys(GROUPS).find((group) => groups[group].length);
  const [halves, offset] = [groups[chosen] ?? [], Number(skipped) || 0];
  const cell = (end, prefix) => end && [h("div", prefix, h("code", named(end))), place(end)];
  const rows = halves
    .slice(offset, offset + PAGE_SIZE)
    .map((half) => [
      [badge(half.text, half.tone), h(".muted", half.bridge)],
      cell(half.near),
      cell(half.far, half.isLost && h("span.muted", "Nearest: ")),
    ]);
  const choices = Object.entries(GROUPS).map(([group, [text]]) => [group, text, groups[group].length]);
  return h(
    "section.card",
    h(".toolbar", tabs("show", choices, chosen)),
    rows.length > 0 && table(["Status", "Call or import", "Route or export"], rows),
    pager({ offset, page_size: PAGE_SIZE, total: halves.length }, "half", "halves"),
  );
}

function draw(data) {
  const all = halvesOf(data);
  if (!all.length) {
    const command = "boundaries --source . --source ../server";
    return [notes(data), empty("boundaries", "No calls across languages", ADVICE, command)];
  }
  const query = (here().filters.query ?? "").toLowerCase();
  const wordsOf = ({ text, bridge, near, far }) => [
    text,
    bridge,
    ...[near, far].map((end) => end && [named(end), end.file]),
  ];
  const halves = all.filter((half) => wordsOf(half).join().toLowerCase().includes(query));
  const groups = Object.fromEntries(
    Object.keys(GROUPS).map((group) => [group, halves.filter((half) => half.group === group)]),
  );
  const figure = ([group, [text, about]]) => {
    const count = groups[group].length;
    return stat(text, number(count), about, group === "broken" && count > 0 ? "bad" : "");
  };
  const drawn = [...groups.broken, ...groups.joined];
  return [
    h(".stats", Object.entries(GROUPS).map(figure)),
    drawn.length > 0 && drawMap(drawn),
    drawTable(groups),
    notes(data),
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
