// Whether any of it helps: one span against the one before, each day, and which mechanisms have run.

import { columns, legend, meter } from "../charts.js";
import { fill, h } from "../dom.js";
import { compact, label, number, percent } from "../format.js";
import { Region } from "../region.js";
import { badge, card, empty, heading, notes, stat, table, tabs, time } from "../widgets.js";

const HEADLINES = {
  green: "Green builds and tests",
  "seen in an earlier session": "Repeated failures",
  "pushes sent": "Pushes sent",
  "markers captured": "Markers captured",
};
const CHARTS = {
  "Builds and tests": [
    { key: "passed", name: "Passed", tone: "good" },
    { key: "failed", name: "Failed", tone: "bad" },
  ],
  "Told and learned": [
    { key: "pushes", name: "Pushes", tone: "accent" },
    { key: "markers", name: "Markers", tone: "good" },
  ],
};
const SPANS = [
  { name: "Now", tone: "accent" },
  { name: "Before", tone: "plain" },
];
const STATES = { live: "good", idle: "warn", never: "plain" };
const BASES =
  "Observed: we saw it. Delivered: a transcript shows that the model got it. " +
  "Self-reported: the agent said so.";

function shown(value, unit) {
  if (value === null) return "–";
  return unit === "share" ? percent(value) : compact(value);
}

function headline({ name, now, before, unit }) {
  return stat(HEADLINES[name.trim()], shown(now, unit), `${shown(before, unit)} before`);
}

function figureRow({ name, basis, now, before, unit }) {
  const top = unit === "share" ? 1 : Math.max(now, before);
  const isPart = name.startsWith(" ");
  return [
    isPart ? h("span.part", name.trim()) : label(name),
    h(".compared", meter(now, top), meter(before, top, "plain")),
    h("strong", shown(now, unit)),
    h("span.muted", shown(before, unit)),
    h("span.muted", basis),
  ];
}

const mechanismRow = ({ name, state, count, last_at: at }) => [
  label(name),
  badge(label(state), STATES[state]),
  count ? number(count) : "",
  at && time(at * 1000),
];

function draw(data) {
  if (
    data.mechanisms.every((each) => !each.count) &&
    data.figures.every((each) => !each.now && !each.before)
  ) {
    const advice =
      "Hooks count builds, failures and what agents were told. Install them, and work a session.";
    return empty("scoreboard", "No hook has run yet", advice, "cortex setup");
  }
  const days = data.days.slice(-2 * data.window_days);
  const chart = ([title, series]) => card(title, legend(series), h(".body", columns(days, series)));
  const figures = table(["Figure", " ", "#Now", "#Before", "Basis"], data.figures.map(figureRow));
  return [
    notes(data),
    h(".stats", data.figures.filter(({ name }) => name.trim() in HEADLINES).map(headline)),
    h(".halves", Object.entries(CHARTS).map(chart)),
    h(
      ".halves",
      card(
        `The last ${data.window_days} days against those before`,
        legend(SPANS),
        figures,
        h("footer.muted", BASES),
      ),
      card(
        "Mechanisms",
        "A silent hook may be a broken one",
        table(["Name", "State", "#Runs", "#Last"], data.mechanisms.map(mechanismRow)),
      ),
    ),
  ];
}

export default function scoreboard(root) {
  const [page, spans] = [new Region(".page.stack", draw), h("div")];
  root.append(
    heading("Scoreboard", "What hooks saw, with no guess at what would have been", spans),
    page.element,
  );
  return ({ filters: { days } }) => {
    fill(
      spans,
      tabs("days", [
        ["7", "7 days"],
        ["", "14 days"],
      ]),
    );
    page.show("view_scoreboard", { window_days: days });
  };
}
