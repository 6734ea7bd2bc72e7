// Lists the running queries that a new query time would cancel. It keeps polling, in the dialog too.

import { get } from "../../core/api.js";
import { usePoll } from "../../core/poll.js";
import { html } from "../../core/preact.js";
import { summary } from "../../parts/queries.js";
import { Callout, Loaded } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { count, duration } from "../../text/format.js";
import { userName } from "../../text/users-text.js";

const ROWS = 5;
const COLUMNS = [
  { title: "User", kind: "main name", cell: ({ userId }) => userName(userId) },
  { title: "Query", kind: "widest whole small", cell: ({ text }) => summary(text) },
  { title: "Duration", kind: "numeric", cell: (query) => duration(query.durationMillis) },
];

async function runningQueries(pageToken) {
  const page = await get("queries", { state: "running", pageSize: 1000, pageToken });
  const rest = page.nextPageToken ? await runningQueries(page.nextPageToken) : [];
  return [...page.queries, ...rest];
}

/** The `preview` of a form for quotas. `binds(userId)` tells whether its query time is that user's. */
export function overduePreview(binds) {
  return ({ maxQuerySeconds }) =>
    maxQuerySeconds != null && html`<${Overdue} seconds=${maxQuerySeconds} binds=${binds} />`;
}

function Overdue({ seconds, binds }) {
  const poll = usePoll(() => runningQueries());
  const isBound = ({ kind, userId }) => kind !== "stream" && binds(userId);
  const show = (queries) => outcome(queries.filter(isBound), seconds);
  return html`<${Loaded} poll=${poll} show=${show} />`;
}

function outcome(running, seconds) {
  const overdue = running.filter(({ durationMillis }) => durationMillis >= seconds * 1000);
  const younger = running.length - overdue.length;
  const later =
    younger > 0 &&
    html`<p>${count(younger, "running query", "running queries")} would be cancelled on reaching it.</p>`;
  if (!overdue.length) {
    return html`<${Callout} kind="good" label="Preview" title="No running query is past this time">
      ${later}
    <//>`;
  }
  const title = `${count(overdue.length, "running query is", "running queries are")} past this time`;
  return html`<${Callout} kind="bad" label="Preview" title=${title}>
    <p>Each is cancelled at once, unless it waits for a stream or a stream's function sent it.</p>
    <${Table}
      label="Overdue queries" columns=${COLUMNS} rows=${overdue} pageSize=${ROWS}
      rowKey=${({ queryId }) => queryId}
    />
    ${later}
  <//>`;
}
