// Turns numbers and times into what a person reads.

import { html } from "../core/preact.js";

const SIZES = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const EXACT_SIZES = ["kB", "MB", "GB", "TB"].flatMap((decimal, index) => [
  [1000n ** BigInt(index + 1), decimal],
  [1024n ** BigInt(index + 1), SIZES[index + 1]],
]);
const TIMES = [
  [86_400, "d"],
  [3600, "h"],
  [60, "min"],
  [1, "s"],
];

export const number = (value) => value.toLocaleString("en");

export const count = (value, noun, plural = `${noun}s`) =>
  `${number(value)} ${value === 1 ? noun : plural}`;

export const capitalized = (word) => word[0].toUpperCase() + word.slice(1).toLowerCase();

export function bytes(value) {
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), SIZES.length - 1);
  const scaled = value / 1024 ** power;
  const digits = { maximumFractionDigits: scaled < 10 ? 1 : 0 };
  return `${scaled.toLocaleString("en", digits)} ${SIZES[power]}`;
}

/**
 * Uses the largest unit, binary or decimal, that is exact with one digit after the point. There is
 * no comma before a unit, because it could read as a decimal.
 */
export function exactBytes(value) {
  const tenths = BigInt(value) * 10n;
  const unit = EXACT_SIZES.findLast(([size]) => size <= value && tenths % size === 0n);
  if (!unit) return count(value, "byte");
  const [size, name] = unit;
  return `${Number(tenths / size) / 10} ${name}`;
}

function timeParts(seconds) {
  let left = seconds;
  return TIMES.map(([size, unit]) => {
    const whole = Math.floor(left / size);
    left %= size;
    return whole ? `${whole} ${unit}` : "";
  });
}

export const exactSeconds = (seconds) => timeParts(seconds).filter(Boolean).join(" ") || "0 s";

export function duration(millis) {
  if (millis < 1000) return `${millis} ms`;
  if (millis < 10_000) return `${Math.floor(millis / 100) / 10} s`;
  const parts = timeParts(Math.floor(millis / 1000));
  const first = parts.findIndex(Boolean);
  return `${parts[first]} ${parts[first + 1] ?? ""}`.trim();
}

export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");

export function ago(timestamp) {
  const time = new Date(timestamp);
  const seconds = Math.floor((Date.now() - time) / 1000);
  const text = seconds < 5 ? "just now" : `${timeParts(seconds).find(Boolean)} ago`;
  return html`<time datetime=${timestamp} title=${time.toLocaleString()}>${text}</time>`;
}
