import { call, latest } from "./api.js";
import { element, update } from "./dom.js";
import { ago, bytes, number, userName } from "./format.js";
import {
  afterTyping, badge, button, emptyState, field, heading, sessionLink, table, validity,
} from "./widgets.js";

const PAGE_SIZE = 20;
const FINGERPRINT = /^[0-9a-f]{16}$/;
const FILTERS = [
  { name: "search", label: "User or session", placeholder: "Any part of either id" },
  { name: "variable", label: "Holds the variable", placeholder: "Its exact name" },
  { name: "fingerprint", label: "Holds the fingerprint", placeholder: "16 digits, never the value" },
];
const COLUMNS = [
  { title: "User", cell: (session) => userName(session.userId) },
  { title: "Session", cell: sessionLink },
  { title: "Started", cell: (session) => ago(session.startTime) },
  { title: "Last used", cell: (session) => ago(session.lastAccessTime) },
  { title: "Activity", cell: activity },
  { title: "Variables", numeric: true, cell: (session) => number(session.variableCount) },
  { title: "Size", numeric: true, cell: (session) => bytes(session.totalSizeBytes) },
  { title: "Environment", cell: (session) => validity(session.valid) },
];

function activity({ runningOperations }) {
  return runningOperations
    ? badge("active", `${runningOperations} running`)
    : element("span", { class: "muted" }, "Idle");
}

export function sessionsPage({ parameters, refresh }) {
  const results = element("div");
  const pager = element("div", { class: "pager" });
  let pageTokens = [""];

  const inputs = FILTERS.map(({ name, placeholder }) =>
    element("input", { type: "search", autocomplete: "off", name, placeholder, value: parameters.get(name) ?? "" }),
  );
  const filters = () =>
    Object.fromEntries(inputs.map(({ name, value }) => [name, value.trim()]).filter(([, value]) => value));
  // What is no fingerprint may be the key itself, which must reach neither a URL nor the history.
  const isMalformed = () => "fingerprint" in filters() && !FINGERPRINT.test(filters().fingerprint);
  const turnTo = (tokens) => {
    pageTokens = tokens;
    refresh();
  };
  const form = element(
    "form",
    {
      class: "filters",
      role: "search",
      onsubmit: (event) => event.preventDefault(),
      oninput: afterTyping(() => {
        if (!form.isConnected) return;
        const address = `#/sessions?${new URLSearchParams(filters())}`;
        if (!isMalformed()) history.replaceState(null, "", address);
        turnTo([""]);
      }),
    },
    FILTERS.map(({ label }, index) => field(label, inputs[index])),
  );

  async function fetchPage() {
    if (isMalformed()) return { sessions: [], nextPageToken: "" };
    return call("GET", "sessions", { ...filters(), pageSize: PAGE_SIZE, pageToken: pageTokens.at(-1) });
  }

  function nothingFound() {
    if (isMalformed()) {
      return emptyState("That is no fingerprint", "Open a session, and click one of its variables' fingerprints.");
    }
    if (Object.keys(filters()).length) return emptyState("No session matches", "Try fewer filters.");
    return emptyState(
      "No sessions yet",
      "A session appears here once a client has used it. Connect with ",
      element("code", {}, 'SparkSession.builder.remote("sc://…")'),
      " and the URL that Hearth printed at its start.",
    );
  }

  function show({ sessions, nextPageToken }) {
    const first = pageTokens.length === 1;
    if (!sessions.length && !first) return turnTo(pageTokens.slice(0, -1));
    const key = (session) => `${session.sessionId} ${session.userId}`;
    update(results, sessions.length ? table("Sessions", COLUMNS, sessions, key) : nothingFound());
    update(
      pager,
      Boolean(nextPageToken || !first) && [
        element("span", { class: "muted" }, `Page ${pageTokens.length}`),
        button("Previous", () => turnTo(pageTokens.slice(0, -1)), { disabled: first }),
        button("Next", () => pageTokens.at(-1) !== nextPageToken && turnTo([...pageTokens, nextPageToken]), {
          disabled: !nextPageToken,
        }),
      ],
    );
  }

  return {
    title: "Sessions",
    tab: "#/sessions",
    content: [heading("Sessions", "Who is connected, and what their Python workers are given."), form, results, pager],
    load: latest(fetchPage, show),
  };
}
