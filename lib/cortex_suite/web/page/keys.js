// The keyboard. Whatever has `data-item` is a stop for j and k, and `aria-keyshortcuts` names its own key.

import { dialog } from "./actions.js";
import { h } from "./dom.js";
import { link, linkTo } from "./route.js";
import { button } from "./widgets.js";

const SETTLING_MS = 120; // a held key passes over rows without opening each
const STEPS = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1 };
const HELP = [
  ["/", "Search"],
  ["j k", "Next and previous in a list; so do the arrows"],
  ["Enter", "Open"],
  ["e", "Edit the open entry"],
  ["1–8", "Go to a view"],
  ["Esc", "Close, or leave the search box"],
  ["?", "These keys"],
];

let opening = null;

export function showKeys() {
  const line = ([keys, meaning]) => [
    h(
      "dt",
      keys.split(" ").map((key) => h("kbd", key)),
    ),
    h("dd", meaning),
  ];
  const close = button("Close", () => element.close());
  const element = dialog("Keyboard shortcuts", h("dl.keys", HELP.map(line)), h("footer", close));
}

function move(step) {
  const items = [...document.querySelectorAll("main [data-item]")];
  const current = document.activeElement.closest("[data-item]") ?? items.find((each) => each.ariaCurrent);
  const next = items[current ? items.indexOf(current) + step : 0];
  if (!next) return;
  next.focus();
  clearTimeout(opening);
  const hasRoomForBoth = next.matches(".split a") && !matchMedia("(width < 900px)").matches;
  if (hasRoomForBoth) opening = setTimeout(() => location.replace(next.getAttribute("href")), SETTLING_MS);
}

/** In this view if it shows a search box, and else in the knowledge. */
function search() {
  const box = () => document.querySelector("input[type=search]");
  if (box()?.checkVisibility()) return box().select();
  addEventListener("hashchange", () => box()?.select(), { once: true });
  location.assign(box() ? linkTo(null) : link("knowledge"));
}

function actionFor({ key, target }) {
  if (target.matches("input[type=search]")) {
    return { ArrowDown: () => move(1), Enter: () => move(1), Escape: () => target.blur() }[key];
  }
  // Outside a list the arrows scroll, as they do anywhere.
  if (target.matches("select") || (key.startsWith("Arrow") && !target.closest("[data-item]"))) return null;
  if (key in STEPS) return () => move(STEPS[key]);
  const owner = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (owner) return () => owner.click();
  return { "/": search, "?": showKeys, Escape: () => location.replace(linkTo(null)) }[key];
}

export function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}
