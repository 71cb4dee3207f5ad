// Where the nodes of a graph go. Nothing is random, so the same graph is always drawn the same way.

import { sum } from "../format.js";

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPRING = { length: 46, rounds: 220, gravity: 0.5 };
const CLUSTER_GAP = 56;
const STRONG_USES = 2;

function clustersOf(ids, links) {
  const clusterOf = new Map(ids.map((id) => [id, [id]]));
  for (const { source, target } of links) {
    const [one, other] = [clusterOf.get(source), clusterOf.get(target)];
    if (one === other) continue;
    one.push(...other);
    for (const id of other) clusterOf.set(id, one);
  }
  return [...new Set(clusterOf.values())].sort((a, b) => b.length - a.length);
}

/** All nodes repel and links pull, in ever smaller steps (Fruchterman and Reingold). */
function relaxed(ids, links) {
  const { length, rounds, gravity } = SPRING;
  const points = ids.map((id, turn) => {
    const [radius, angle] = [length * Math.sqrt(turn + 1), turn * GOLDEN_ANGLE];
    return { id, x: radius * Math.cos(angle), y: radius * Math.sin(angle) };
  });
  const byId = new Map(points.map((point) => [point.id, point]));
  const springs = links.filter((link) => byId.has(link.source));
  const push = (one, other, force) => {
    const [x, y] = [one.x - other.x, one.y - other.y];
    const distance = Math.sqrt(x * x + y * y) || 1;
    const strength = force(distance) / distance;
    one.dx += x * strength;
    one.dy += y * strength;
    other.dx -= x * strength;
    other.dy -= y * strength;
  };
  const repulsion = (distance) => length ** 2 / distance;
  const attraction = (distance) => -(distance ** 2) / length;
  for (let left = rounds; left > 0; left--) {
    for (const point of points) Object.assign(point, { dx: -gravity * point.x, dy: -gravity * point.y });
    for (const [position, one] of points.entries()) {
      for (let other = 0; other < position; other++) push(one, points[other], repulsion);
    }
    for (const { source, target } of springs) push(byId.get(source), byId.get(target), attraction);
    for (const point of points) {
      const damping = Math.min(1, (length * left) / rounds / (Math.hypot(point.dx, point.dy) || 1));
      point.x += point.dx * damping;
      point.y += point.dy * damping;
    }
  }
  return points;
}

/** Each id's place. Clusters are laid out apart and shelved, the largest first, in about this `aspect`. */
export function scattered(ids, links, aspect) {
  const boxes = clustersOf(ids, links).map((cluster) => {
    const points = relaxed(cluster, links);
    const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
    const [left, top] = [Math.min(...xs), Math.min(...ys)];
    const [width, height] = [Math.max(...xs) - left + CLUSTER_GAP, Math.max(...ys) - top + CLUSTER_GAP];
    return { points, left, top, width, height };
  });
  const room = Math.sqrt(aspect * sum(boxes.map(({ width, height }) => width * height)));
  const places = new Map();
  let [x, y, bottom] = [0, 0, 0];
  for (const { points, left, top, width, height } of boxes.sort((a, b) => b.height - a.height)) {
    if (x + width / 2 > room) [x, y] = [0, bottom];
    for (const point of points) places.set(point.id, { x: x + point.x - left, y: y + point.y - top });
    x += width;
    bottom = Math.max(bottom, y + height);
  }
  return places;
}

/** Users before what they use, as far as cycles allow: each next is the one that the rest use least. */
export function ordered(names, uses) {
  const [left, order] = [new Set(names), []];
  while (left.size) {
    const among = uses.filter(({ source, target }) => left.has(source) && left.has(target));
    const weight = (end, name) => sum(among.filter((use) => use[end] === name).map((use) => use.weight));
    const usedness = (name) => weight("target", name) / (weight("source", name) + 1);
    const [, next] = [...left].map((name) => [usedness(name), name]).sort(([a], [b]) => a - b)[0];
    order.push(next);
    left.delete(next);
  }
  return order;
}

/** Without the uses that a longer way implies. All lead to a later name of `order`. */
function withoutShortcuts(order, uses) {
  const targetsOf = (name) => uses.filter((use) => use.source === name).map((use) => use.target);
  const below = new Map();
  for (const name of order.toReversed()) {
    below.set(name, new Set(targetsOf(name).flatMap((target) => [target, ...below.get(target)])));
  }
  const isImplied = (use) => targetsOf(use.source).some((other) => below.get(other).has(use.target));
  return new Set(uses.filter((use) => !isImplied(use)));
}

/** Rows of at most `width` names, each below those that use it strongly; and those strong uses. */
export function layered(order, uses, width) {
  const downward = uses.filter(({ source, target }) => order.indexOf(source) < order.indexOf(target));
  const heaviest = (end, name) =>
    downward.filter((use) => use[end] === name).sort((a, b) => b.weight - a.weight);
  const strong = new Set(
    order.flatMap((name) => [
      ...heaviest("source", name).slice(0, STRONG_USES),
      ...heaviest("target", name).slice(0, 1),
    ]),
  );
  const rows = [];
  const isUsed = (name) => uses.some(({ source, target }) => source === name || target === name);
  const usersOf = (name) => [...strong].filter((use) => use.target === name).map((use) => use.source);
  const rowOf = (name) => rows.findIndex((row) => row.includes(name));
  for (const name of order.filter(isUsed)) {
    let level = Math.max(-1, ...usersOf(name).map(rowOf)) + 1;
    while (rows[level]?.length >= width) level++;
    (rows[level] ??= []).push(name);
  }
  // Each goes under the middle of its users, which spares crossings.
  const across = (name) => (rows[rowOf(name)].indexOf(name) + 0.5) / rows[rowOf(name)].length;
  for (const row of rows.slice(1)) {
    const middles = new Map(
      row.map((name) => [name, sum(usersOf(name).map(across)) / usersOf(name).length || 0]),
    );
    row.sort((a, b) => middles.get(a) - middles.get(b));
  }
  const loose = order.filter((name) => !isUsed(name));
  while (loose.length) rows.push(loose.splice(0, width));
  return { rows, strong: withoutShortcuts(order, [...strong]) };
}
