import { useAccess } from "../core/access.js";
import { get, orGone } from "../core/api.js";
import { usePoll } from "../core/poll.js";
import { html } from "../core/preact.js";
import {
  CancelButton,
  progress,
  queryNoun,
  queryPath,
  queryState,
  waitCause,
} from "../parts/queries.js";
import { Callout, Empty, Loaded } from "../parts/states.js";
import { Badge, Figures, Heading, Listing, Section, sessionLink } from "../parts/widgets.js";
import { ago, bytes, count, duration, number } from "../text/format.js";
import { readableLines, userName, usersText } from "../text/users-text.js";

const KINDS = { stream: "Stream", schema: "Schema request" };

export function QueryPage({ parameters: { id, search = "" } }) {
  const { seesAll } = useAccess();
  const poll = usePoll(async () => (id ? get(queryPath(id)).catch(orGone) : null));
  const show = (query) =>
    query
      ? html`<${Query} query=${query} />`
      : html`<${Empty} title="This query is not known">
          It may have left the history, whose oldest queries make room for new ones.
          ${!seesAll && " Your token shows only your own."}
        <//>`;
  return html`
    <a class="back" href="#/queries?${search}">← ${search ? "Back to the search" : "All queries"}</a>
    <${Loaded} poll=${poll} show=${show} />`;
}

function tasksNow({ tasksRunning, tasksToDo }) {
  if (!tasksToDo) return "No task runs just now. The server is planning, or sending rows.";
  const waiting = number(tasksToDo - tasksRunning);
  return `${count(tasksRunning, "task")} running, and ${waiting} waiting for a slot.`;
}

function whyNoPlan({ state }) {
  return state === "running" ? "Spark has not made one yet." : "It ended without one.";
}

function Query({ query }) {
  const { actsFor } = useAccess();
  const { state, waitingFor, error, output, plan } = query;
  const isRunning = state === "running";
  return html`
    <${Heading}
      title=${html`${KINDS[query.kind] ?? "Query"} of ${userName(query.userId)}`}
      subtitle=${html`<span class="mono">${query.queryId}</span> in session ${sessionLink(query)}`}
    >
      ${
        isRunning &&
        actsFor(query.userId) &&
        html`<${CancelButton} query=${query} class="danger">Cancel ${queryNoun(query)}<//>`
      }
    <//>
    <p>
      <span class="muted">Application</span> ${usersText(query.appName, "(no name)")}
      ${query.tags.map((tag) => html` <${Badge}>${usersText(tag)}<//>`)}
    </p>
    <${Figures} figures=${{
      State: queryState(query),
      Started: ago(query.startTime),
      Duration: duration(query.durationMillis),
      Tasks: progress(query),
      "Task time": duration(query.taskMillis),
      "In Python": duration(query.pythonMillis),
      Read: bytes(query.inputBytes),
    }} />
    ${
      waitingFor
        ? html`<${Callout} kind="warn" label="Waiting" title="Waiting ${waitCause(waitingFor)}">
            <p>${readableLines(waitingFor.detail)}</p>
          <//>`
        : isRunning && html`<p class="muted">${tasksNow(query)}</p>`
    }
    <${Section} title="Text"><${Listing} label="The query's text" text=${query.text} wraps /><//>
    ${
      error &&
      html`<${Section} title="Error">
        <div class="failure"><${Listing} label="The error's text" text=${error} wraps /></div>
      <//>`
    }
    ${
      output &&
      html`<${Section} title="Output">
        <${Listing} label="The last lines that its functions printed" text=${output} wraps />
      <//>`
    }
    <${Section} title="Plan">
      ${
        plan
          ? html`<${Listing} label="The plan's text" text=${plan} />`
          : html`<${Empty} title="No plan">${whyNoPlan(query)}<//>`
      }
    <//>`;
}
