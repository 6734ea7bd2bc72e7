// Charts made of plain elements. Screen readers skip them, and read the figures beside them.

import { html } from "../core/preact.js";

const COLOURS = 6;
const MOST_CELLS = 48;

/** The class that colours the series at this index. The later ones share a grey. */
export const series = (index) => `series-${index < COLOURS ? index : "other"}`;

export function Bar({ value, most }) {
  const width = `${most > 0 ? (100 * value) / most : 0}%`;
  return html`<span class="bar" aria-hidden="true">
    ${value > 0 && html`<span style=${{ width }} />`}
  </span>`;
}

/** Parts of a whole, each `{size, colour, title}`. A small whole shows each of its units. */
export function Shares({ parts, label }) {
  const filled = parts.filter(({ size }) => size > 0);
  const cells =
    filled.reduce((sum, { size }) => sum + size, 0) > MOST_CELLS
      ? filled
      : filled.flatMap((part) => Array(part.size).fill({ ...part, size: 1 }));
  const cell = ({ size, colour, title }) =>
    html`<span class=${colour} title=${title} style=${{ flexGrow: size }} />`;
  return html`<div class="shares" role="img" aria-label=${label}>${cells.map(cell)}</div>`;
}
