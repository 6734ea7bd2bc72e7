// What a session's workers print, which the view follows until the reader scrolls up.

import { get } from "../../core/api.js";
import { usePoll } from "../../core/poll.js";
import { html, useLayoutEffect, useRef } from "../../core/preact.js";
import { Empty, Loaded } from "../../parts/states.js";
import { clock, count } from "../../text/format.js";
import { latestState, readableLines } from "../../text/users-text.js";

const MOST_KEPT = 2000;
const FULL_ANSWER = 1000;
const MOST_ANSWERS = 10;

const gapsBefore = ({ restarted, dropped }) =>
  [
    restarted && { gap: "The server restarted here. Lines from just before may be missing." },
    dropped && { gap: `The server dropped ${count(dropped, "line")} here.` },
  ].filter(Boolean);

/** Adds a row to `rows`. A piece of a progress bar replaces the bar's earlier state instead. */
function place(rows, row) {
  const index = row.lineId ? rows.findLastIndex(({ lineId }) => lineId === row.lineId) : -1;
  const earlier = rows[index];
  if (earlier && (earlier.text.endsWith("\r") || row.text.includes("\r"))) {
    rows[index] = { ...row, key: earlier.key, text: latestState(earlier.text + row.text) };
  } else {
    rows.push(row.gap ? row : { ...row, text: latestState(row.text) });
  }
}

/** Adds what is new to the earlier rows. A row is a line, or `{gap}`, which says what is missing. */
async function readOn(path, user, { rows = [], next = 0, made = 0, cut = false } = {}) {
  for (let asked = 0; asked < MOST_ANSWERS; asked++) {
    const answer = await get(`${path}/output`, { user, after: next });
    const added = [...gapsBefore(answer), ...answer.lines];
    if (added.length) rows = [...rows];
    for (const row of added) place(rows, { ...row, key: made++ });
    next = answer.next;
    if (answer.lines.length < FULL_ANSWER) break;
  }
  const isOver = rows.length > MOST_KEPT;
  return { rows: isOver ? rows.slice(-MOST_KEPT) : rows, next, made, cut: cut || isOver };
}

export function Output({ path, user }) {
  const poll = usePoll((earlier) => readOn(path, user, earlier));
  const show = ({ rows, cut }) =>
    rows.length
      ? html`<${Lines} rows=${rows} cut=${cut} />`
      : html`<${Empty} title="Nothing printed yet">
          What a function writes with <code>print()</code> appears within seconds.
        <//>`;
  return html`<${Loaded} poll=${poll} show=${show} />`;
}

function Lines({ rows, cut }) {
  const view = useRef();
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current && rows.length) view.current.scrollTop = view.current.scrollHeight;
  }, [rows]);
  function scrolled({ target }) {
    follows.current = target.scrollHeight - target.scrollTop - target.clientHeight < 24;
  }

  const line = ({ key, gap, time, stream, text }) =>
    gap
      ? html`<p key=${key} class="gap">${gap}</p>`
      : html`<p key=${key} class=${stream}>
          <time datetime=${time}>${clock(time)}</time>
          <span class="stream">${stream === "stderr" ? "err" : "out"}</span>
          <samp>${readableLines(text)}</samp>
        </p>`;
  // A screen reader would otherwise read a flood aloud.
  return html`<div
    ref=${view} class="card listing output" role="log" aria-label="Printed lines" aria-live="off"
    tabindex="0" onScroll=${scrolled}
  >
    ${cut && html`<p class="gap">Only the last ${count(MOST_KEPT, "line")} are shown.</p>`}
    ${rows.map(line)}
  </div>`;
}
