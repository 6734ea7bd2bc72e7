import { useAccess } from "../core/access.js";
import { html } from "../core/preact.js";
import { Choice, ClearFilters, Field, Filters, useFilters } from "../parts/filters.js";
import { QueryList } from "../parts/queries.js";
import { Empty } from "../parts/states.js";
import { Heading } from "../parts/widgets.js";
import { readUser } from "../text/users-text.js";

const STATES = [
  ["", "All"],
  ["running", "Running"],
  ["finished", "Finished"],
  ["failed", "Failed"],
  ["cancelled", "Cancelled"],
];

export function QueriesPage({ parameters }) {
  const { seesAll } = useAccess();
  const { filters, bind, isFiltered, clear } = useFilters("queries", parameters);
  const sought = {
    user: readUser(filters.user),
    sessionId: filters.session?.trim(),
    appName: filters.app?.trim(),
    tag: filters.tag?.trim(),
    state: STATES.find(([state]) => state === filters.state)?.[0],
  };
  const empty = isFiltered
    ? html`<${Empty} title="No query matches">
        A user, an application and a tag have to be whole. <${ClearFilters} clear=${clear} />
      <//>`
    : html`<${Empty} title="No queries yet">A query appears here as soon as it starts.<//>`;
  return html`
    <${Heading}
      title="Queries"
      subtitle=${seesAll ? "What runs and what has run, the newest first." : "Yours, the newest first."}
    />
    <${Filters}>
      ${seesAll && html`<${Field} label="User" placeholder="The exact id" ...${bind("user")} />`}
      <${Field} label="Session" placeholder="The id, or its start" ...${bind("session")} />
      <${Field} label="Application" placeholder="The exact appName" ...${bind("app")} />
      <${Field} label="Tag" placeholder="The exact tag" ...${bind("tag")} />
      <${Choice} label="State" options=${STATES} ...${bind("state")} />
    <//>
    <${QueryList}
      label="Queries" filters=${sought} search=${filters}
      showsUser=${seesAll} empty=${empty}
    />`;
}
