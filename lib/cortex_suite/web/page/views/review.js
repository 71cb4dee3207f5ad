// The inbox: each matter that only the user can settle, with the verdicts that settle it.

import { act, ask } from "../actions.js";
import { fill, h } from "../dom.js";
import { byline, edit, statement } from "../entry.js";
import { label, number, sum } from "../format.js";
import { Region } from "../region.js";
import { here, link } from "../route.js";
import { button, empty, heading, notes, notice, prose, tabs } from "../widgets.js";
import { candidates, governance } from "./governance.js";

const FACT_FIELDS = [
  { name: "text", label: "The fact", type: "lines", required: true, placeholder: "What you saw or read" },
  {
    name: "kind",
    label: "How it is known",
    choices: [
      ["measured", "Measured"],
      ["vendor-doc", "The vendor's documentation"],
      ["paper", "A paper"],
    ],
  },
  { name: "source", label: "Source", required: true, placeholder: "A test, a command or an address" },
  { name: "date", label: "Date", type: "date", required: true, value: new Date().toJSON().slice(0, 10) },
];

const factOf = ({ kind, text, source, date }) => `${kind}: ${text} @ ${source} @ ${date}`;

// Each of these gives a matter's choices, as [text, action, hint].

function grading({ entry: { id } }) {
  const grade = (verdict, outcome) => () => {
    const done = (answer) => `${outcome} #${id}.${answer.turned_off ? " Auto-commit is now off." : ""}`;
    return act("audit", { id, verdict }, { done });
  };
  return [
    ["Right", grade("right", "Kept"), "Keep it"],
    ["Wrong", grade("wrong", "Withdrew"), "Withdraw it"],
    ["Useless", grade("useless", "Withdrew"), "Withdraw it"],
  ];
}

function pairing({ entry, other }) {
  const pair = { new_id: entry.id, old_id: other.id };
  const done = ({ retired }) => (retired ? `Superseded #${retired.id}.` : "Both stay.");
  const resolve = (verdict) => () => act("resolve_pair", { ...pair, verdict }, { done });
  const winners = [
    [entry.id, `The newer, #${entry.id}`],
    [other.id, `The older, #${other.id}`],
  ];
  const conflict = () =>
    ask({
      title: "Settle the conflict",
      fields: [{ name: "winner", label: "Which is right", choices: winners }, ...FACT_FIELDS],
      submit: "Settle",
      request: ({ winner, ...fact }) => [
        "resolve_pair",
        { ...pair, verdict: "conflict", winner, fact: factOf(fact) },
      ],
      done,
    });
  return [
    ["Duplicate", resolve("duplicate"), "Retire the older"],
    ["Refinement", resolve("refinement"), "Retire the older"],
    ["Compatible", resolve("compatible"), "Keep both"],
    ["Conflict…", conflict, "Choose one, on a fact"],
  ];
}

function disputing({ entry: { id } }) {
  const settle = (verdict, submit, done) => () =>
    ask({
      title: `${submit} #${id}`,
      about: "Only a fact ends a dispute.",
      fields: FACT_FIELDS,
      submit,
      request: (fact) => ["settle_dispute", { id, verdict, fact: factOf(fact) }],
      done,
    });
  return [
    ["It holds…", settle("holds", "Uphold", `Upheld #${id}.`)],
    ["It is wrong…", settle("wrong", "Retract", `Retracted #${id}.`)],
  ];
}

function accepting({ entry }) {
  const { id } = entry;
  const outcome = { done: `Accepted #${id}.`, undoes: id };
  const fields = [
    { name: "correct", label: "What to do instead", type: "lines", required: true, isCode: true },
  ];
  const request = (values) => ["crystallize", { id, ...values }];
  const complete = () => ask({ title: `Accept #${id}`, fields, submit: "Accept", request, ...outcome });
  const lacksFix = entry.kind === "trap" && !entry.correct;
  return [
    lacksFix ? ["Accept…", complete] : ["Accept", () => act("crystallize", { id }, outcome)],
    ["Edit…", () => edit(entry)],
    ["Dismiss", () => act("dismiss", { id }, { done: `Dismissed #${id}.`, undoes: id })],
  ];
}

function publishing({ entry }) {
  const given = { name: String(entry.id) };
  const done = ({ files }) => `Published to ${files.join(" and ")}.`;
  return [
    ["Publish", () => act("skill_approve", given, { done }), "Write it to the hosts' skill folders"],
    ["Edit…", () => edit(entry)],
    ["Reject", () => act("skill_reject", given, { done: `Rejected #${entry.id}.`, undoes: entry.id })],
  ];
}

function revisiting({ entry: { id, standing } }) {
  const outcome = { submit: "Save", done: `Updated #${id}.`, undoes: id };
  const next = { name: "revisit_after", label: "Look again after", type: "date" };
  const standings = ["open", "holds", "moved", "retired"].map((name) => [name, label(name)]);
  const retest = () =>
    ask({
      title: `Revisit wall #${id}`,
      fields: [
        { name: "status", label: "The wall", choices: standings, value: standing },
        ...FACT_FIELDS,
        next,
      ],
      request: ({ status, revisit_after, ...fact }) => [
        "update_wall",
        { id, status, revisit_after, evidence: [fact] },
      ],
      ...outcome,
    });
  const request = (values) => ["update_wall", { id, ...values }];
  const postpone = () =>
    ask({ title: `Postpone wall #${id}`, fields: [{ ...next, required: true }], request, ...outcome });
  return [
    ["Record a result…", retest],
    ["Postpone…", postpone],
  ];
}

