import { useAccess } from "../core/access.js";
import { address } from "../core/address.js";
import { get } from "../core/api.js";
import { usePoll } from "../core/poll.js";
import { html, useState } from "../core/preact.js";
import { Bar, Shares, series } from "../parts/charts.js";
import { Choice } from "../parts/filters.js";
import { QueryList } from "../parts/queries.js";
import { Empty, Loaded } from "../parts/states.js";
import { Table } from "../parts/table.js";
import { Figures, Heading, Section } from "../parts/widgets.js";
import { bytes, count, duration, number } from "../text/format.js";
import { readable, typedUser, userName } from "../text/users-text.js";

const CHART_ROWS = 6;
const RECOUNT_MILLIS = 15_000;
const MEASURES = {
  taskMillis: { title: "Task time", show: duration },
  queries: { title: "Queries", show: number },
  inputBytes: { title: "Read", show: bytes },
};

const sum = (rows, field) => rows.reduce((total, row) => total + row[field], 0);
const byUser = ({ userId }) => userId;
const queriesOf = (userId, state) =>
  html`<a href=${address("queries", { user: typedUser(userId), state })}>${userName(userId)}</a>`;

/** For this the server reads every session's variables, so it is asked less often. */
async function countInvalid(last) {
  if (last && performance.now() - last.time < RECOUNT_MILLIS) return last;
  const { totalSize } = await get("sessions", { pageSize: 1, valid: false });
  return { count: totalSize, time: performance.now() };
}

export function OverviewPage() {
  const { seesAll } = useAccess();
  const poll = usePoll(async (last) => {
    const [all, invalid, usage, slots] = await Promise.all([
      get("sessions", { pageSize: 1 }),
      countInvalid(last?.invalid),
      get("usage"),
      seesAll && get("slots"),
    ]);
    return { sessions: all.totalSize, invalid, usage: usage.users, slots };
  });
  const show = ({ sessions, invalid, usage, slots }) => html`
    <${Figures} figures=${{
      Sessions: html`<a href="#/sessions">${number(sessions)}</a>`,
      "Invalid sessions": invalid.count
        ? html`<a class="alarming" href="#/sessions?show=invalid">${number(invalid.count)}</a>`
        : "0",
      "Queries run": html`<a href="#/queries">${number(sum(usage, "queries"))}</a>`,
      "Task time": duration(sum(usage, "taskMillis")),
      Read: bytes(sum(usage, "inputBytes")),
    }} />
    ${seesAll && html`<div class="pair"><${Slots} ...${slots} /><${Usage} users=${usage} /></div>`}`;

  const subtitle = seesAll ? "Who is using the server." : "Your own work on this server.";
  const idle = html`<${Empty} title="Nothing is running">
    <a href="#/queries">See the recent queries</a>.
  <//>`;
  return html`
    <${Heading} title="Overview" subtitle=${subtitle} />
    <${Loaded} poll=${poll} show=${show} />
    <${Section} title="Running now">
      <${QueryList}
        label="Running queries" filters=${{ state: "running" }} pageSize=${10}
        showsUser=${seesAll} empty=${idle}
      />
    <//>`;
}

function Slots({ slots, users }) {
  const running = sum(users, "runningTasks");
  const waiting = sum(users, "waitingTasks");
  const holders = users
    .toSorted((one, other) => other.runningTasks - one.runningTasks)
    .map((user, index) => ({ ...user, colour: series(index) }));
  const parts = [
    ...holders.map(({ userId, runningTasks, colour }) => ({
      size: runningTasks,
      colour,
      title: readable(userId),
    })),
    { size: slots - running, colour: "free", title: "Free" },
  ];
  const busy =
    running > slots
      ? `${count(running, "task")} in ${count(slots, "slot")}, so that nobody is shut out`
      : `${number(running)} of ${number(slots)} in use`;
  const note = waiting ? `${busy}, and ${number(waiting)} waiting.` : `${busy}.`;
  const columns = [
    {
      title: "User",
      kind: "name widest",
      cell: ({ userId, colour }) =>
        html`<i class="key ${colour}" />${queriesOf(userId, "running")}`,
    },
    { title: "Running", kind: "numeric", cell: (user) => number(user.runningTasks) },
    { title: "Waiting", kind: "numeric", cell: (user) => number(user.waitingTasks) },
  ];
  return html`<${Section} title="Task slots" note=${note}>
    <div class="card chart">
      <${Shares} parts=${parts} label=${note} />
      ${
        holders.length
          ? html`<${Table}
              label="Slots by user" columns=${columns} rows=${holders} rowKey=${byUser}
              pageSize=${CHART_ROWS}
            />`
          : html`<p class="muted">${slots ? "Every slot is free." : "No executor offers a slot."}</p>`
      }
    </div>
  <//>`;
}

function Usage({ users }) {
  const [field, setField] = useState("taskMillis");
  const { title, show } = MEASURES[field];
  const rows = users.toSorted((one, other) => other[field] - one[field]);
  const columns = [
    { title: "User", kind: "name", cell: ({ userId }) => queriesOf(userId) },
    {
      title: "Share",
      kind: "widest",
      cell: (user) => html`<${Bar} value=${user[field]} most=${rows[0][field]} />`,
    },
    { title, kind: "numeric", cell: (user) => show(user[field]) },
  ];
  const options = Object.entries(MEASURES).map(([name, measure]) => [name, measure.title]);
  const choice = html`<${Choice} label="Measure" options=${options} value=${field} set=${setField} />`;
  return html`<${Section} title="Usage" note="Since the server started." actions=${choice}>
    <div class="card chart">
      ${
        rows.length
          ? html`<${Table}
              key=${field} label="Usage by user" columns=${columns} rows=${rows} rowKey=${byUser}
              pageSize=${CHART_ROWS}
            />`
          : html`<p class="muted">Nobody has run a query yet.</p>`
      }
    </div>
  <//>`;
}
