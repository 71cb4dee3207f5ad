// Every element is made here, and a string only ever becomes a text node or an attribute's value.

const SVG = "http://www.w3.org/2000/svg";

/** A window in which the maps need a closer layout. */
export const narrow = matchMedia("(width < 640px)");

const isShown = (child) => child !== null && child !== undefined && child !== false && child !== "";
const flat = (children) => children.flat(Infinity).filter(isShown);

function build(create, selector, content) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag || "div");
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (name === "class") element.classList.add(...flat([value]));
    else if (isShown(value)) element.setAttribute(name, value);
  }
  element.append(...flat(content));
  return element;
}

/** As in `h("a.row", {href}, "text")`. The attributes are optional; false and null children are left out. */
export const h = (selector, ...content) => build((tag) => document.createElement(tag), selector, content);

export const svg = (selector, ...content) =>
  build((tag) => document.createElementNS(SVG, tag), selector, content);

export const icon = (name) =>
  svg("svg.icon", { "aria-hidden": true }, svg("use", { href: `/page/icons.svg#${name}` }));

/** Replace what an element holds. What has a `data-key` keeps its focus, its scroll, and stays open. */
export function fill(element, ...children) {
  const keyed = () => [...element.querySelectorAll("[data-key]")];
  const before = new Map(
    keyed().map((each) => [
      each.dataset.key,
      { open: each.open, left: each.scrollLeft, hasFocus: each === document.activeElement },
    ]),
  );
  element.replaceChildren(...flat(children));
  for (const each of keyed()) {
    const was = before.get(each.dataset.key);
    if (was?.open !== undefined) each.open = was.open;
    if (was?.left) each.scrollLeft = was.left;
    if (was?.hasFocus) each.focus({ preventScroll: true });
  }
}
