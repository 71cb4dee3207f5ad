// The frame: which view is shown, the theme, and keeping up with the stream.

import { call, daemon, listen, signIn, UNAUTHORIZED } from "./api.js";
import { fill, h, icon, narrow } from "./dom.js";
import { kinds } from "./entry.js";
import { age, compact, label } from "./format.js";
import { onKey, showKeys } from "./keys.js";
import { refreshAll, Region } from "./region.js";
import { here, link } from "./route.js";
import boundaries from "./views/boundaries.js";
import decisions from "./views/decisions.js";
import graph from "./views/graph.js";
import health from "./views/health.js";
import knowledge from "./views/knowledge.js";
import modules from "./views/modules.js";
import review from "./views/review.js";
import scoreboard from "./views/scoreboard.js";
import { button, empty, notice } from "./widgets.js";

// A view fills the element that it is given, and returns what to call whenever the address changes.
const VIEWS = { knowledge, review, decisions, graph, modules, boundaries, scoreboard, health };
const GROUPS = { knowledge: "Memory", modules: "Code", scoreboard: "Upkeep" }; // by the first of each
// The least time between refreshes. A working agent's hooks are never quiet, and requests are limited.
const PAUSES_MS = { knowledgeChanged: 2000, activityChanged: 10000 };
const MINUTE_MS = 60000;
const THEME = "cortex.theme";

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const navigation = new Region(".views", drawNavigation);
let shown = { name: null, update: null };

function drawNavigation({ workspace, branch, waiting }) {
  document.title = `${label(shown.name)} · ${workspace} · Cortex`;
  fill(byId("workspace"), workspace);
  fill(byId("branch"), branch && branch !== "main" ? `Memory branch ${branch}` : "Cortex Suite");
  return Object.keys(VIEWS).map((name, position) => {
    const attributes = {
      href: link(name),
      title: `${label(name)} (${position + 1})`, // a narrow window shows only its icon
      "data-key": name,
      "aria-current": name === shown.name && "page",
      "aria-keyshortcuts": position + 1,
    };
    const count = name === "review" && waiting > 0 && h("span.count", compact(waiting));
    return [name in GROUPS && h("small", GROUPS[name]), h("a", attributes, icon(name), label(name), count)];
  });
}

function follow() {
  const route = here();
  const name = Object.hasOwn(VIEWS, route.view) ? route.view : "knowledge";
  if (name !== route.view) history.replaceState(null, "", link(name));
  if (name !== shown.name) {
    const root = h(`.view.${name}`);
    fill(main, root);
    shown = { name, update: VIEWS[name](root) };
  }
  main.classList.toggle("has-entry", here().id !== null);
  shown.update(here());
  navigation.show("view_summary");
}

function refreshOn(event, pauseMs) {
  let [timer, last] = [null, 0];
  daemon.addEventListener(event, () => {
    const refresh = async () => {
      [timer, last] = [null, Date.now()];
      if (!document.hidden) await refreshAll();
    };
    timer ??= setTimeout(refresh, Math.max(0, last + pauseMs - Date.now()));
  });
}

function ageTimes() {
  for (const element of document.querySelectorAll("time")) fill(element, age(element.dateTime));
}

function showSignedOut() {
  const advice = "This page has no valid token. Run this in your workspace, and it opens with one.";
  fill(main, empty("health", "Not signed in", advice, "cortex dashboard"));
  navigation.clear();
  shown = { name: null, update: null };
}

/** A choice that is the system's own is not kept, so the page follows the system again. */
function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (localStorage.getItem(THEME) ?? system) === "dark" ? "light" : "dark";
  if (other === system) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, other);
  applyTheme();
}

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? "";
}

async function start() {
  applyTheme();
  byId("theme").onclick = switchTheme;
  byId("help").onclick = showKeys;
  byId("views").append(navigation.element);
  daemon.addEventListener("signedout", showSignedOut);
  daemon.addEventListener("stream", ({ detail }) => {
    byId("stream").className = detail;
    fill(byId("stream"), detail === "live" ? "Live" : "Reconnecting…");
  });
  addEventListener("hashchange", () => {
    if (shown.name && !location.hash.startsWith("#ticket=")) follow();
    else location.reload(); // to sign in
  });
  if (!(await signIn())) return showSignedOut();

  Object.assign(kinds, (await call("view_kinds")).kinds);

  addEventListener("keydown", onKey);
  narrow.onchange = () => shown.update?.(here());
  document.addEventListener("visibilitychange", () => document.hidden || refreshAll());
  addEventListener("focus", refreshAll); // the stream does not tell of what was saved in an editor
  for (const [event, pauseMs] of Object.entries(PAUSES_MS)) refreshOn(event, pauseMs);
  setInterval(ageTimes, MINUTE_MS);
  follow();
  listen();
}

function showFailure(error) {
  if (error.cause === UNAUTHORIZED) return;
  fill(
    main,
    notice(
      "bad",
      error.message,
      button("Try again", () => location.reload()),
    ),
  );
}

start().catch(showFailure);
