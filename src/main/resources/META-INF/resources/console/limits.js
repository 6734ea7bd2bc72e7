import { call, latest } from "./api.js";
import { element, update } from "./dom.js";
import { count, number, userName } from "./format.js";
import { afterTyping, ask, button, heading, sessionLink, table } from "./widgets.js";

const MOST_LISTED = 20;
const LIMITS = [
  { key: "maxVariables", label: "Variables", meaning: "How many a session may hold" },
  { key: "maxNameLength", label: "Name length", meaning: "Characters in one name" },
  { key: "maxTotalSizeBytes", label: "Total size", meaning: "Bytes in all names and values" },
];

const brokenBy = async (limits) =>
  (await call("PATCH", "limits", { dryRun: true }, limits)).invalidSessions;

function consequence(sessions) {
  if (!sessions.length) return element("p", { class: "callout good" }, "No session would be invalid.");
  const item = (session) => element("li", {}, userName(session.userId), " ", sessionLink(session));
  const more = sessions.length - MOST_LISTED;
  return element(
    "section",
    { class: "callout bad", "aria-label": "Preview" },
    element("h2", {}, `${count(sessions.length, "session")} would be invalid`),
    element("p", {}, "Queries that need Python would be refused there. No variable is deleted."),
    element("ul", {}, sessions.slice(0, MOST_LISTED).map(item), more > 0 && element("li", {}, `and ${more} more`)),
  );
}

export function limitsPage({ isAdmin, refresh, change }) {
  const region = element("div");
  const controls = element("div", { class: "actions" });
  const preview = element("div", { "aria-live": "polite" });
  const form = element("form", { class: "stack", onsubmit: apply, oninput: afterTyping(refresh) }, region, preview, controls);

  /** The limits that the operator has typed, or null if there are none or one is malformed. */
  function typed() {
    const inputs = [...form.querySelectorAll("input")].filter((input) => input.value !== "");
    if (!inputs.length || !form.checkValidity()) return null;
    return Object.fromEntries(inputs.map((input) => [input.name, input.valueAsNumber]));
  }

  function apply(event) {
    event.preventDefault();
    const limits = typed();
    change(async () => {
      if (!limits) return "Type a new value first.";
      const broken = await brokenBy(limits);
      if (broken.length && !(await ask("Change the limits?", consequence(broken), "Change limits"))) return null;
      await call("PATCH", "limits", {}, limits);
      form.reset();
      return "The limits are changed.";
    });
  }

  const resetTo = (configured) => () =>
    change(async () => {
      const broken = await brokenBy(configured);
      if (!(await ask("Go back to the configured limits?", consequence(broken), "Reset"))) return null;
      await call("DELETE", "limits");
      form.reset();
      return "The configured limits are in force.";
    });

  async function fetchLimits() {
    const proposed = typed();
    const limits = await call("GET", "limits");
    try {
      return { limits, outlook: proposed && consequence(await brokenBy(proposed)) };
    } catch (error) {
      if (error.status !== 400) throw error;
      return { limits, outlook: element("p", { class: "callout bad" }, error.message) };
    }
  }

  function show({ limits, outlook }) {
    const differs = ({ key }) => limits[key] !== limits.configured[key];
    const columns = [
      {
        title: "Limit",
        cell: ({ label, meaning }) => [element("strong", {}, label), element("div", { class: "muted" }, meaning)],
      },
      { title: "Configured", numeric: true, cell: ({ key }) => number(limits.configured[key]) },
      {
        title: "In force",
        numeric: true,
        cell: (limit) => element("strong", { class: differs(limit) && "changed" }, number(limits[limit.key])),
      },
      isAdmin && {
        title: "New value",
        numeric: true,
        cell: ({ key, label }) =>
          element("input", { type: "number", name: key, min: 0, placeholder: "unchanged", "aria-label": label }),
      },
    ].filter(Boolean);
    update(region, table("Limits", columns, LIMITS, ({ key }) => key));
    update(preview, outlook);
    update(
      controls,
      isAdmin && [
        button("Reset to configured", resetTo(limits.configured), { disabled: !LIMITS.some(differs) }),
        element("button", { class: "solid" }, "Apply"),
      ],
    );
  }

  const advice = isAdmin ? " Type a new value to see whom it would break." : "";
  return {
    title: "Limits",
    tab: "#/limits",
    content: [heading("Limits", `They bind every session's variables at once.${advice}`), form],
    load: latest(fetchLimits, show),
  };
}
