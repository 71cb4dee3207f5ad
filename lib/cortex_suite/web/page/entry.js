// An entry: as a row of a list, as what it says, and as a form.

import { ask, lines } from "./actions.js";
import { h } from "./dom.js";
import { label, text } from "./format.js";
import { here, linkTo } from "./route.js";
import { badge, kind, prose, time } from "./widgets.js";

/** By kind, its `fields` and the one that it is `titled_by`. The daemon tells them at the start. */
export const kinds = {};

const FLAGS = [
  ["stale", "Code changed", "warn"],
  ["disputed", "Disputed", "bad"],
  ["contested", "Edited twice", "warn"],
  ["alike", "In a pair", "plain"],
  ["is_personal", "Personal", "plain"],
];
const CODE_FIELDS = ["wrong", "correct", "contracts", "governs", "uses", "files"];
const FURTHER_FIELDS = [
  ...["contracts", "governs", "evidence", "untested", "revisit_when", "revisit_after"],
  ...["uses", "when_not_to_use", "files"],
];

export const flags = (entry) => [
  entry.status !== "active" && badge(label(entry.status)),
  FLAGS.filter(([name]) => entry[name] === true).map(([, words, tone]) => badge(words, tone)),
];

export function row(entry, ...marks) {
  const attributes = {
    href: linkTo(entry.id),
    "data-key": `entry ${entry.id}`,
    "data-item": true,
    "aria-current": entry.id === here().id,
  };
  const where = h("span.path", entry.place);
  return h(
    "a.row",
    attributes,
    h(".title", { class: entry.status !== "active" && "muted" }, prose(entry.title)),
    h(
      ".facts",
      kind(entry.kind),
      h("span", `#${entry.id}`),
      marks,
      flags(entry),
      where,
      time(entry.written_at),
    ),
  );
}

export const byline = (entry) => [
  kind(entry.kind),
  h("span", `#${entry.id}`),
  h("span", [entry.source, entry.author || text(entry.decided_by)].filter(Boolean).join(": ")),
  time(entry.created_at),
];

/** Its fields, without the one that its title repeats. */
export function statement(entry) {
  const names = new Set([...kinds[entry.kind].fields, "wrong", "correct", "body", ...FURTHER_FIELDS]);
  const field = (name) => {
    const value = text(entry[name]);
    const shown = CODE_FIELDS.includes(name) ? h(`pre.${name}`, value) : h("p", prose(value));
    return [name !== "body" && h("h4", label(name)), shown];
  };
  return h(
    ".statement",
    [...names].filter((name) => ![entry.title, ""].includes(text(entry[name]))).map(field),
  );
}

/** Only the fields that were changed are sent, so another's edit to the rest stands. */
export function edit(entry) {
  const { fields: own, titled_by: titledBy } = kinds[entry.kind];
  const hasOwnTitle = !entry[titledBy] || entry[titledBy] !== entry.title;
  const names = [...(hasOwnTitle ? ["title"] : []), ...own, "body"];
  if (["decision", "rule"].includes(entry.kind)) names.push("contracts");
  const fields = names.map((name) => ({
    name,
    label: label(name),
    value: text(entry[name]),
    type: name === "title" ? "text" : "lines",
    isCode: CODE_FIELDS.includes(name),
    hint: name === "contracts" && "One a line, such as `no import moment`.",
  }));
  ask({
    title: `Edit ${entry.kind} #${entry.id}`,
    fields: [
      ...fields,
      { name: "tags", label: "Tags", value: entry.tags.join(", "), hint: "Separated by commas." },
      { name: "reason", label: "Why", hint: "Kept in its history." },
    ],
    submit: "Save",
    request({ reason, ...values }, changed) {
      const valueOf = (name) => (name === "contracts" ? lines(values[name]) : values[name]);
      const changes = changed.filter((name) => name in values).map((name) => [name, valueOf(name)]);
      return [
        "edit_entry",
        { id: entry.id, changes: Object.fromEntries(changes), reason, seen: entry.updated_at },
      ];
    },
    done: (answer) => (answer.outcome === "unchanged" ? "Nothing was changed." : `Saved #${entry.id}.`),
    undoes: entry.id,
  });
}
