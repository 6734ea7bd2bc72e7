// Shows text that users chose. Preact escapes markup, and this module exposes invisible characters.

import { html } from "../core/preact.js";

const LONGEST_START = 90;
const LONGEST_END = 30;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours begin with ESC
const COLOURS = /\x1b\[[\d;]*m/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: so do erasing and hiding the cursor
const REDRAWING = /\x1b\[(\d?K|\?25[hl])/g;

const spelled = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;

/** Spells out control and invisible characters. A long name keeps its end, where names differ. */
export function readable(text) {
  const characters = [...text];
  const hidden = characters.length - LONGEST_START - LONGEST_END;
  if (hidden > 1) characters.splice(LONGEST_START, hidden, "…");
  return characters.join("").replace(/\p{C}/gu, spelled);
}

/** The same for a query, a plan or output, which keep their length, lines and tabs. */
export const readableLines = (text) =>
  text
    .replace(COLOURS, "")
    .replace(/\r(?=\n|$)/g, "")
    .replace(/[^\P{C}\n\t]/gu, spelled);

/**
 * What a terminal would show of a printed line: the last text between carriage returns that is not
 * blank. A return at the end stays, since the line's next piece overwrites from there.
 */
export function latestState(line) {
  const states = line.replace(REDRAWING, "").split("\r");
  const latest = states.findLast((state) => state.trim()) ?? states[0];
  return line.endsWith("\r") ? `${latest}\r` : latest;
}

export const absent = (words) => html`<span class="absent">${words}</span>`;

export const usersText = (text, whenEmpty) =>
  text === "" ? absent(whenEmpty) : html`<bdi title=${readable(text)}>${readable(text)}</bdi>`;

export const userName = (userId) => usersText(userId, "(empty user id)");

/** What no user owns belongs to the admins. */
export const ownerName = (owner) => usersText(owner, "the admins");

export const variableName = (name) => html`<code>${usersText(name, "(empty name)")}</code>`;

/** The user id that a field names, or undefined. Quotes keep spaces, and "" is the empty id. */
export function readUser(typed = "") {
  const text = typed.trim();
  return text ? text.replace(/^"(.*)"$/s, "$1") : undefined;
}

/** What to type for that user id. */
export const typedUser = (userId) => (readUser(userId) === userId ? userId : `"${userId}"`);
