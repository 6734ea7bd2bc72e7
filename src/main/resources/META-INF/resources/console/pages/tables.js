// The tables that the caller has a right on, and one table's grants. Changes are made in SQL.

import { address } from "../core/address.js";
import { get, orGone } from "../core/api.js";
import { usePoll } from "../core/poll.js";
import { html } from "../core/preact.js";
import { ClearFilters, Field, Filters, useFilters } from "../parts/filters.js";
import { Empty, Loaded } from "../parts/states.js";
import { Pager, Table, usePages } from "../parts/table.js";
import { Badge, Heading, Listing, Section } from "../parts/widgets.js";
import { ago, capitalized } from "../text/format.js";
import { absent, ownerName, userName, usersText } from "../text/users-text.js";

const fullName = ({ database, name }) => `${database}.${name}`;
const quoted = (name) => (/^\w+$/.test(name) ? name : `\`${name.replaceAll("`", "``")}\``);

const lastWrite = ({ lastWriter, lastWriteTime }) =>
  lastWriteTime
    ? html`${ago(lastWriteTime)}${lastWriter !== undefined && html` by ${userName(lastWriter)}`}`
    : absent("none known");

export function TablesPage({ parameters }) {
  const { filters, bind, isFiltered, clear } = useFilters("tables", parameters);
  const poll = usePages(async (paging) => {
    const page = await get("tables", { search: filters.search?.trim(), ...paging });
    return { ...page, rows: page.tables };
  }, filters);

  const title = ({ database, name, comment }) => html`
    <a href=${address("table", { database, name, search: filters.search })}
      >${usersText(fullName({ database, name }))}</a>
    ${comment && html`<div class="muted small">${usersText(comment)}</div>`}`;
  const columns = [
    { title: "Table", kind: "main wide", cell: title },
    { title: "Format", cell: ({ format }) => html`<${Badge}>${usersText(format, "unknown")}<//>` },
    { title: "Owner", kind: "name", cell: ({ owner }) => ownerName(owner) },
    { title: "Last write", kind: "name whole", cell: lastWrite },
  ];
  function show({ rows, pager }) {
    if (rows.length) {
      return html`
        <${Table} label="Tables" columns=${columns} rows=${rows} rowKey=${fullName} />
        <${Pager} label="Tables" ...${pager} />`;
    }
    return isFiltered
      ? html`<${Empty} title="No table matches"><${ClearFilters} clear=${clear} /><//>`
      : html`<${Empty} title="No tables yet">Yours appear here, and those that are granted to you.<//>`;
  }
  return html`
    <${Heading} title="Tables" subtitle="The tables and views that you have a right on. Open one for its grants." />
    <${Filters}>
      <${Field} label="Table" placeholder="Any part of database.name" ...${bind("search")} />
    <//>
    <${Loaded} poll=${poll} show=${show} />`;
}

const GRANT_COLUMNS = [
  { title: "User or group", kind: "main name", cell: ({ principal }) => userName(principal) },
  { title: "Privilege", cell: ({ privilege }) => html`<${Badge}>${privilege}<//>` },
  {
    title: "Granted on",
    kind: "wide whole",
    cell: ({ objectType, objectName }) => html`${capitalized(objectType)} ${usersText(objectName)}`,
  },
];

export function TablePage({ parameters: { database = "", name = "", search } }) {
  const path = ["tables", ...[database, name].map(encodeURIComponent), "grants"].join("/");
  const poll = usePoll(() => get(path).catch(orGone), [path]);
  const target = `TABLE ${quoted(database)}.${quoted(name)}`;
  const statements = `GRANT SELECT ON ${target} TO \`NAME\`;\nREVOKE SELECT ON ${target} FROM \`NAME\`;`;

  function show(answer) {
    if (!answer) {
      return html`<${Empty} title="No such table">It is dropped or renamed, or you have no right on it.<//>`;
    }
    return html`
      <${Section} title="Grants" note="Its owners and the admins see all of them, and others those that reach them.">
        ${
          answer.grants.length
            ? html`<${Table} label="Grants" columns=${GRANT_COLUMNS} rows=${answer.grants} rowKey=${JSON.stringify} />`
            : html`<${Empty} title="No grants">Owners need none.<//>`
        }
      <//>
      <${Section} title="To change them" note="Its owner, its database's owner or an admin runs this in a session.">
        <${Listing} label="Statements" text=${statements} wraps />
      <//>`;
  }
  return html`
    <a class="back" href=${address("tables", { search })}>← ${search ? "Back to the search" : "All tables"}</a>
    <${Heading} title=${usersText(fullName({ database, name }))} />
    <${Loaded} poll=${poll} show=${show} />`;
}
