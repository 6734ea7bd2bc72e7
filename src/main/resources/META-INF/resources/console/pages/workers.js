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

const COLUMNS = [
  { title: "User", kind: "main name", cell: ofSession(({ userId }) => userName(userId)) },
  { title: "Session", cell: ofSession(sessionLink) },
  {
    title: "State",
    cell: ({ state }) =>
      html`<${Badge} kind=${state === "busy" ? "active" : "plain"}>${capitalized(state)}<//>`,
  },
  { title: "Process", kind: "numeric", cell: ({ pid }) => pid },
  { title: "Memory", kind: "numeric", cell: ({ memoryBytes }) => bytes(memoryBytes) },
  { title: "Busy time", kind: "numeric", cell: ({ busyMillis }) => duration(busyMillis) },
];

function Executor({ executorId, warmStarts, coldStarts, evictions, workers }) {
  const title = executorId === "driver" ? "Driver" : `Executor ${executorId}`;
  const largestFirst = workers.toSorted((one, other) => other.memoryBytes - one.memoryBytes);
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
        ? html`<${Table}
            label="Workers of ${title}" columns=${COLUMNS} rows=${largestFirst} rowKey=${({ pid }) => pid}
          />`
        : html`<${Empty} title="No workers">One starts when a query runs a Python function.<//>`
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
      subtitle="The Python processes, the largest first. Memory includes a worker's child processes."
    />
    <${Loaded} poll=${poll} show=${show} />`;
}
