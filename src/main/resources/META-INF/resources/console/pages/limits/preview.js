// Lists the sessions that the typed limits would invalidate. It keeps polling, in the dialog too.

import { get, queryString } from "../../core/api.js";
import { usePoll } from "../../core/poll.js";
import { html } from "../../core/preact.js";
import { useSettled } from "../../parts/filters.js";
import { Callout, Loaded } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { sessionLink } from "../../parts/widgets.js";
import { count, number } from "../../text/format.js";
import { userName } from "../../text/users-text.js";

const ROWS = 5;
const COLUMNS = [
  {
    title: "Session",
    kind: "main name",
    cell: (session) => html`<div>${userName(session.userId)}</div>${sessionLink(session)}`,
  },
  {
    title: "Why",
    kind: "widest whole small",
    cell: ({ problems: [first, ...others] }) =>
      others.length ? `${first.message} And ${number(others.length)} more.` : first.message,
  },
];

export function Preview({ limits }) {
  const typed = String(queryString(limits));
  const settled = useSettled(typed);
  const poll = usePoll(
    () => get("limits/preview", Object.fromEntries(new URLSearchParams(settled))),
    [settled],
  );
  // The last answer may be about limits that were typed earlier.
  const isCurrent = poll.current && settled === typed;
  return html`<${Loaded} poll=${isCurrent ? poll : { error: poll.error }} show=${outcome} />`;
}

function outcome({ brokenSessions, stillInvalid }) {
  const earlier =
    stillInvalid > 0 &&
    html`<p><a href="#/sessions?show=invalid">${count(stillInvalid, "session")}</a> would stay invalid.</p>`;
  if (!brokenSessions.length) {
    return html`<${Callout} kind="good" label="Preview" title="This breaks no session">${earlier}<//>`;
  }
  const title = `This breaks ${count(brokenSessions.length, "session")}`;
  return html`<${Callout} kind="bad" label="Preview" title=${title}>
    <p>Queries that need Python would be refused there. No variable is deleted.</p>
    <${Table}
      label="Broken sessions" columns=${COLUMNS} rows=${brokenSessions} pageSize=${ROWS}
      rowKey=${({ userId, sessionId }) => `${sessionId} ${userId}`}
    />
    ${earlier}
  <//>`;
}
