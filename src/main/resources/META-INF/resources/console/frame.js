// The frame around every page, and the routing from the URL to a page.

import { useAccess } from "./core/access.js";
import { useAddress } from "./core/address.js";
import { token } from "./core/api.js";
import { html, useErrorBoundary, useLayoutEffect, useRef } from "./core/preact.js";
import { FilesPage } from "./pages/files.js";
import { LimitsPage } from "./pages/limits/limits.js";
import { OverviewPage } from "./pages/overview.js";
import { PythonPage } from "./pages/python.js";
import { QueriesPage } from "./pages/queries.js";
import { QueryPage } from "./pages/query.js";
import { SecretsPage } from "./pages/secrets.js";
import { SessionPage } from "./pages/session/session.js";
import { SessionsPage } from "./pages/sessions.js";
import { StreamsPage } from "./pages/streams.js";
import { TablePage, TablesPage } from "./pages/tables.js";
import { WorkersPage } from "./pages/workers.js";
import { Notice } from "./parts/notice.js";
import { Question } from "./parts/question.js";
import { Callout, Empty } from "./parts/states.js";
import { useServer, Warnings } from "./parts/warnings.js";
import { Badge } from "./parts/widgets.js";
import { userName } from "./text/users-text.js";

// A page with `tab` has no tab of its own, and highlights the named one.
const PAGES = [
  { name: "overview", title: "Overview", Page: OverviewPage },
  { name: "queries", title: "Queries", Page: QueriesPage },
  { name: "query", title: "Query", Page: QueryPage, tab: "queries" },
  { name: "streams", title: "Streams", Page: StreamsPage },
  { name: "sessions", title: "Sessions", Page: SessionsPage },
  { name: "session", title: "Session", Page: SessionPage, tab: "sessions" },
  { name: "tables", title: "Tables", Page: TablesPage, forOwners: true },
  { name: "table", title: "Table", Page: TablePage, tab: "tables", forOwners: true },
  { name: "files", title: "Files", Page: FilesPage, forOwners: true },
  { name: "secrets", title: "Secrets", Page: SecretsPage, forOwners: true },
  { name: "workers", title: "Workers", Page: WorkersPage, forOperators: true },
  { name: "python", title: "Python", Page: PythonPage, forOperators: true },
  { name: "limits", title: "Limits", Page: LimitsPage, forOperators: true },
];

export function TopBar({ children }) {
  return html`<header class="top">
    <a class="brand" href="#/overview">
      <img src="console/flame.svg" alt="" width="22" height="22" />Hearth
    </a>
    ${children}
  </header>`;
}

export function Frame({ signOut }) {
  const access = useAccess();
  const { name, parameters, visit } = useAddress();
  const server = useServer();
  const main = useRef();
  const page = PAGES.find((one) => one.name === name) ?? PAGES[0];
  const isOpen = (one) => (access.seesAll || !one.forOperators) && (access.owns || !one.forOwners);

  useLayoutEffect(() => {
    document.title = `${page.title} · Hearth`;
    main.current.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [visit, page]);

  const tab = (one) => html`<a
    href="#/${one.name}"
    aria-current=${one.name === (page.tab ?? page.name) ? "page" : undefined}
  >${one.title}</a>`;
  return html`
    <${TopBar}>
      <nav aria-label="Pages">${PAGES.filter((one) => !one.tab && isOpen(one)).map(tab)}</nav>
      <${Account} signOut=${signOut} />
    <//>
    <${Warnings} server=${server} />
    <main ref=${main} tabindex="-1" class=${server.error ? "stale" : ""}>
      <${Guarded} key=${visit} Page=${isOpen(page) ? page.Page : Closed} parameters=${parameters} />
    </main>
    <${Question} />
    <${Notice} />`;
}

function Account({ signOut }) {
  const { user, role } = useAccess();
  if (!token.get()) return html`<div class="account muted">No sign-in needed</div>`;
  return html`<div class="account">
    <span class="who">${userName(user)}</span>
    <${Badge}>${role}<//>
    <button type="button" class="small" onClick=${() => signOut()}>Sign out</button>
  </div>`;
}

/** An error boundary, so that the navigation still works when a page throws. */
function Guarded({ Page, parameters }) {
  const [fault] = useErrorBoundary(reportError);
  return fault
    ? html`<${Callout} kind="bad" title="This page cannot be shown">
        <p>Reload it, since the server may have been upgraded.</p>
      <//>`
    : html`<${Page} parameters=${parameters} />`;
}

function Closed() {
  if (!useAccess().owns) {
    return html`<${Empty} title="This page is for users">A viewer's token owns nothing.<//>`;
  }
  return html`<${Empty} title="This page is for operators">
    Your token shows your own work. <a href="#/overview">Go to your overview</a>.
  <//>`;
}
