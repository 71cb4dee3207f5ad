// A part of the page that shows one operation's answer, and keeps up with it.

import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { button, notice } from "./widgets.js";

const regions = new Set();

export class Region {
  #request = null;
  #answer = null;
  #turn = 0;

  constructor(selector, draw) {
    this.element = h(selector);
    this.draw = draw;
    regions.add(this);
  }

  /** Ask, unless this is what it shows already: then the address has changed, so it is only drawn again. */
  show(operation, given = {}) {
    if (JSON.stringify([operation, given]) === JSON.stringify(this.#request)) return this.redraw();
    this.#request = [operation, given];
    this.#answer = null;
    this.element.setAttribute("aria-busy", true);
    return this.refresh().then(() => this.element.scrollTo(0, 0));
  }

  /** Stop keeping up, and show this instead. */
  clear(...children) {
    this.#request = this.#answer = null;
    this.#turn += 1;
    this.element.removeAttribute("aria-busy");
    fill(this.element, children);
  }

  redraw() {
    if (this.#answer) fill(this.element, this.draw(this.#answer));
  }

  async refresh() {
    if (!this.#request) return;
    const turn = ++this.#turn;
    const answer = await call(...this.#request).catch((error) => error);
    if (turn !== this.#turn) return; // a later question has overtaken this one
    this.element.removeAttribute("aria-busy");
    const complaint = this.element.querySelector(":scope > [role=alert]");
    complaint?.remove();
    if (answer instanceof Error) {
      // What was shown stays, under the error, unless it answered another question.
      if (!this.#answer) fill(this.element);
      this.element.prepend(
        notice(
          "bad",
          answer.message,
          button("Try again", () => this.refresh()),
        ),
      );
    } else if (JSON.stringify(answer) !== JSON.stringify(this.#answer)) {
      this.#answer = answer;
      this.redraw();
    }
  }
}

export function refreshAll() {
  for (const region of regions) if (!region.element.isConnected) regions.delete(region);
  return Promise.all([...regions].map((region) => region.refresh()));
}
