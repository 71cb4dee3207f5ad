// All entries: a list to search and filter, beside the open entry or else the last changes.

import { ask } from "../actions.js";
import { detail, section } from "../detail.js";
import { fill, h } from "../dom.js";
import { row } from "../entry.js";
import { label, number, sum } from "../format.js";
import { Region } from "../region.js";
import { here, link, linkTo, linkWith } from "../route.js";
import { button, empty, heading, notes, pager, prose, searchBox, time } from "../widgets.js";

const CHOICES = {
  status: ["Active", ["staged", "superseded", "retracted", "archived", "any"]],
  source: ["Any source", ["user", "agent", "marker", "team", "govern", "conversation", "commit", "import"]],
  scope: ["Any scope", ["project", "personal"]],
};
const FILTERS = ["query", "kind", "stale", "offset", ...Object.keys(CHOICES)];
const NEW_KINDS = ["note", "trap", "pattern", "decision", "rule", "preference"];

function select(filter, unset, choices) {
  const chosen = here().filters[filter] ?? "";
  const options = [["", unset], ...choices].map(
    ([value, text]) => new Option(text, value, false, value === chosen),
  );
  const onchange = ({ target }) => location.assign(linkWith({ [filter]: target.value }));
  return h(
    "select",
    { "aria-label": label(filter), "data-key": filter, class: chosen && "set", onchange },
    options,
  );
}

function filterBar(counts) {
  const { kind, stale } = here().filters;
  const kinds = Object.entries(counts).filter(([name, count]) => count || name === kind);
  const staleOnly = {
    href: linkWith({ stale: stale ? "" : "true" }),
    "data-key": "stale",
    class: stale && "set",
  };
  return [
    select(
      "kind",
      "All kinds",
      kinds.map(([name, count]) => [name, `${label(name)} (${number(count)})`]),
    ),
    Object.entries(CHOICES).map(([filter, [unset, values]]) =>
      select(
        filter,
        unset,
        values.map((value) => [value, label(value)]),
      ),
    ),
    h("a.button", staleOnly, "Code changed"),
  ];
}

function drawList(data) {
  const rows = data.entries.map((each) => row(each));
  if (rows.length) return [notes(data), rows, pager(data, "entry", "entries")];
  if (FILTERS.some((name) => here().filters[name])) {
    const nothing = empty(
      "search",
      "Nothing matches",
      "Try other words, a name from the code, or fewer filters.",
    );
    nothing.append(h("a.button", { href: link("knowledge") }, "Clear the filters"));
    return [notes(data), nothing];
  }
  if (sum(Object.values(data.kinds))) {
    return empty("knowledge", "Only chats so far", "Choose a kind to see them.");
  }
  const advice =
    "After `cortex setup`, agents record what they learn here. You can add the first entry yourself.";
  return [
    notes(data),
    empty("knowledge", "Nothing is recorded yet", advice, 'cortex remember "Prices are in pence"'),
  ];
}

function drawChanges({ changes }) {
  const touched = (each) =>
    h("p", h("span.relation", each.did), h("a", { href: linkTo(each.id) }, prose(each.title)));
  const change = ({ source, reason, recorded_at: at, entries, count }) =>
    h(
      "li",
      h(".facts", h("strong", label(source)), reason && h("span", reason), time(at)),
      entries.map(touched),
      count > entries.length && h("p.muted", `and ${number(count - entries.length)} more`),
    );
  const done = ({ entries: [first, ...rest] }) =>
    `Took back the last change to #${first.id}${rest.length ? ` and ${rest.length} more` : ""}.`;
  const about = "All of the last change that you or an agent made here is taken back, even a whole import.";
  const form = { title: "Undo the last change", about, submit: "Undo", request: () => ["undo"], done };
  const undo = button("Undo the last change…", () => ask(form));
  return (
    changes.length > 0 && h(".detail", section("Recent changes", undo, h("ol.steps", changes.map(change))))
  );
}

function add() {
  ask({
    title: "New entry",
    fields: [
      { name: "title", label: "The lesson", required: true, hint: "Name the code, and it is tied to that." },
      { name: "kind", label: "Kind", choices: NEW_KINDS.map((name) => [name, label(name)]) },
      { name: "body", label: "Reasons or steps", type: "lines" },
      { name: "wrong", label: "Wrong", type: "lines", isCode: true, hint: "For a trap." },
      { name: "correct", label: "Correct", type: "lines", isCode: true },
      { name: "tags", label: "Tags", hint: "Separated by commas." },
    ],
    submit: "Record",
    request: (values) => ["remember", values],
    done: ({ entry }) => `Recorded #${entry.id}.`,
  });
}

export default function knowledge(root) {
  const search = searchBox("Search knowledge");
  const bar = h(".filters");
  let barDrawnAt = null;
  const list = new Region(".list", (data) => {
    // Drawing it again would close a menu that the user has open.
    const isChoosing = bar.querySelector("select:focus") && barDrawnAt === location.hash;
    if (!isChoosing) fill(bar, filterBar(data.kinds));
    barDrawnAt = location.hash;
    return drawList(data);
  });
  const pane = new Region(".pane", (data) => (data.changes ? drawChanges(data) : detail(data)));
  root.append(
    heading("Knowledge", "What was learned here, as agents are told it", button("New entry", add)),
    h(".split", h(".master", h(".toolbar", search.element, bar), list.element), pane.element),
  );
  return ({ id, filters }) => {
    search.sync();
    list.show("view_entries", Object.fromEntries(FILTERS.map((name) => [name, filters[name]])));
    if (id) pane.show("view_entry", { id });
    else pane.show("knowledge_changes");
  };
}
