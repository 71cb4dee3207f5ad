// The inbox's last part: the ADRs and rule files that could govern, and those that do.

import { act, ask, lines } from "../actions.js";
import { h } from "../dom.js";
import { counted, label } from "../format.js";
import { badge, button, notes, notice, prose } from "../widgets.js";

const TYPES = { adr: "ADR", agent_rule: "Agent rule", standing_rule: "Standing rule" };

const documentsIn = (data) => data.documents.filter((each) => each.type in TYPES || each.refusal);
const nameOf = ({ path, row }) => (row ? `${path}#${row}` : path);

const isCandidate = (each) => !(each.is_governed || each.is_removed || each.refusal);

export const candidates = (data) => documentsIn(data).filter(isCandidate);

function assert(path = "") {
  ask({
    title: "Govern a document",
    about: "It becomes an entry that follows the file. What was asserted of it before stays.",
    fields: [
      {
        name: "path",
        label: "Path",
        value: path,
        required: true,
        isCode: true,
        placeholder: "docs/style.md",
      },
      { name: "type", label: "Category", choices: [["", "What it reads as"], ...Object.entries(TYPES)] },
      { name: "guidance", label: "Guidance", type: "lines", hint: "Told to the agent before the text." },
      { name: "scope", label: "Scope", isCode: true, placeholder: "path:apps/api/**, lang:go" },
      { name: "contracts", label: "Contracts", type: "lines", isCode: true, placeholder: "no import moment" },
      { name: "ban", label: "It is a ban: a hard constraint", type: "checkbox" },
    ],
    submit: "Govern",
    request: (values) => ["govern_add", { ...values, contracts: lines(values.contracts) }],
    done: "It is governed.",
  });
}

function confirm(documents) {
  const paths = [...new Set(documents.map((each) => each.path))];
  const done = ({ counts }) => {
    const refused = counts.refused ? ` ${counted(counts.refused, "was", "were")} refused.` : "";
    return `Confirmed ${counted(paths.length, "document")}.${refused}`;
  };
  return act("govern", { paths, accept_all: true }, { done });
}

const dismiss = ({ path }) => act("govern_dismiss", { path }, { done: `Set ${path} aside.` });

function remove({ path }) {
  ask({
    title: `Stop governing by ${path}`,
    about: "Its entries are retracted, and what you asserted of it is forgotten. The file stays.",
    submit: "Remove",
    request: () => ["govern_remove", { path }],
    done: `${path} no longer governs.`,
  });
}

function documentRow(each) {
  const name = nameOf(each);
  const control = (text, action, style) => button(text, action, { style, key: `${text} ${name}` });
  const enforce = (contract) => () =>
    act("govern_add", { path: name, contracts: [contract] }, { done: "Asserted." });

  return h(
    "li.document",
    { tabindex: -1, "data-item": true, "data-key": name },
    h(
      "div",
      h(".title", prose(each.title || name)),
      h(
        ".facts",
        h("span", TYPES[each.type]),
        each.status && badge(label(each.status), each.is_in_force ? "good" : "plain"),
        each.is_ban && badge("Ban", "bad"),
        h("span.path", name),
      ),
      each.refusal && notice("warn", `Refused: ${each.refusal}`),
      [...each.governs, ...each.contracts].map((text) => h("code", text)),
      each.proposed.map(({ contract }) =>
        h(".facts", "Proposed:", h("code", contract), control("Enforce", enforce(contract), "quiet")),
      ),
    ),
    h(
      ".controls",
      control(each.is_removed ? "Add…" : "Amend…", () => assert(name), "quiet"),
      !(each.is_governed || each.is_removed) && control("Dismiss", () => dismiss(each), "quiet"),
      isCandidate(each) && control("Confirm", () => confirm([each])),
      each.is_governed && control("Remove…", () => remove(each), "quiet"),
    ),
  );
}

export function governance(data) {
  const governed = documentsIn(data).filter((each) => each.is_governed);
  const setAside = documentsIn(data).filter((each) => each.is_removed);
  const others = documentsIn(data).filter((each) => !(each.is_governed || each.is_removed));
  const waiting = candidates(data);
  const list = (title, documents, ...controls) =>
    h(".card", h("header", h("h3", title), h(".controls", controls)), h("ul", documents.map(documentRow)));
  const untracked = `Left out until you add them, as git does not track them: ${data.untracked.join(", ")}`;
  return h(
    "section.topic",
    { "aria-label": "Governance" },
    h(
      "header",
      h("h2", "Governance"),
      h("p", "Once confirmed, an ADR or a rule file is recalled, and its contracts are checked."),
      button("Add a document…", () => assert()),
    ),
    notes(data),
    data.untracked.length > 0 && notice("plain", untracked),
    others.length > 0 &&
      list("Candidates", others, waiting.length > 1 && button("Confirm all", () => confirm(waiting))),
    governed.length > 0 && list("Governed", governed),
    setAside.length > 0 && list("Set aside", setAside),
    !documentsIn(data).length &&
      notice("plain", "None was found. Commit an ADR in `docs/adr`, or add any document."),
  );
}
