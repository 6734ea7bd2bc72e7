import { here, rewrite } from "../core/address.js";
import { usePoll } from "../core/poll.js";
import { html, useLayoutEffect, useState } from "../core/preact.js";
import { number } from "../text/format.js";

export const PAGE_SIZE = 20;

/**
 * A column is `{title, cell, kind?}`, and a false one is left out. Its kind holds classes of
 * tables.css. On a narrow screen each row becomes a card. Rows past `pageSize` are paged.
 */
export function Table({ label, columns, rows, rowKey, rowClass, pageSize = PAGE_SIZE }) {
  const [wanted, setPage] = useState(0);
  const shown = columns.filter(Boolean);
  const page = Math.min(wanted, Math.max(0, Math.ceil(rows.length / pageSize) - 1));
  const visible = rows.slice(page * pageSize, (page + 1) * pageSize);

  const header = ({ title, kind }) => html`<th scope="col" class=${kind}>
    <span class=${kind === "action" ? "spoken" : undefined}>${title}</span>
  </th>`;
  const line = (row) => html`<tr key=${rowKey(row)} class=${rowClass?.(row)}>
    ${shown.map(({ title, kind, cell }) => html`<td class=${kind} data-title=${title}>${cell(row)}</td>`)}
  </tr>`;
  return html`
    <div class="card rows">
      <table aria-label=${label}>
        <thead><tr>${shown.map(header)}</tr></thead>
        <tbody>${visible.map(line)}</tbody>
      </table>
    </div>
    <${Pager}
      label=${label}
      before=${page * pageSize}
      shown=${visible.length}
      total=${rows.length}
      previous=${page > 0 && (() => setPage(page - 1))}
      next=${(page + 1) * pageSize < rows.length && (() => setPage(page + 1))}
    />`;
}

/** On the first or last page the disabled button stays focusable, so the focus is not lost. */
export function Pager({ label, before, shown, total, previous, next }) {
  if (!previous && !next) return null;
  const turn = (text, action) => html`<button
    type="button" class="small" aria-disabled=${!action} onClick=${action || undefined}
  >${text}</button>`;
  const range = `${number(before + 1)} to ${number(before + shown)}`;
  return html`<div class="pager" role="group" aria-label="Pages of ${label}">
    <span class="muted">${total === undefined ? range : `${range} of ${number(total)}`}</span>
    ${turn("Previous", previous)}${turn("Next", next)}
  </div>`;
}

/**
 * Polls a list that the server pages. `load` takes the paging parameters, and gives `{rows,
 * nextPageToken, totalSize?}`. The poll's data gains `pager`, for a Pager, and `pages`.
 *
 * `pages` holds the tokens that led to this page. It is kept in the address, so that going back or
 * reloading shows the same page. A screen can therefore have only one such list.
 */
export function usePages(load, filters, pageSize = PAGE_SIZE) {
  const search = JSON.stringify(filters);
  const [{ name, parameters }] = useState(here);
  const [trail, setTrail] = useState({ search, tokens: parameters.pages?.split(".") ?? [] });
  const tokens = trail.search === search ? trail.tokens : [];
  const turnTo = (next) => setTrail({ search, tokens: next });
  const pages = tokens.join(".") || undefined;
  useLayoutEffect(() => {
    if (here().parameters.pages !== pages) rewrite(name, (present) => ({ ...present, pages }));
  }, [name, pages]);

  return usePoll(async () => {
    const page = await load({ pageSize, pageToken: tokens.at(-1) });
    const previous = tokens.length > 0 && (() => turnTo(tokens.slice(0, -1)));
    if (!page.rows.length && previous) {
      setTrail((now) => (now === trail ? { search, tokens: tokens.slice(0, -1) } : now));
    }
    const next = page.nextPageToken && (() => turnTo([...tokens, page.nextPageToken]));
    const before = tokens.length * pageSize;
    return {
      ...page,
      pages,
      pager: { before, shown: page.rows.length, total: page.totalSize, previous, next },
    };
  }, [search, tokens]);
}