function closing({ entry: { id } }) {
  const verdicts = [
    ["user_right", "I was"],
    ["agent_right", "The agent was"],
    ["mixed", "Both, in part"],
  ];
  const fields = [
    { name: "verdict", label: "Who was right", choices: verdicts },
    { name: "subject", label: "The true statement", required: true },
    { name: "evidence", label: "What was checked", type: "lines", required: true },
    { name: "wall_id", label: "The wall's id", type: "number", hint: "If it was about a limit." },
  ];
  const request = (values) => ["resolve_challenge", { id, ...values }];
  const done = `Settled #${id}.`;
  return [
    ["Settle…", () => ask({ title: `Settle challenge #${id}`, fields, submit: "Settle", request, done })],
    ["Not a challenge", () => act(...request({ verdict: "not_a_challenge" }), { done })],
  ];
}

const choosing = ({ entry }) => [["Compare the edits", () => location.assign(link("knowledge", entry.id))]];

const TOPICS = {
  audit: ["Audit", "This week's sample of what agents recorded unasked. Is each right?", grading],
  pair: ["Pairs", "So alike that one may repeat, refine or contradict the other.", pairing],
  dispute: ["Disputes", "Served with a warning, until a fact settles them.", disputing],
  proposal: ["Proposals", "Not served until you accept them.", accepting],
  skill: ["Skills", "Drafts of procedures that are worth repeating.", publishing],
  wall: ["Walls due", "Limits whose date for another look has come.", revisiting],
  contested: ["Edited twice", "Two stores changed these at once.", choosing],
  challenge: ["Challenges", "You disputed something, and the agent has not settled it.", closing],
};

const quoted = (entry, role) =>
  h(
    ".quoted",
    h(".facts", role && h("strong", role), byline(entry)),
    h("h3", h("a", { href: link("knowledge", entry.id) }, prose(entry.title))),
    statement(entry),
  );

function matterCard(matter, position) {
  const { topic, entry, other, why } = matter;
  // Keys go by position, so that when one is settled the focus is on the next.
  const choice = ([text, action, title]) =>
    button(text, action, { key: `${topic} ${position} ${text}`, title });
  return h(
    "article.card.matter",
    { tabindex: -1, "data-item": true, "data-key": `${topic} ${position}` },
    other ? h(".pair", quoted(other, "Older"), quoted(entry, "Newer")) : quoted(entry),
    h("footer", TOPICS[topic][2](matter).map(choice), !other && h("span.muted", label(why))),
  );
}

function topicSection(data, topic) {
  const [name, about] = TOPICS[topic];
  const matters = data.matters.filter((each) => each.topic === topic);
  const further = data.counts[topic] - matters.length;
  return h(
    "section.topic",
    { "aria-label": name },
    h("header", h("h2", name), h("p", about)),
    matters.map(matterCard),
    further > 0 && h("p.muted", `${number(further)} more follow as you settle these.`),
  );
}

function drawMatters(data) {
  const chosen = here().filters.topic;
  if (chosen === "governance") return null;
  const topics = Object.keys(TOPICS).filter((topic) => data.counts[topic] && (!chosen || chosen === topic));
  const turnOn = () => act("auto_commit", { state: "on" }, { done: "Auto-commit is on." });
  const advice =
    "As agents work, a weekly sample of what they record comes here, with pairs, disputes and drafts.";
  return [
    notes(data),
    !data.auto_commit &&
      notice("warn", "Auto-commit is off, so markers wait here.", button("Turn it on", turnOn)),
    topics.length
      ? topics.map((topic) => topicSection(data, topic))
      : empty("review", "Nothing awaits you", advice),
  ];
}

export default function review(root) {
  const bar = h(".toolbar");
  let [counts, documents] = [{}, 0];
  function drawTabs() {
    const topics = Object.entries(TOPICS).filter(
      ([topic]) => counts[topic] || topic === here().filters.topic,
    );
    const choices = topics.map(([topic, [name]]) => [topic, name, counts[topic] ?? 0]);
    const all = ["", "All", sum(Object.values(counts))];
    fill(bar, tabs("topic", [all, ...choices, ["governance", "Governance", documents]]));
  }
  const matters = new Region(".stack", (data) => {
    counts = data.counts;
    drawTabs();
    return drawMatters(data);
  });
  const governed = new Region(".stack", (data) => {
    documents = candidates(data).length;
    drawTabs();
    return [undefined, "governance"].includes(here().filters.topic) && governance(data);
  });
  root.append(
    heading("Review", "What only you can settle"),
    bar,
    h(".page", h(".stack.reading", matters.element, governed.element)),
  );
  return () => {
    matters.show("view_review");
    governed.show("govern");
  };
}
