import { useAccess } from "../core/access.js";
import { call, get } from "../core/api.js";
import { usePoll } from "../core/poll.js";
import { html } from "../core/preact.js";
import { AskingButton } from "../parts/question.js";
import { Empty, Loaded } from "../parts/states.js";
import { Table } from "../parts/table.js";
import { Badge, Figures, Heading, Listing, sessionLink } from "../parts/widgets.js";
import { ago, bytes, capitalized, count, number } from "../text/format.js";
import { absent, readable, userName } from "../text/users-text.js";

const KINDS = { ready: "good", building: "active", failed: "bad" };
const MOST_SESSIONS = 2;

export const PACKAGES_EXAMPLE = html`<code>spark.conf.set("spark.hearth.python.packages", "xgboost")</code>`;

export const environmentState = ({ state }) =>
  html`<${Badge} kind=${KINDS[state.toLowerCase()]}>${capitalized(state)}<//>`;

const BuildError = ({ error }) =>
  error &&
  html`<div class="failure"><${Listing} label="Why it failed" text=${error} wraps /></div>`;

/** The first few items, and the others behind a disclosure. */
function Some({ items, most, show, noun, style }) {
  const list = (some) =>
    html`<ul class=${style}>${some.map((one) => html`<li>${show(one)}</li>`)}</ul>`;
  const rest = items.slice(most);
  return html`
    ${items.length > 0 && list(items.slice(0, most))}
    ${rest.length > 0 && html`<details><summary>${count(rest.length, `more ${noun}`)}</summary>${list(rest)}</details>`}`;
}

const Packages = ({ packages, most }) =>
  html`<${Some} items=${packages} most=${most} show=${readable} noun="package" style="packages" />`;

function holders({ sessions, inUse }) {
  if (!sessions.length) return absent(inUse ? "a worker or a build" : "nobody");
  const show = (session) => html`${userName(session.userId)} ${sessionLink(session)}`;
  return html`<${Some} items=${sessions} most=${MOST_SESSIONS} show=${show} noun="session" style="bare" />`;
}

/** What was asked for, and behind a disclosure all that it was resolved to. */
export function Contents({ environment, most }) {
  const { requested, packages, error } = environment;
  const resolved = html`<details>
    <summary>${count(packages.length, "resolved package")}</summary>
    <${Packages} packages=${packages} most=${packages.length} />
  </details>`;
  return html`
    <${Packages} packages=${requested} most=${most} />
    ${packages.length > 0 && resolved}
    <${BuildError} error=${error} />`;
}

const contents = (environment) => html`<${Contents} environment=${environment} most=${4} />`;

function removal({ id, sizeBytes, freedBytes = 0, inUse }) {
  const shared =
    freedBytes < sizeBytes
      ? " Its other files are shared with other environments or the cached wheels."
      : "";
  const question = {
    title: "Remove this environment?",
    body: `That frees ${bytes(freedBytes)}.${shared} It is built again if a session asks for the same packages.`,
    verb: "Remove",
    async action() {
      await call("DELETE", `python-environments/${encodeURIComponent(id)}`);
      return "The environment is removed.";
    },
  };
  return (
    !inUse &&
    html`<${AskingButton} class="small danger" aria-label="Remove ${id}" question=${question}>Remove<//>`
  );
}

export function PythonPage() {
  const { isAdmin } = useAccess();
  const poll = usePoll(() => get("python-environments"));
  const columns = [
    {
      title: "Environment",
      kind: "main",
      cell: ({ id, python }) =>
        html`<strong>Python ${python}</strong><div class="mono muted id">${id}</div>`,
    },
    { title: "Packages", kind: "wide whole", cell: contents },
    { title: "State", cell: environmentState },
    { title: "Size", kind: "numeric", cell: ({ sizeBytes }) => bytes(sizeBytes) },
    { title: "Last used", cell: ({ lastUsedAt }) => ago(lastUsedAt) },
    { title: "Held by", kind: "name whole", cell: holders },
    isAdmin && { title: "Actions", kind: "action", cell: removal },
  ];
  function show({ environments, usedDiskBytes, maxDiskBytes }) {
    if (!environments.length) {
      return html`<${Empty} title="No environments">
        One is built when a session asks for packages, as with ${PACKAGES_EXAMPLE}.
      <//>`;
    }
    return html`
      <${Figures} figures=${{
        Environments: number(environments.length),
        "In use": number(environments.filter(({ inUse }) => inUse).length),
        Disk: `${bytes(usedDiskBytes)} of ${bytes(Number(maxDiskBytes))}`,
      }} />
      <${Table} label="Python environments" columns=${columns} rows=${environments} rowKey=${({ id }) => id} />`;
  }
  return html`
    <${Heading}
      title="Python environments"
      subtitle="The packages that sessions have asked for, the latest used first."
    />
    <${Loaded} poll=${poll} show=${show} />`;
}
