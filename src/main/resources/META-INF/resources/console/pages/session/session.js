import { useAccess } from "../../core/access.js";
import { call, get, orGone } from "../../core/api.js";
import { usePoll } from "../../core/poll.js";
import { html } from "../../core/preact.js";
import { QueryList } from "../../parts/queries.js";
import { AskingButton } from "../../parts/question.js";
import { Empty, Loaded } from "../../parts/states.js";
import { Figures, Heading, Section, validity } from "../../parts/widgets.js";
import { ago, bytes, count, number } from "../../text/format.js";
import { userName } from "../../text/users-text.js";
import { activity, sessionSearch } from "../sessions.js";
import { Output } from "./output.js";
import { SessionPython } from "./python.js";
import { Problems, Retained, Variables } from "./variables.js";

export function SessionPage({ parameters: { user = "", id = "", search = "" } }) {
  const access = useAccess();
  const path = `sessions/${encodeURIComponent(id)}`;
  const list = `#/sessions?${search}`;
  const poll = usePoll(async () => {
    const { sessions } = await get("sessions", { user, search: id });
    const session = sessions.find(({ sessionId }) => sessionId === id);
    const environment = session && (await get(`${path}/environment`, { user }).catch(orGone));
    return environment ? { session, environment } : null;
  });
  const sought = sessionSearch(Object.fromEntries(new URLSearchParams(search)));
  const missing =
    access.seesAll || user === access.user
      ? html`<${Empty} title="This session is gone">It was closed, or it expired.<//>`
      : html`<${Empty} title="This link is to another user's work">Your token shows your own.<//>`;
  const show = (found) =>
    found ? html`<${Session} ...${found} path=${path} list=${list} sought=${sought} />` : missing;
  return html`
    <a class="back" href=${list}>← ${search ? "Back to the search" : "All sessions"}</a>
    <${Loaded} poll=${poll} show=${show} />`;
}

function Session({ session, environment, path, list, sought }) {
  const { isAdmin, actsFor } = useAccess();
  const { userId: user, sessionId } = session;
  const interrupt = {
    title: "Interrupt this session?",
    body: "Its running queries fail and its streams stop. It stays open, with its variables.",
    verb: "Interrupt",
    async action() {
      const { operationIds } = await call("POST", `${path}/interrupt`, { user });
      return operationIds.length
        ? `Cancelled ${count(operationIds.length, "query", "queries")}.`
        : { kind: "plain", text: "Nothing was running." };
    },
  };
  const close = {
    title: "Close this session?",
    body: "Its work is cancelled, and its variables and temporary views are lost. This cannot be undone.",
    verb: "Close session",
    async action() {
      await call("DELETE", path, { user });
      location.hash = list;
      return "The session is closed.";
    },
  };
  const noQueries = html`<${Empty} title="No recent queries">One appears as soon as it starts.<//>`;
  return html`
    <${Heading} title=${userName(user)} subtitle=${html`<span class="mono">${sessionId}</span>`}>
      ${
        isAdmin &&
        html`
          <${AskingButton} question=${interrupt}>Interrupt<//>
          <${AskingButton} question=${close} class="danger">Close session<//>`
      }
    <//>
    <${Figures} figures=${{
      Environment: validity(environment.valid),
      Activity: activity(session),
      Variables: number(environment.variables.length),
      Size: bytes(environment.totalSizeBytes),
      Started: ago(session.startTime),
      "Last used": ago(session.lastAccessTime),
    }} />
    <${Problems} problems=${environment.problems} />
    <${Retained} retained=${environment.retained} interrupt=${interrupt} sought=${sought} />
    <${Variables} ...${environment} path=${path} user=${user} sought=${sought} />
    <${Section} title="Queries">
      <${QueryList}
        label="Queries" filters=${{ user, sessionId }} pageSize=${5} empty=${noQueries}
      />
    <//>
    <${Section} title="Output" note="What its Python functions print, as they print it.">
      ${
        actsFor(user)
          ? html`<${Output} path=${path} user=${user} />`
          : html`<${Empty} title="Not shown">Only the session's owner and admins may read it.<//>`
      }
    <//>
    <${SessionPython} path=${path} user=${user} stored=${session.stored} />`;
}
