import { call, latest } from "./api.js";
import { element, update } from "./dom.js";
import { ago, bytes, count, number, readable, userName, userText, variableName } from "./format.js";
import { ask, button, emptyState, figures, heading, table, validity } from "./widgets.js";

const AFTER_A_CLEAR =
  "Running queries keep what they started with. The session's owner can set a variable again.";

export function sessionPage({ parameters, isAdmin, change }) {
  const user = parameters.get("user") ?? "";
  const id = parameters.get("id") ?? "";
  const path = `sessions/${encodeURIComponent(id)}`;
  const region = element("div", { class: "stack" });

  const asking = (title, explanation, verb, action) => async () => {
    if (await ask(title, explanation, verb)) await change(action);
  };
  const clearOne = (name) =>
    asking(["Clear ", variableName(name), "?"], AFTER_A_CLEAR, "Clear", async () => {
      await call("DELETE", `${path}/environment`, { user, name });
      return "The variable is cleared.";
    });
  const clearAll = asking("Clear all variables?", AFTER_A_CLEAR, "Clear all", async () => {
    await call("DELETE", `${path}/environment`, { user });
    return "All variables are cleared.";
  });
  const interrupt = asking(
    "Interrupt this session?",
    "Its running queries fail and its streams stop. It stays open, with its variables.",
    "Interrupt",
    async () => {
      const { operationIds } = await call("POST", `${path}/interrupt`, { user });
      return operationIds.length ? `Cancelled ${count(operationIds.length, "operation")}.` : "Nothing was running.";
    },
  );
  const close = asking(
    "Close this session?",
    "Its work is cancelled, and its variables and temporary views are lost. This cannot be undone.",
    "Close session",
    async () => {
      await call("DELETE", path, { user });
      location.hash = "#/sessions";
      return "The session is closed.";
    },
  );

  const columns = [
    { title: "Name", cell: ({ name }) => variableName(name) },
    { title: "Value", cell: shownValue },
    { title: "Fingerprint", cell: holdersLink },
    { title: "Size", numeric: true, cell: ({ sizeBytes }) => bytes(sizeBytes) },
    isAdmin && {
      title: element("span", { class: "spoken" }, "Actions"),
      numeric: true,
      cell: ({ name }) =>
        button("Clear", clearOne(name), { class: "danger small", "aria-label": `Clear ${readable(name) || "(empty name)"}` }),
    },
  ].filter(Boolean);

  async function fetchSession() {
    const { sessions } = await call("GET", "sessions", { user, search: id });
    const session = sessions.find(({ sessionId }) => sessionId === id);
    try {
      return session && { session, environment: await call("GET", `${path}/environment`, { user }) };
    } catch (error) {
      if (error.status === 404) return undefined;
      throw error;
    }
  }

  function show(found) {
    if (!found) return update(region, emptyState("This session is gone", "It was closed, or it expired."));
    const { session, environment } = found;
    const { variables, problems } = environment;
    update(
      region,
      heading(
        userName(user),
        element("span", { class: "mono" }, id),
        isAdmin && button("Interrupt", interrupt),
        isAdmin && button("Close session", close, { class: "danger" }),
      ),
      figures({
        Environment: validity(environment.valid),
        Running: number(session.runningOperations),
        Variables: number(variables.length),
        Size: bytes(environment.totalSizeBytes),
        Started: ago(session.startTime),
        "Last used": ago(session.lastAccessTime),
      }),
      problems.length > 0 && problemList(problems),
      element(
        "div",
        { class: "heading section", "data-key": "variables" },
        element("h2", {}, "Variables"),
        isAdmin && variables.length > 0 && button("Clear all", clearAll, { class: "danger small" }),
      ),
      variables.length ? table("Variables", columns, variables, ({ name }) => name) : noVariables(),
    );
  }

  const back = element("a", { href: "#/sessions", class: "back" }, "← All sessions");
  return { title: "Session", tab: "#/sessions", content: [back, region], load: latest(fetchSession, show) };
}

function shownValue({ value }) {
  const title = "Values show only for names that match hearth.admin.visible-names";
  return value === undefined
    ? element("span", { class: "absent", title }, "hidden")
    : element("code", {}, userText(value, "(empty)"));
}

function holdersLink({ fingerprint }) {
  const title = "Find every session that holds this value";
  return element("a", { class: "mono", href: `#/sessions?fingerprint=${fingerprint}`, title }, fingerprint);
}

function problemList(problems) {
  const item = ({ condition, message }) =>
    element("li", {}, message, element("code", { class: "condition" }, condition));
  return element(
    "section",
    { class: "callout bad", "aria-label": "Problems" },
    element("h2", {}, "Queries that need Python are refused"),
    element("ul", {}, problems.map(item)),
  );
}

function noVariables() {
  const example = element("code", {}, 'spark.conf.set("spark.pythonWorkerEnv.NAME", value)');
  return emptyState("No variables", "The session's owner sets one with ", example, ".");
}
