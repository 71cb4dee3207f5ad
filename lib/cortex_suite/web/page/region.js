// A part of the page that shows one operation's answer, and keeps up with it.

import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { button, notice } from "./widgets.js";

const regions = new Set();

export class Region {
  #request = null;
  #answer = null;
  #underWay = Promise.resolve();
  #isQueued = false;

  constructor(selector, draw) {
    this.element = h(selector);
    this.draw = draw;
    regions.add(this);
  }

  /** Ask, unless this is what it shows already: then the address has changed, so it is only drawn again. */
  show(operation, given = {}) {
    if (JSON.stringify([operation, given]) === JSON.stringify(this.#request)) return this.#redraw();
    this.#request = [operation, given];
    this.#answer = null;
    this.element.setAttribute("aria-busy", true);
    this.refresh();
  }

  /** Stop keeping up, and show this instead. */
  clear(...children) {
    this.#request = this.#answer = null;
    this.element.removeAttribute("aria-busy");
    fill(this.element, children);
  }

  /** One request is under way and at most one waits, so they never pile up behind a slow answer. */
  refresh() {
    if (!this.#isQueued) {
      this.#isQueued = true;
      this.#underWay = this.#underWay.then(() => this.#ask());
    }
    return this.#underWay;
  }

  get settled() {
    return this.#underWay;
  }

  async #ask() {
    this.#isQueued = false;
    const request = this.#request;
    if (!request) return;
    const answer = await call(...request).catch((error) => error);
    if (request !== this.#request) return;
    this.element.removeAttribute("aria-busy");
    this.element.querySelector(":scope > [role=alert]")?.remove();
    if (answer instanceof Error) return this.#complain(answer);
    if (JSON.stringify(answer) === JSON.stringify(this.#answer)) return;
    if (!this.#answer) this.element.scrollTo(0, 0);
    this.#answer = answer;
    this.#redraw();
  }

  #redraw() {
    try {
      if (this.#answer) fill(this.element, this.draw(this.#answer));
    } catch (error) {
      reportError(error);
      this.#answer = null;
      this.#complain(error);
    }
  }

  /** What was shown stays, under the error, unless it answered another question. */
  #complain(error) {
    if (!this.#answer) fill(this.element);
    const retry = button("Try again", () => this.refresh());
    this.element.prepend(notice("bad", error.message, retry));
  }
}

function shown() {
  for (const region of regions) if (!region.element.isConnected) regions.delete(region);
  return [...regions];
}

export const refreshAll = () => Promise.all(shown().map((region) => region.refresh()));

/** Once all that has been asked for is drawn. */
export const settled = () => Promise.all(shown().map((region) => region.settled));
