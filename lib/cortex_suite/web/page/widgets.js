// The small parts that views are made of. A tone is good, warn, bad, accent or plain.

import { h, icon } from "./dom.js";
import { age, counted, number } from "./format.js";
import { here, linkWith, replaceWith } from "./route.js";

const TYPING_PAUSE_MS = 220;

/** Text in which `backticks` mark code. */
export const prose = (text) =>
  text.split(/`([^`\n]+)`/).map((part, position) => (position % 2 ? h("code", part) : part));

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
export const kind = (name) => h("span.kind", { "data-kind": name }, name);
export const place = ({ file, line }) => h("span.path", line ? `${file}:${line}` : file);

export function time(moment) {
  const at = new Date(moment);
  return h("time", { datetime: at.toJSON(), title: at.toLocaleString() }, age(at));
}

/** A double click counts once, or it would settle the matter that has just moved up as well. */
export function button(text, action, { style = "", key = text, shortcut, title } = {}) {
  async function onclick({ currentTarget, detail: clicks }) {
    if (currentTarget.ariaDisabled || (clicks > 1 && !shortcut)) return;
    currentTarget.ariaDisabled = true;
    await action();
    currentTarget.ariaDisabled = null;
  }
  const attributes = { type: "button", "data-key": key, "aria-keyshortcuts": shortcut, title, onclick };
  return h(`button.${style}`, attributes, text);
}

export const notice = (tone, text, ...actions) =>
  h(`.notice.${tone}`, { role: tone === "bad" && "alert" }, h("p", prose(text)), actions);

export const notes = (data) => data.notes?.map((note) => notice("plain", note));

export const empty = (symbol, title, advice, command) =>
  h(".empty", icon(symbol), h("h2", title), h("p", prose(advice)), command && h("pre", command));

export const heading = (title, about, ...controls) =>
  h("header.heading", h("div", h("h1", title), h("p", about)), controls);

export const card = (title, aside, ...content) =>
  h("section.card", h("header", h("h2", title), h(".aside", aside)), content);

export const stat = (name, value, about, tone = "") =>
  h(".stat", h("span", name), h(`strong.${tone}`, value), h("small", about));

/** `columns` are names; one that starts with # holds numbers. */
export function table(columns, rows) {
  const cell = (tag, content, position) => h(columns[position][0] === "#" ? `${tag}.number` : tag, content);
  const names = columns.map((name, position) => cell("th", name.replace(/^#/, ""), position));
  const body = rows.map((row) =>
    h(
      "tr",
      row.map((content, position) => cell("td", content, position)),
    ),
  );
  const scrolling = { "data-key": `table ${columns}`, tabindex: 0 };
  return h(".scrolls", scrolling, h("table", h("thead", h("tr", names)), h("tbody", body)));
}

/** Links that set one filter. Each choice is [value, text, count]. */
export function tabs(filter, choices, chosen = here().filters[filter] ?? "") {
  const tab = ([value, text, count]) => {
    const href = linkWith({ [filter]: value });
    const attributes = { href, "data-key": `${filter} ${value}`, "aria-current": value === chosen };
    return h("a", attributes, text, count !== undefined && h("span.count", number(count)));
  };
  return h("nav.tabs", { "aria-label": filter, "data-key": `tabs ${filter}` }, choices.map(tab));
}

export function pager({ offset, page_size: size, total }, one, many) {
  const step = (text, to, exists) =>
    exists && h("a.button", { href: linkWith({ offset: to }), "data-key": text }, text);
  const range = total > size ? `${number(offset + 1)}–${number(Math.min(offset + size, total))} of ` : "";
  return h(
    ".pager",
    h("span", range, counted(total, one, many)),
    step("Previous", Math.max(0, offset - size), offset > 0),
    step("Next", offset + size, offset + size < total),
  );
}

/** It is never drawn again, so a refresh cannot take what is being typed. `sync` follows the address. */
export function searchBox(name) {
  let pause = null;
  const input = h("input", { type: "search", "aria-label": name, placeholder: name, spellcheck: "false" });
  function search() {
    clearTimeout(pause);
    pause = null;
    if (input.isConnected) replaceWith(linkWith({ query: input.value.trim() }));
  }
  input.oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(search, TYPING_PAUSE_MS);
  };
  input.onkeydown = ({ key }) => {
    if (pause && ["Enter", "ArrowDown"].includes(key)) search(); // those keys go on to the results
  };
  function sync() {
    const query = here().filters.query ?? "";
    if (!pause && input.value.trim() !== query) input.value = query;
  }
  return { element: h("label.search", icon("search"), input, h("kbd", "/")), sync };
}
