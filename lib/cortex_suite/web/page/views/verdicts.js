// How each matter of the inbox is settled. A function gives its choices, each as [text, action, hint].

import { act, ask } from "../actions.js";
import { edit } from "../entry.js";
import { isoDay, label } from "../format.js";
import { link } from "../route.js";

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
  { name: "date", label: "Date", type: "date", required: true, value: isoDay(Date.now()) },
];

const factOf = ({ kind, text, source, date }) => `${kind}: ${text} @ ${source} @ ${date}`;

export function grading({ entry: { id } }) {
  const grade = (verdict, outcome) => () => {
    const done = (answer) => `${outcome} #${id}.${answer.turned_off ? " Auto-commit is now off." : ""}`;
    return act("audit", { id, verdict }, { done, undoes: verdict !== "right" && id });
  };
  return [
    ["Right", grade("right", "Kept"), "Keep it"],
    ["Wrong", grade("wrong", "Withdrew"), "Withdraw it"],
    ["Useless", grade("useless", "Withdrew"), "Withdraw it"],
  ];
}

export function pairing({ entry, other }) {
  const pair = { new_id: entry.id, old_id: other.id };
  const done = ({ retired }) => (retired ? `Superseded #${retired.id}.` : "Both stay.");
  const resolve = (verdict) => () =>
    act("resolve_pair", { ...pair, verdict }, { done, undoes: verdict !== "compatible" && other.id });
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

export function disputing({ entry: { id } }) {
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

export function accepting({ entry }) {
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

export function publishing({ entry }) {
  const given = { name: String(entry.id) };
  const done = ({ files }) => `Published to ${files.join(" and ")}.`;
  return [
    ["Publish", () => act("skill_approve", given, { done }), "Write it to the hosts' skill folders"],
    ["Edit…", () => edit(entry)],
    ["Reject", () => act("skill_reject", given, { done: `Rejected #${entry.id}.`, undoes: entry.id })],
  ];
}

export function revisiting({ entry: { id, standing } }) {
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

export function closing({ entry: { id } }) {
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

export const choosing = ({ entry }) => [
  ["Compare the edits", () => location.assign(link("knowledge", entry.id))],
];
