import { get } from "../core/api.js";
import { usePoll } from "../core/poll.js";
import { html } from "../core/preact.js";
import { Empty, Loaded } from "../parts/states.js";
import { Table } from "../parts/table.js";
import { Badge, Figures, Heading, Section, sessionLink } from "../parts/widgets.js";
import { bytes, capitalized, duration, number } from "../text/format.js";
import { absent, userName } from "../text/users-text.js";

const ofSession = (show) => (worker) =>
  worker.sessionId === undefined ? absent("none") : show(worker);

const PROCESS = [
  { title: "Process", kind: "numeric", cell: ({ pid }) => pid },
  { title: "Memory", kind: "numeric", cell: ({ memoryBytes }) => bytes(memoryBytes) },
];

const COLUMNS = [
  { title: "User", kind: "main name", cell: ofSession(({ userId }) => userName(userId)) },
  { title: "Session", cell: ofSession(sessionLink) },
  {
    title: "State",
    cell: ({ state }) =>
      html`<${Badge} kind=${state === "busy" ? "active" : "plain"}>${capitalized(state)}<//>`,
  },
  ...PROCESS,
  { title: "Busy time", kind: "numeric", cell: ({ busyMillis }) => duration(busyMillis) },
];

const MOST_OWNERS = 3;

function owners({ sessions }) {
  if (!sessions.length) return absent("any session");
  const owner = (session) => html`<div>${userName(session.userId)} ${sessionLink(session)}</div>`;
  const others = sessions.length - MOST_OWNERS;
  return html`
    ${sessions.slice(0, MOST_OWNERS).map(owner)}
    ${others > 0 && absent(`and ${number(others)} more`)}`;
}

const FORK_COLUMNS = [{ title: "Fork server of", kind: "main name", cell: owners }, ...PROCESS];

function Processes({ label, columns, processes }) {
  const largestFirst = processes.toSorted((one, other) => other.memoryBytes - one.memoryBytes);
  return html`<${Table}
    label=${label} columns=${columns} rows=${largestFirst} rowKey=${({ pid }) => pid}
  />`;
}

function Executor({ executorId, warmStarts, coldStarts, evictions, workers, forkServers }) {
  const title = executorId === "driver" ? "Driver" : `Executor ${executorId}`;
  return html`<${Section} title=${title}>
    <${Figures} figures=${{
      Workers: number(workers.length),
      Busy: number(workers.filter(({ state }) => state === "busy").length),
      "Warm starts": number(warmStarts),
      "Cold starts": number(coldStarts),
      Evictions: number(evictions),
    }} />
    ${
      workers.length
        ? html`<${Processes} label="Workers of ${title}" columns=${COLUMNS} processes=${workers} />`
        : html`<${Empty} title="No workers">One starts when a query runs a Python function.<//>`
    }
    ${
      forkServers.length > 0 &&
      html`<${Processes}
        label="Fork servers of ${title}" columns=${FORK_COLUMNS} processes=${forkServers}
      />`
    }
  <//>`;
}

export function WorkersPage() {
  const poll = usePoll(() => get("workers"));
  const show = ({ executors }) =>
    executors.length
      ? executors.map((one) => html`<${Executor} key=${one.executorId} ...${one} />`)
      : html`<${Empty} title="No executor has reported">Each appears here once it has started.<//>`;
  return html`
    <${Heading}
      title="Workers"
      subtitle="The Python processes, the largest first. A worker's memory includes its child processes, and what it shares with its fork server."
    />
    <${Loaded} poll=${poll} show=${show} />`;
}
