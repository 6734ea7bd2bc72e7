// A session's variables, what is wrong with them, and the old values that still run.

import { useAccess } from "../../core/access.js";
import { address } from "../../core/address.js";
import { call } from "../../core/api.js";
import { html } from "../../core/preact.js";
import { AskingButton } from "../../parts/question.js";
import { Callout, Empty } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { Badge, Section } from "../../parts/widgets.js";
import { bytes, number } from "../../text/format.js";
import { readable, usersText, variableName } from "../../text/users-text.js";

const MOST_PROBLEMS = 5;
const AFTER_A_CLEAR =
  "Running queries and streams keep what they started with. The session's owner can set a variable again.";

const isSought = ({ name, fingerprint }, sought) =>
  Boolean(sought.variable || sought.fingerprint) &&
  (sought.variable ?? name) === name &&
  (sought.fingerprint ?? fingerprint) === fingerprint;

const match = () => html`<${Badge} kind="active">Match<//>`;

export function Variables({ variables, problems, path, user, sought }) {
  const { isAdmin } = useAccess();
  const faulty = new Set(problems.map(({ name }) => name));
  // Marked variables sort first, so that none is hidden on a later page.
  const rows = variables
    .map((one) => ({ ...one, invalid: faulty.has(one.name), matches: isSought(one, sought) }))
    .sort((one, other) => other.matches - one.matches || other.invalid - one.invalid);

  const clearing = (title, verb, name, outcome) => ({
    title,
    body: AFTER_A_CLEAR,
    verb,
    async action() {
      await call("DELETE", `${path}/environment`, { user, name });
      return outcome;
    },
  });
  const clearOne = ({ name }) => html`<${AskingButton}
    class="small danger"
    aria-label="Clear ${readable(name) || "(empty name)"}"
    question=${clearing(html`Clear ${variableName(name)}?`, "Clear", name, "The variable is cleared.")}
  >Clear<//>`;
  const clearAll = html`<${AskingButton}
    class="small danger"
    question=${clearing("Clear all variables?", "Clear all", undefined, "All variables are cleared.")}
  >Clear all<//>`;

  const columns = [
    { title: "Name", kind: "main", cell: markedName },
    { title: "Value", kind: "value", cell: shownValue },
    { title: "Fingerprint", kind: "long", cell: (row) => row.fingerprint && holdersLink(row) },
    { title: "Size", kind: "numeric", cell: ({ sizeBytes }) => bytes(sizeBytes) },
    isAdmin && { title: "Actions", kind: "action", cell: clearOne },
  ];
  return html`<${Section} title="Variables" actions=${isAdmin && rows.length > 0 && clearAll}>
    ${
      rows.length
        ? html`<${Table}
            label="Variables" columns=${columns} rows=${rows} rowKey=${({ name }) => name}
            rowClass=${({ invalid, matches }) => (invalid ? "faulty" : matches ? "marked" : "")}
          />`
        : html`<${Empty} title="No variables">
            Its owner sets one with <code>spark.conf.set("spark.pythonWorkerEnv.NAME", value)</code>.
          <//>`
    }
  <//>`;
}

const markedName = ({ name, invalid, matches }) => html`<span class="badges">
  ${variableName(name)}${invalid && html`<${Badge} kind="bad">Invalid<//>`}${matches && match()}
</span>`;

function shownValue({ value, secret }) {
  if (secret !== undefined) return html`From the secret <code>${readable(secret)}</code>`;
  const why = "Values show only for names that match hearth.admin.visible-names";
  return value === undefined
    ? html`<span class="absent" title=${why}>hidden</span>`
    : html`<code>${usersText(value, "(empty)")}</code>`;
}

const holdersLink = ({ fingerprint }) => html`<a
  class="mono" href=${address("sessions", { fingerprint })}
  title="Find every session that holds this value"
>${fingerprint}</a>`;

export function Problems({ problems }) {
  if (!problems.length) return null;
  const more = problems.length - MOST_PROBLEMS;
  const item = ({ condition, message }) =>
    html`<li>${message}<code class="condition">${condition}</code></li>`;
  return html`<${Callout} kind="bad" label="Problems" title="Queries that need Python are refused">
    <ul>
      ${problems.slice(0, MOST_PROBLEMS).map(item)}
      ${more > 0 && html`<li>And ${number(more)} more. Each variable at fault is marked below.</li>`}
    </ul>
  <//>`;
}

export function Retained({ retained, interrupt, sought }) {
  const { isAdmin } = useAccess();
  if (!retained.length) return null;
  const item = (one) => html`<li>
    <span class="badges">
      ${variableName(one.name)}${holdersLink(one)}${isSought(one, sought) && match()}
    </span>
  </li>`;
  return html`<${Callout} kind="warn" label="Still in use" title="Running work still uses old values">
    <p>These were cleared or changed, but a query or stream keeps what it started with.</p>
    <ul>${retained.map(item)}</ul>
    ${isAdmin && html`<${AskingButton} class="small" question=${interrupt}>Interrupt that work<//>`}
  <//>`;
}
