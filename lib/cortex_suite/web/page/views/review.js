// The inbox: each matter that only the user can settle, with the verdicts that settle it.

import { act } from "../actions.js";
import { fill, h } from "../dom.js";
import { byline, statement } from "../entry.js";
import { label, number, sum } from "../format.js";
import { Region } from "../region.js";
import { here, link } from "../route.js";
import { badge, button, empty, heading, notes, notice, prose, tabs } from "../widgets.js";
import { candidates, governance } from "./governance.js";
import * as verdicts from "./verdicts.js";

const TOPICS = {
  audit: ["Audit", "This week's sample of what agents recorded unasked. Is each right?", verdicts.grading],
  pair: ["Pairs", "So alike that one may repeat, refine or contradict the other.", verdicts.pairing],
  dispute: ["Disputes", "Served with a warning, until a fact settles them.", verdicts.disputing],
  proposal: ["Proposals", "Not served until you accept them.", verdicts.accepting],
  skill: ["Skills", "Drafts of procedures that are worth repeating.", verdicts.publishing],
  wall: ["Walls due", "Limits whose date for another look has come.", verdicts.revisiting],
  contested: ["Edited twice", "Two stores changed these at once.", verdicts.choosing],
  challenge: ["Challenges", "You disputed something, and the agent has not settled it.", verdicts.closing],
};

const quoted = (entry, role) =>
  h(
    ".quoted",
    h(
      ".facts",
      role && h("strong", role),
      byline(entry),
      entry.stale.length > 0 && badge("Code changed", "warn"),
    ),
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
    h(
      "footer",
      TOPICS[topic][2](matter).map(choice),
      h("span.muted", other ? "The first two retire the older" : label(why)),
    ),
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
      : empty("review", "No entry awaits you", advice),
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
