import { call, latest } from "./api.js";
import { element, update } from "./dom.js";
import { bytes, duration, number, userName } from "./format.js";
import { badge, emptyState, figures, heading, sessionLink, table } from "./widgets.js";

const capitalized = (word) => word[0].toUpperCase() + word.slice(1);
const none = () => element("span", { class: "absent" }, "none");
const COLUMNS = [
  { title: "User", cell: ({ userId }) => (userId === undefined ? none() : userName(userId)) },
  { title: "Session", cell: (worker) => (worker.sessionId === undefined ? none() : sessionLink(worker)) },
  { title: "State", cell: ({ state }) => badge(state === "busy" ? "active" : "plain", capitalized(state)) },
  { title: "Process", numeric: true, cell: ({ pid }) => String(pid) },
  { title: "Memory", numeric: true, cell: ({ memoryBytes }) => bytes(memoryBytes) },
  { title: "Busy time", numeric: true, cell: ({ busyMillis }) => duration(busyMillis) },
];

function executorSection({ executorId, warmStarts, coldStarts, evictions, workers }) {
  const title = executorId === "driver" ? "Driver" : `Executor ${executorId}`;
  const largestFirst = [...workers].sort((one, other) => other.memoryBytes - one.memoryBytes);
  return element(
    "section",
    { class: "stack", "data-key": executorId },
    element("h2", {}, title),
    figures({
      Workers: number(workers.length),
      Busy: number(workers.filter(({ state }) => state === "busy").length),
      "Warm starts": number(warmStarts),
      "Cold starts": number(coldStarts),
      Evictions: number(evictions),
    }),
    workers.length
      ? table(`Workers of ${title}`, COLUMNS, largestFirst, ({ pid }) => pid)
      : emptyState("No workers", "One starts when a query runs a Python function."),
  );
}

export function workersPage() {
  const region = element("div", { class: "stack wide" });
  const show = ({ executors }) =>
    update(
      region,
      executors.length
        ? executors.map(executorSection)
        : emptyState("No executor has reported", "Executors appear here once they have started."),
    );
  return {
    title: "Workers",
    tab: "#/workers",
    content: [heading("Workers", "The Python processes of each executor, the largest first."), region],
    load: latest(() => call("GET", "workers"), show),
  };
}
