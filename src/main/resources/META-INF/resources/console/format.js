// Turns numbers, times and users' text into what a person reads.

import { element } from "./dom.js";

const LONGEST_TEXT = 120;

export const number = (value) => value.toLocaleString("en");

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function bytes(value) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), units.length - 1);
  const scaled = value / 1024 ** power;
  return `${scaled.toLocaleString("en", { maximumFractionDigits: scaled < 10 ? 1 : 0 })} ${units[power]}`;
}

export function duration(millis) {
  if (millis < 1000) return `${millis} ms`;
  const seconds = Math.floor(millis / 1000);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 172_800) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86_400)} days`;
}

export function ago(timestamp) {
  const time = new Date(timestamp);
  const millis = Date.now() - time;
  const text = millis < 5000 ? "just now" : `${duration(millis)} ago`;
  return element("time", { datetime: timestamp, title: time.toLocaleString() }, text);
}

/** Spells out control and invisible characters, which could disguise a name, and cuts it short. */
export function readable(text) {
  const characters = [...text];
  const shown = characters
    .slice(0, LONGEST_TEXT)
    .join("")
    .replace(/\p{C}/gu, (character) => `\\u{${character.codePointAt(0).toString(16)}}`);
  return characters.length > LONGEST_TEXT ? `${shown}…` : shown;
}

export function userText(text, whenEmpty) {
  return text === ""
    ? element("span", { class: "absent" }, whenEmpty)
    : element("bdi", {}, readable(text));
}

export const userName = (userId) => userText(userId, "(empty user id)");

export const variableName = (name) => element("code", {}, userText(name, "(empty name)"));
