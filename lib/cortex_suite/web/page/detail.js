// One entry in full: what it says, why to doubt it, what it is tied to, and what it said before.

import { act, ask } from "./actions.js";
import { diff } from "./diff.js";
import { h, icon } from "./dom.js";
import { byline, edit, flags, statement } from "./entry.js";
import { counted, label, text } from "./format.js";
import { here, link, linkTo } from "./route.js";
import { badge, button, kind, notice, prose, time } from "./widgets.js";

const FROM_THE_OTHER_END = {
  references: "referenced by",
  follows: "followed by",
  supersedes: "superseded by",
  contradicts: "contradicted by",
};

export const section = (title, aside, ...content) =>
  h("section", h("header", h("h3", title), h(".aside", aside)), content);

function retract({ id }) {
  ask({
    title: `Retract #${id}`,
    about: "Agents will no longer be told of it. Its history stays, and you can restore it.",
    fields: [{ name: "reason", label: "Why" }],
    submit: "Retract",
    request: (values) => ["retract", { id, ...values }],
    done: `Retracted #${id}.`,
    undoes: id,
  });
}

function controls({ entry, revision_count: revisions }) {
  const { id } = entry;
  const restore = () => act("restore", { id }, { done: `#${id} is served again.`, undoes: id });
  const undo = () => act("undo", { id }, { done: `Took back the last change to #${id}.` });
  return h(
    ".controls",
    entry.source !== "govern" && button("Edit", () => edit(entry), { shortcut: "e" }),
    entry.status === "active" && button("Retract", () => retract(entry)),
    !["active", "staged"].includes(entry.status) && button("Restore", restore),
    revisions > 1 && button("Undo last change", undo, { style: "quiet" }),
  );
}

function doubts(entry) {
  const { id } = entry;
  const review = (topic) => h("a.button", { href: link("review", null, { topic }) }, "Review");
  const confirm = () => act("confirm", { id }, { done: `Tied #${id} to the code as it is.`, undoes: id });
  const changes = entry.stale.map((each) => each.message).join(";\n");
  const others = entry.alike.map((other) => `#${other}`).join(", ");
  return [
    changes && notice("warn", `The code has changed: ${changes}.`, button("Still holds", confirm)),
    entry.disputed.map((reason) => notice("warn", `Disputed: ${reason}.`, review("dispute"))),
    entry.contested && notice("warn", "It was edited twice at once. Keep one revision in its history."),
    others && notice("plain", `It may repeat or contradict ${others}.`, review("pair")),
    entry.status === "staged" && notice("plain", "It is not served until you accept it.", review("")),
    entry.source === "govern" && notice("plain", `It follows \`${entry.document}\`: edit it there.`),
  ];
}

function anchors({ anchors: all, stale }) {
  const anchor = ({ path, item }) => {
    const drift = stale.find((each) => each.path === path && each.item === item);
    return h("li", item && h("code", item), h("span.path", path), drift && badge(label(drift.what), "warn"));
  };
  return all.length > 0 && section("Tied to the code", null, h("ul.lines", all.map(anchor)));
}

function links({ entry, links: all }) {
  const linked = (other) => {
    const relation = (!other.is_outgoing && FROM_THE_OTHER_END[other.relation]) || other.relation;
    const title = h(
      "a",
      { href: link(here().view === "graph" ? "graph" : "knowledge", other.id) },
      prose(other.title),
    );
    return h("li", h("span.relation", relation.replaceAll("_", " ")), kind(other.kind), title);
  };
  const graph = here().view !== "graph" && h("a", { href: link("graph", entry.id) }, "Show in the graph");
  return all.length > 0 && section("Links", graph, h("ul.lines", all.map(linked)));
}

function history({ entry, revisions, revision_count: count }) {
  const revision = (each) => {
    const parent = revisions.find((other) => each.parents.includes(other.uid));
    const change = (name) => [
      h("h4", label(name)),
      diff(text(parent.content[name]), text(each.content[name])),
    ];
    const keep = () => act("confirm", { id: entry.id, revision: each.uid }, { done: "Kept that revision." });
    return h(
      "li",
      h(
        ".facts",
        h("strong", each.reason || (each.parents.length ? "Revised" : "Recorded")),
        h("span", [each.source, each.author].filter(Boolean).join(": ")),
        time(each.recorded_at),
        each.state === "concurrent" && badge("Concurrent", "warn"),
        entry.contested && each.state && button("Keep this one", keep, { key: each.uid }),
      ),
      parent ? Object.keys(each.changed).map(change) : entry.contested && statement(each.content),
    );
  };
  return section("History", counted(count, "revision"), h("ol.steps", revisions.map(revision)));
}

/** `further` are sections to put after what it says. */
export function detail(data, ...further) {
  const { entry } = data;
  const standing = entry.standing && badge(label(text(entry.standing)), "accent");
  const reads = data.reads > 0 && h("span", `read ${counted(data.reads, "time")}`);
  return h(
    "article.detail",
    h("a.back", { href: linkTo(null) }, icon("back"), "Back"),
    h(
      ".facts",
      byline(entry),
      reads,
      standing,
      flags({ status: entry.status, is_personal: data.is_personal }),
    ),
    h("h2", prose(entry.title)),
    controls(data),
    doubts(entry),
    statement(entry),
    entry.tags.length > 0 &&
      h(
        ".facts",
        entry.tags.map((tag) => badge(tag)),
      ),
    further,
    anchors(entry),
    links(data),
    history(data),
  );
}
