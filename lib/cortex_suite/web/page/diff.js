// What changed between two texts, word by word.

import { h } from "./dom.js";

const MOST_CELLS = 1_000_000; // beyond this, all between the common start and end counts as replaced

const words = (text) => text.match(/[\p{L}\p{N}_]+|\s+|./gsu) ?? [];

/** Each word as ["same" | "del" | "ins", word], by the longest common subsequence. */
function steps(before, after) {
  if (before.length * after.length > MOST_CELLS) {
    return [
      ["del", before.join("")],
      ["ins", after.join("")],
    ];
  }
  const common = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      const skipping = Math.max(common[i + 1][j], common[i][j + 1]);
      common[i][j] = before[i] === after[j] ? common[i + 1][j + 1] + 1 : skipping;
    }
  }
  const found = [];
  for (let i = 0, j = 0; i < before.length || j < after.length;) {
    if (before[i] === after[j]) {
      found.push(["same", before[i++]]);
      j++;
    } else if (i < before.length && common[i][j] === common[i + 1][j]) {
      found.push(["del", before[i++]]);
    } else {
      found.push(["ins", after[j++]]);
    }
  }
  return found;
}

/** Changes that only a space parts are read as one, so that old and new words do not alternate. */
function runs(found) {
  const joined = [];
  for (const [position, [what, word]] of found.entries()) {
    const isWithinChange = joined.at(-1)?.same === undefined && found[position + 1]?.[0] !== "same";
    if (what === "same" && !(word === " " && joined.length && isWithinChange)) {
      joined.push({ same: word });
      continue;
    }
    if (!joined.length || "same" in joined.at(-1)) joined.push({ del: "", ins: "" });
    if (what !== "ins") joined.at(-1).del += word;
    if (what !== "del") joined.at(-1).ins += word;
  }
  return joined;
}

export function diff(beforeText, afterText) {
  const [before, after] = [words(beforeText), words(afterText)];
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end++;
  const middle = (all) => all.slice(start, all.length - end);
  const marked = runs(steps(middle(before), middle(after))).map(
    ({ same, del, ins }) => same ?? [del && h("del", del), ins && h("ins", ins)],
  );
  return h(".diff", after.slice(0, start).join(""), marked, after.slice(after.length - end).join(""));
}
