import { useAccess } from "../core/access.js";
import { get, queryString } from "../core/api.js";
import { html } from "../core/preact.js";
import { Choice, ClearFilters, Field, Filters, useFilters } from "../parts/filters.js";
import { Empty, Loaded } from "../parts/states.js";
import { Pager, Table, usePages } from "../parts/table.js";
import { Badge, Heading, sessionLink, validity } from "../parts/widgets.js";
import { ago, bytes, count, number } from "../text/format.js";
import { readUser, userName } from "../text/users-text.js";

const SHOWN = [
  ["", "All"],
  ["running", "Running"],
  ["invalid", "Invalid"],
];

/** The API's parameters for the filters as they were typed. */
export function sessionSearch({ search, user, variable, fingerprint, show }) {
  return {
    search: search?.trim(),
    user: readUser(user),
    variable: variable?.trim().replace(/^spark\.pythonWorkerEnv\./, ""),
    fingerprint: fingerprint?.trim().toLowerCase(),
    running: show === "running" ? true : undefined,
    valid: show === "invalid" ? false : undefined,
  };
}

// A malformed fingerprint may be a pasted secret, so keep it out of URLs and the browser's history.
const isWellFormed = ({ fingerprint }) => !fingerprint || /^\s*[0-9a-f]{16}\s*$/i.test(fingerprint);

export function activity({ runningOperations, stored }) {
  if (runningOperations)
    return html`<${Badge} kind="active">${number(runningOperations)} running<//>`;
  return stored
    ? html`<span title="Kept through a restart, and not used since"><${Badge}>Stored<//></span>`
    : html`<span class="muted">Idle</span>`;
}

const environment = ({ valid, retainedCount }) => html`<span class="badges">
  ${validity(valid)}
  ${retainedCount > 0 && html`<${Badge} kind="warn">${count(retainedCount, "old value")} in use<//>`}
</span>`;

export function SessionsPage({ parameters }) {
  const { seesAll } = useAccess();
  const { filters, bind, isFiltered, clear } = useFilters("sessions", parameters, isWellFormed);
  const poll = usePages(async (paging) => {
    if (!isWellFormed(filters)) return { rows: [] };
    const page = await get("sessions", { ...sessionSearch(filters), ...paging });
    return { ...page, rows: page.sessions, filters, isFiltered };
  }, filters);

  const columns = (search) => [
    seesAll && { title: "User", kind: "main name", cell: ({ userId }) => userName(userId) },
    { title: "Session", cell: (session) => sessionLink(session, search) },
    { title: "Started", cell: (session) => ago(session.startTime) },
    { title: "Last used", cell: (session) => ago(session.lastAccessTime) },
    { title: "Activity", cell: activity },
    { title: "Variables", kind: "numeric", cell: (session) => number(session.variableCount) },
    { title: "Size", kind: "numeric", cell: (session) => bytes(session.totalSizeBytes) },
    { title: "Environment", cell: environment },
  ];
  const key = ({ sessionId, userId }) => `${sessionId} ${userId}`;

  function show({ rows, pager, pages, totalSize, ...loaded }) {
    if (!isWellFormed(filters)) {
      return html`<${Empty} title="That is no fingerprint">
        One has 16 hexadecimal digits. Open a session, and click one of its variables' fingerprints.
      <//>`;
    }
    if (!rows.length) return isFiltered ? noMatch(clear) : noSessions();
    const search = String(queryString({ ...loaded.filters, pages }));
    return html`
      <p class="muted total">${count(totalSize, loaded.isFiltered ? "matching session" : "session")}</p>
      <${Table} label="Sessions" columns=${columns(search)} rows=${rows} rowKey=${key} />
      <${Pager} label="Sessions" ...${pager} />`;
  }

  return html`
    <${Heading}
      title="Sessions"
      subtitle=${seesAll ? "Who is connected, and what their Python workers are given." : "Your own."}
    />
    <${Filters}>
      <${Field}
        label=${seesAll ? "User or session" : "Session"} placeholder="Any part of an id"
        ...${bind("search")}
      />
      ${seesAll && html`<${Field} label="Exact user" placeholder="The whole id" ...${bind("user")} />`}
      <${Field} label="Holds the variable" placeholder="Its exact name" ...${bind("variable")} />
      <${Field} label="Holds the fingerprint" placeholder="Never the value" ...${bind("fingerprint")} />
      <${Choice} label="Show" options=${SHOWN} ...${bind("show")} />
    <//>
    <${Loaded} poll=${poll} show=${show} />`;
}

const noMatch = (clear) =>
  html`<${Empty} title="No session matches"><${ClearFilters} clear=${clear} /><//>`;

const noSessions = () => html`<${Empty} title="No sessions yet">
  A session appears here once a client has used it, as with <code>SparkSession.builder.remote("sc://…")</code>.
<//>`;
