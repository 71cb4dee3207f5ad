// The store: what it holds, whether that is whole and current, and what looks after it.

import { act } from "../actions.js";
import { bars, columns, legend } from "../charts.js";
import { h } from "../dom.js";
import { age, bytes, counted, isoDay, label, number, sum } from "../format.js";
import { Region } from "../region.js";
import { link } from "../route.js";
import {
  badge,
  button,
  card,
  empty,
  heading,
  kind,
  notes,
  notice,
  prose,
  stat,
  table,
  time,
} from "../widgets.js";

const OUTCOMES = { applied: "good", "dry-run-only": "plain", skipped: "warn", error: "bad" };
const SIZES = [
  { key: "storedChars", name: "Stored", tone: "accent" },
  { key: "savedChars", name: "Saved by compression", tone: "good" },
];
const TREND_DAYS = 30;
const MOST_RUNS = 6;

const ids = (all) => [...new Set(all)].map((id) => `#${id}`).join(", ");

function outcomeOf({ error, repair, dryRunOnly, decision }) {
  if (!repair) return error ?? label(decision.reasons.join("; "));
  const found =
    repair.found.length > 0 && `${dryRunOnly ? "Would repair" : "Repaired"} ${ids(repair.found)}.`;
  const lost = repair.lost.length > 0 && `No backup has the text of ${ids(repair.lost)}.`;
  return [found, lost].filter(Boolean).join(" ") || "Nothing was damaged.";
}

function heal() {
  const done = ({ report }) => outcomeOf(report);
  return act("cortexa_self_heal_trigger", { reason: "from the dashboard" }, { done });
}

function compression({ trend, compaction, audit }) {
  const points = [...trend, { ...compaction, createdAt: Date.now() }];
  const lastOfDay = new Map(points.map((point) => [isoDay(point.createdAt), point]));
  const days = Array.from({ length: TREND_DAYS }, (_, position) => {
    const day = isoDay(new Date().setDate(new Date().getDate() + position + 1 - TREND_DAYS));
    return { day, storedChars: 0, savedChars: 0, ...lastOfDay.get(day) };
  });
  const done = ({ result }) => `Compressed ${counted(result.compacted, "body", "bodies")}.`;
  const compress = () => act("cortexa_compaction_backfill", { dryRun: false }, { done });
  const { compactedRows, totalRows, savedChars } = compaction;
  const compressed = `${number(compactedRows)} of ${counted(totalRows, "revision")}`;
  return card(
    "Size of the bodies",
    legend(SIZES),
    h(".body", columns(days, SIZES, bytes)),
    h(
      "footer",
      h("span.muted", `${compressed} compressed, saving ${bytes(savedChars)}.`),
      audit.compactionOpportunityRate > 0 && button("Compress the rest", compress),
    ),
  );
}

function healing({ recentRuns, nextRunAt }) {
  const run = (each) => [
    time(each.startedAt),
    badge(label(each.outcome.replaceAll("-", " ")), OUTCOMES[each.outcome]),
    outcomeOf(each),
  ];
  const runs = recentRuns.toSorted((a, b) => b.startedAt - a.startedAt).slice(0, MOST_RUNS);
  const schedule = nextRunAt
    ? `The next run is ${age(nextRunAt)}.`
    : "To schedule runs, start the daemon with CORTEXA_SELF_HEAL_ENABLED=true.";
  return card(
    "Self-healing",
    button("Check and repair", heal),
    runs.length > 0
      ? table(["When", "Outcome", "Found"], runs.map(run))
      : h("p.body.muted", "It has not run yet."),
    h("footer.muted", schedule),
  );
}

function copies({ backups }) {
  const copy = (each) => [time(each.at), each.is_personal ? "Personal" : "Project", bytes(each.bytes)];
  return card(
    "Backups",
    button("Back up now", () => act("back_up", {}, { done: "Backed up." })),
    backups.length > 0 && table(["When", "Store", "#Size"], backups.map(copy)),
    h(
      "footer.muted",
      h("p", prose("One is made on each day with a write. `cortex restore` goes back to one.")),
    ),
  );
}

function draw(data) {
  if (!sum(Object.values(data.statuses))) {
    const advice = "The first entry makes it, and from then on it is backed up daily.";
    return [
      notes(data),
      empty("health", "The store is empty", advice, 'cortex remember "Prices are in pence"'),
    ];
  }
  const damaged = data.audit.anomalies.total;
  const listed = (filters, content) => h("a", { href: link("knowledge", null, filters) }, content);
  const kinds = Object.entries(data.kinds).sort(([, a], [, b]) => b - a);
  const statuses = Object.entries(data.statuses).filter(([status, count]) => count && status !== "active");
  const issue = ({ id, title }) =>
    notice("warn", `The body of #${id} is damaged: ${title}`, button("Repair", heal, { key: id }));
  return [
    notes(data),
    h(
      ".stats",
      stat("Active entries", number(data.statuses.active), `${bytes(data.bytes)} on disk`),
      stat(
        "Damaged",
        number(damaged),
        `of ${counted(data.audit.scannedRows, "revision")}`,
        damaged ? "bad" : "good",
      ),
      stat(
        "Code changed",
        number(data.stale),
        listed({ stale: "true" }, "Show the entries"),
        data.stale ? "warn" : "good",
      ),
      stat(
        "Last backup",
        data.backups.length ? age(data.backups[0].at) : "Never",
        "kept outside the workspace",
      ),
    ),
    data.audit.issueSamples.map(issue),
    h(
      ".halves",
      h(
        ".stack",
        card(
          "Entries by kind",
          null,
          h(".body", bars(kinds.map(([name, count]) => [listed({ kind: name }, kind(name)), count]))),
          statuses.length > 0 &&
            h(
              "footer",
              statuses.map(([status, count]) => listed({ status }, `${number(count)} ${status}`)),
            ),
        ),
      ),
      h(".stack", compression(data), healing(data.healing), copies(data)),
    ),
  ];
}

export default function health(root) {
  const page = new Region(".page.stack", draw);
  root.append(heading("Health", "What the store holds, and whether it is whole"), page.element);
  return () => page.show("view_health");
}
