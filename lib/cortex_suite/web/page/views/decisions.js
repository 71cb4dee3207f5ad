// Decisions and rules: when each was made, whether the code still keeps it, and what carried it out.

import { timeline } from "../charts.js";
import { detail, section } from "../detail.js";
import { fill, h } from "../dom.js";
import { row } from "../entry.js";
import { counted, date, sum } from "../format.js";
import { Region } from "../region.js";
import { here, link, linkTo } from "../route.js";
import { badge, empty, heading, notes, notice, pager, place, prose, tabs } from "../widgets.js";

const VERDICTS = {
  ViolatedAt: ["Violated", "bad"],
  CannotProve: ["Cannot prove", "warn"],
  Held: ["Held", "good"],
  Unbound: ["No contract", "plain"],
};
const ORIGINS = { govern: "Documents", conversation: "Conversation", commit: "Commits" };
const SHORT_HASH = 8;
const MOST = { violations: 20, episodes: 30, files: 3 };

const further = (all, most) => all.length > most && h("p.muted", `and ${all.length - most} more`);

function contract({ contract: text, status, violations, checked, reason }) {
  const violation = (each) =>
    h(
      ".violation",
      each.file && place(each),
      h("pre.wrong", each.text || each.what),
      each.commit &&
        h(".facts", h("code", each.commit.slice(0, SHORT_HASH)), each.subject, h("span", each.date)),
    );
  return h(
    ".contract",
    h(".facts", badge(...VERDICTS[status]), h("code", text)),
    violations.slice(0, MOST.violations).map(violation),
    further(violations, MOST.violations),
    h("p.muted", prose(status === "Held" ? `Checked: ${checked}` : reason)),
  );
}

function episode({ at, files, why, commit }) {
  const rest = files.length > MOST.files ? ` and ${files.length - MOST.files} more` : "";
  return h(
    "li",
    h("p", commit?.subject ?? "An edit"),
    h(".facts", commit && h("code", commit.hash.slice(0, SHORT_HASH)), h("span", date(at)), h("span", why)),
    h("span.path", files.slice(0, MOST.files).join(", "), rest),
  );
}

function drawDecision(data) {
  const { verdict, arc } = data;
  const episodes = arc.episodes ?? [];
  const steps = [
    further(episodes, MOST.episodes),
    h("ol.steps", episodes.slice(-MOST.episodes).map(episode)),
  ];
  const entry = { ...data.entry, contracts: verdict.contracts ? null : data.entry.contracts }; // said once
  return detail(
    { ...data, entry },
    section("Verdict", null, verdict.contracts?.map(contract) ?? h("p.muted", prose(verdict.reason))),
    section(
      "Arc",
      "The edits and commits that carried it out",
      arc.episodes ? steps : h("p.muted", arc.reason),
    ),
  );
}

function drawList(data) {
  const advice = "They come from your ADRs, commit messages and conversations, or you record one.";
  const command = 'cortex remember "Store money as integers" --kind decision';
  const hidden = { href: link("knowledge", null, { kind: "decision", status: "archived" }) };
  const marked = (each) =>
    row(
      { ...each, written_at: each.created_at },
      each.verdict !== "Unbound" && badge(...VERDICTS[each.verdict]),
    );
  return [
    notes(data),
    !data.is_on && notice("warn", "Decision memory is off: `cortex config set decisions on`."),
    data.total
      ? [data.decisions.map(marked), pager(data, "decision")]
      : empty("decisions", "No decisions", advice, command),
    data.hidden > 0 &&
      h(".pager", h("a", hidden, `${counted(data.hidden, "more is", "more are")} hidden as noise`)),
  ];
}

const pointOf = (each) => ({
  at: each.created_at,
  lane: ORIGINS[each.source] ?? "Recorded",
  tone: VERDICTS[each.verdict][1],
  href: linkTo(each.id),
  title: `#${each.id} ${each.title}`,
  isCurrent: each.id === here().id,
});

export default function decisions(root) {
  const [strip, bar] = [h(".strip"), h(".toolbar")];
  const list = new Region(".list", (data) => {
    const counts = Object.entries(VERDICTS).map(([name, [text]]) => [
      name.toLowerCase(),
      text,
      data.verdicts[name],
    ]);
    const all = ["", "All", sum(Object.values(data.verdicts))];
    fill(bar, tabs("verdict", [all, ...counts.filter(([, , count]) => count)]));
    fill(strip, data.total > 0 && timeline(data.timeline.map(pointOf)));
    return drawList(data);
  });
  const pane = new Region(".pane", drawDecision);
  root.append(
    heading("Decisions", "Why the code is this way, and whether that still holds"),
    strip,
    h(".split", h(".master", bar, list.element), pane.element),
  );
  return ({ id, filters: { verdict, offset } }) => {
    list.show("view_decisions", { verdict, offset });
    if (id) pane.show("view_decision", { id });
    else pane.clear(h(".empty", h("p", "Choose a decision to see its verdict and its arc.")));
  };
}
