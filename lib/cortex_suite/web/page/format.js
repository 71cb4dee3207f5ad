// Numbers, times and names, as a person reads them.

const LOCALE = "en";
const SPANS = [
  ["y", 365 * 86400],
  ["mo", 30 * 86400],
  ["d", 86400],
  ["h", 3600],
  ["m", 60],
];
const BYTE_UNITS = ["B", "KB", "MB", "GB"];

export const number = (value) => value.toLocaleString(LOCALE, { maximumFractionDigits: 1 });
export const compact = (value) => value.toLocaleString(LOCALE, { notation: "compact" });
export const percent = (share) => `${Math.round(100 * share)}%`;
export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export function bytes(size) {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log10(size || 1) / 3));
  return `${number(size / 1000 ** power)} ${BYTE_UNITS[power]}`;
}

export function age(moment) {
  const seconds = (Date.now() - new Date(moment)) / 1000;
  const [unit, size] = SPANS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  if (!unit) return "just now";
  const span = `${Math.floor(Math.abs(seconds) / size)}${unit}`;
  return seconds > 0 ? `${span} ago` : `in ${span}`;
}

export const day = (moment) =>
  new Date(moment).toLocaleDateString(LOCALE, { month: "short", day: "numeric" });
export const date = (moment) => new Date(moment).toLocaleDateString(LOCALE, { dateStyle: "medium" });

/** As 2026-03-01, in local time. */
export const isoDay = (moment) => new Date(moment).toLocaleDateString("sv");

/** `cheapest_test` becomes "Cheapest test". */
export const label = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** A path keeps its end, which says the most. */
export const clippedPath = (path, most) =>
  path.length > most ? `…${path.slice(1 - most).replace(/^[^/]*(?=\/)/, "")}` : path;

/** Any stored value, since an import may have put anything in a field. */
export function text(value) {
  if (Array.isArray(value)) return value.map(text).join("\n");
  if (value && typeof value === "object") return Object.values(value).map(text).filter(Boolean).join(" · ");
  return String(value ?? "");
}
