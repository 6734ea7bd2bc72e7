// A table of queries, and what it shares with a query's page.

import { useAccess } from "../core/access.js";
import { address } from "../core/address.js";
import { call, get, queryString } from "../core/api.js";
import { html } from "../core/preact.js";
import { ago, bytes, capitalized, duration, number } from "../text/format.js";
import { readableLines, userName, usersText } from "../text/users-text.js";
import { AskingButton } from "./question.js";
import { Loaded } from "./states.js";
import { Pager, Table, usePages } from "./table.js";
import { Badge } from "./widgets.js";

const KINDS = { running: "active", finished: "good", failed: "bad" };
const WAITS = {
  slot: "for a task slot",
  quota: "under a quota",
  worker: "for a Python worker",
  environment: "for its Python environment",
  client: "for its client",
  data: "for new data",
};
const SUMMARY_LENGTH = 240;

export const queryPath = (queryId) => `queries/${encodeURIComponent(queryId)}`;

/** The words that follow "Waiting". */
export const waitCause = ({ reason }) => WAITS[reason] ?? "";

export const queryState = ({ state, waitingFor }) =>
  waitingFor
    ? html`<${Badge} kind="warn">Waiting<//>`
    : html`<${Badge} kind=${KINDS[state]}>${capitalized(state)}<//>`;

const stateWithCause = (query) => html`
  ${queryState(query)}
  ${query.waitingFor && html` <div class="muted small">${waitCause(query.waitingFor)}</div>`}`;

/** Its session's appName, and below that its tags. */
const labels = ({ appName, tags }) => html`<div class="name">
  ${usersText(appName, "(no name)")}
  ${tags.map((tag) => html`<div class="muted small">${usersText(tag)}</div>`)}
</div>`;

export function summary(text) {
  const line = text.trim().replace(/\s+/g, " ");
  const cut = line.length > SUMMARY_LENGTH ? `${line.slice(0, SUMMARY_LENGTH)}…` : line;
  return readableLines(cut) || "(no text)";
}

export function progress({ state, tasksDone, tasksToDo }) {
  const all = tasksDone + tasksToDo;
  if (!all) return html`<span class="muted">None</span>`;
  if (state === "finished") return number(tasksDone);
  return html`<span class="progress">
    ${number(tasksDone)} of ${number(all)}
    ${state === "running" && html`<progress aria-label="Tasks done" value=${tasksDone} max=${all} />`}
  </span>`;
}

export const queryNoun = ({ kind }) => (kind === "stream" ? "stream" : "query");

export function CancelButton({ query, ...button }) {
  const noun = queryNoun(query);
  const owner = userName(query.userId);
  const effect =
    noun === "stream"
      ? html`It stops, and ${owner} gets no error: <code>awaitTermination()</code> just returns.`
      : html`It fails for ${owner}.`;
  const question = {
    title: `Cancel this ${noun}?`,
    body: html`
      <code class="quoted">${summary(query.text)}</code>
      <p>${effect} The session's other queries go on.</p>`,
    verb: `Cancel ${noun}`,
    no: "Let it run",
    async action() {
      const { state } = await call("POST", `${queryPath(query.queryId)}/cancel`);
      if (state === "cancelled") return `The ${noun} is cancelled.`;
      const text =
        state === "running" ? `The ${noun} is stopping.` : `The ${noun} had already ${state}.`;
      return { kind: "plain", text };
    },
  };
  return html`<${AskingButton} question=${question} ...${button} />`;
}

/** `search` holds the typed filters to go back to, and `empty` stands for an empty table. */
export function QueryList({ label, filters, pageSize, search, showsUser, empty }) {
  const access = useAccess();
  const poll = usePages(
    async (paging) => {
      const page = await get("queries", { ...filters, ...paging });
      return { ...page, rows: page.queries };
    },
    filters,
    pageSize,
  );
  const mayCancel = ({ state, userId }) => state === "running" && access.actsFor(userId);
  const back = search && String(queryString({ ...search, pages: poll.data?.pages }));
  const link = ({ queryId, text }) => html`<a
    class="query" href=${address("query", { id: queryId, search: back || undefined })}
  >${summary(text)}</a>`;
  const cancel = (query) =>
    mayCancel(query) && html`<${CancelButton} query=${query} class="small danger">Cancel<//>`;

  const columns = (rows) => [
    { title: "Query", kind: "main wide", cell: link },
    showsUser && { title: "User", kind: "name", cell: ({ userId }) => userName(userId) },
    { title: "State", cell: stateWithCause },
    { title: "Application", cell: labels },
    { title: "Started", cell: ({ startTime }) => ago(startTime) },
    { title: "Duration", kind: "numeric", cell: (query) => duration(query.durationMillis) },
    { title: "Tasks", kind: "numeric", cell: progress },
    { title: "Task time", kind: "numeric", cell: (query) => duration(query.taskMillis) },
    { title: "Read", kind: "numeric", cell: (query) => bytes(query.inputBytes) },
    rows.some(mayCancel) && { title: "Actions", kind: "action", cell: cancel },
  ];
  const show = ({ rows, pager }) =>
    rows.length
      ? html`
          <${Table} label=${label} columns=${columns(rows)} rows=${rows} rowKey=${(row) => row.queryId} />
          <${Pager} label=${label} ...${pager} />`
      : empty;
  return html`<${Loaded} poll=${poll} show=${show} />`;
}
