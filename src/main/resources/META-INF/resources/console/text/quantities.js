// Reads a number as people type it, with its unit and separators, or says why it cannot.

import { count, exactBytes, exactSeconds, number } from "./format.js";

const units = (...rows) =>
  new Map(rows.flatMap(([factor, names]) => names.split(" ").map((name) => [name, factor])));

export const COUNT = {
  units: units([1000, "k"]),
  example: "200 or 1,000",
  show: number,
  spell: number,
};

// A bare K, M or G is binary, as in the server's settings.
export const SIZE = {
  units: units(
    [1, "b byte bytes"],
    ...[..."kmgt"].flatMap((prefix, index) => [
      [1024 ** (index + 1), `${prefix} ${prefix}i ${prefix}ib`],
      [1000 ** (index + 1), `${prefix}b`],
    ]),
  ),
  example: "128 KiB or 2 GB",
  rounds: true,
  show: exactBytes,
  spell: (value) => withPlain(exactBytes(value), count(value, "byte")),
};

export const TIME = {
  units: units(
    [1, "s sec secs second seconds"],
    [60, "m min mins minute minutes"],
    [3600, "h hr hrs hour hours"],
    [86_400, "d day days"],
  ),
  example: "90 s or 1 h 30 min",
  addsUp: true,
  hasMillis: true,
  show: exactSeconds,
  spell: (value) => (value < 60 ? `${value} s` : `${exactSeconds(value)} (${number(value)} s)`),
};

const withPlain = (shown, plain) => (shown === plain ? shown : `${shown} (${plain})`);

const LONGEST = 40;
const LIFTED = /^(none|no limit|unlimited|off|null)$/;
const TERM = /([\d.,][\d.,'’_ ]*)([a-z]*) ?/gy;
const GROUPED = /^[1-9]\d{0,2}([ ,.'’_])\d{3}(?:\1\d{3})*$/;
const DECIMAL = /^(\d*)[.,](\d+)$/;

class Unreadable extends Error {}

/** Gives `{value}`, which is null for a lifted quota, or `{problem}`, or nothing for a blank. */
export function readQuantity(typed, { kind, min, max, liftable }) {
  const text = typed.normalize("NFKC").trim().toLowerCase().replace(/\s+/g, " ");
  if (!text) return {};
  // Unicode normalization would turn 10³ into 103.
  if (/\p{No}/u.test(typed)) return { problem: "Write it in plain digits, with no power." };
  if (LIFTED.test(text)) {
    return liftable ? { value: null } : { problem: "A limit cannot be lifted. Type a number." };
  }
  try {
    const value = total(text, kind);
    if (value > max) return { problem: `That is too large. The most is ${kind.show(max)}.` };
    if (value < min) return { problem: `The least is ${kind.show(min)}. To lift it, type none.` };
    return { value: Number(value) };
  } catch (error) {
    if (error instanceof Unreadable) return { problem: error.message };
    throw error;
  }
}

function total(text, kind) {
  if (/^[-−–]/.test(text)) throw new Unreadable("It cannot be negative.");
  if (text.length > LONGEST) throw new Unreadable("That is too long for a number.");
  const terms = [...text.matchAll(TERM)];
  const isWhole = terms.map(([all]) => all).join("") === text;
  if (!isWhole || (terms.length > 1 && !(kind.addsUp && terms.every(([, , unit]) => unit)))) {
    throw new Unreadable(`That is no number. Type one like ${kind.example}.`);
  }
  return terms.reduce((sum, [, digits, unit]) => sum + term(digits.trim(), unit, kind), 0n);
}

function term(digits, unit, kind) {
  if (unit && !kind.units.has(unit)) {
    throw new Unreadable(`“${unit}” is no unit here. Type a value like ${kind.example}.`);
  }
  const factor = BigInt(kind.units.get(unit) ?? 1);
  const decimal = digits.match(DECIMAL);
  if (/^\d+$/.test(digits) || GROUPED.test(digits)) {
    // 256.000 bytes can only mean 256,000, but 30.000 s could be 30 or 30,000.
    if (decimal && (factor > 1n || (kind.hasMillis && digits.includes(".")))) {
      throw new Unreadable(`“${digits}” may be a fraction or thousands. Write it another way.`);
    }
    return BigInt(digits.replace(/\D/g, "")) * factor;
  }
  if (!decimal) throw new Unreadable(`“${digits}” is not one number. Groups have three digits.`);
  const scaled = BigInt(decimal[1] + decimal[2]) * factor;
  const divisor = 10n ** BigInt(decimal[2].length);
  if (scaled % divisor && !(kind.rounds && factor > 1n)) {
    throw new Unreadable(`That is no whole number. Type one like ${kind.example}.`);
  }
  return scaled / divisor;
}
