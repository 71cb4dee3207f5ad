// Calls as bands, from where they are made to where they arrive. A call is {from, to, isBroken}.

import { narrow, svg } from "../dom.js";
import { clippedPath, number, sum } from "../format.js";

const WIDE = { width: 1000, left: 280, right: 720, characters: 32 };
const NARROW = { width: 380, left: 150, right: 230, characters: 16 };
const [BAR, GAP] = [6, 15];
const BANDS = { height: 190, thickest: 12, thinnest: 1.5 }; // of all together, and of one call
const MOST_ENDS = 12;
const OTHERS = "(others)";

const frame = () => (narrow.matches ? NARROW : WIDE);
const brokenIn = (calls) => calls.filter((call) => call.isBroken).length;

/** One side's ends. Those with something broken keep their names, and then the busiest. */
function endsOf(calls, side) {
  const ends = [...Map.groupBy(calls, (call) => call[side])].map(([name, own]) => ({ name, calls: own }));
  ends.sort((a, b) => brokenIn(b.calls) - brokenIn(a.calls) || b.calls.length - a.calls.length);
  const rest = ends.splice(MOST_ENDS).flatMap((end) => end.calls);
  return rest.length ? [...ends, { name: OTHERS, calls: rest }] : ends;
}

/** Give each end its `top`, and in `next` where its next band goes. */
function stack(ends, unit, height) {
  let y = (height - sum(ends.map((end) => unit * end.calls.length + GAP)) + GAP) / 2;
  for (const end of ends) {
    end.top = end.next = y;
    y += unit * end.calls.length + GAP;
  }
}

function band(from, to, calls, unit) {
  const { width, left, right } = frame();
  const thickness = unit * calls.length;
  const [start, end] = [from.next + thickness / 2, to.next + thickness / 2];
  from.next += thickness;
  to.next += thickness;
  const attributes = {
    d: `M${left} ${start}C${width / 2} ${start} ${width / 2} ${end} ${right} ${end}`,
    class: calls[0].isBroken ? "bad" : "accent",
    "stroke-width": Math.max(BANDS.thinnest, thickness),
  };
  return svg("path", attributes, svg("title", `${from.name} → ${to.name}: ${number(calls.length)}`));
}

/** `linkFor` gives the address that an end's name leads to. */
export function flow(calls, linkFor) {
  const { width, left, right, characters } = frame();
  const [sources, targets] = [endsOf(calls, "from"), endsOf(calls, "to")];
  const sourceOf = new Map(sources.flatMap((end, rank) => end.calls.map((call) => [call, rank])));
  // Each target goes across from the middle of its sources, which spares crossings.
  const middle = (end) => sum(end.calls.map((call) => sourceOf.get(call))) / end.calls.length;
  targets.sort((a, b) => middle(a) - middle(b));

  const unit = Math.min(BANDS.thickest, BANDS.height / calls.length);
  const height = unit * calls.length + GAP * Math.max(sources.length, targets.length);
  for (const ends of [sources, targets]) stack(ends, unit, height);
  const bands = sources.map((from, rank) =>
    targets.map((to) => {
      const between = to.calls.filter((call) => sourceOf.get(call) === rank);
      return [...Map.groupBy(between, (call) => call.isBroken).values()].map((own) =>
        band(from, to, own, unit),
      );
    }),
  );
  const drawEnd = ({ name, calls: own, top }, x, textX, anchor) => {
    const size = Math.max(BANDS.thinnest, unit * own.length);
    const text = [clippedPath(name, characters), svg("tspan", ` ${number(own.length)}`)];
    return svg(
      "a",
      {
        href: name !== OTHERS && linkFor(name),
        class: brokenIn(own) === own.length && "bad",
        "data-key": x + name,
      },
      svg("title", name),
      svg("rect", { x, y: top, width: BAR, height: size }),
      svg("text", { x: textX, y: top + size / 2, "text-anchor": anchor }, text),
    );
  };
  const ends = [
    sources.map((end) => drawEnd(end, left - BAR, left - 2 * BAR, "end")),
    targets.map((end) => drawEnd(end, right, right + 2 * BAR, "start")),
  ];
  return svg("svg.flow", { viewBox: `0 0 ${width} ${height}` }, bands, ends);
}
