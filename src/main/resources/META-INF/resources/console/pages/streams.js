import { useAccess } from "../core/access.js";
import { call, get } from "../core/api.js";
import { usePoll } from "../core/poll.js";
import { html } from "../core/preact.js";
import { AskingButton } from "../parts/question.js";
import { Empty, Loaded } from "../parts/states.js";
import { Table } from "../parts/table.js";
import { Badge, Heading, Listing } from "../parts/widgets.js";
import { ago, capitalized, number } from "../text/format.js";
import { absent, readable, userName, usersText } from "../text/users-text.js";

const KINDS = { running: "good", retrying: "bad" };

const nameAndError = ({ name, error }) => html`
  <strong>${usersText(name)}</strong>
  ${error && html`<div class="failure"><${Listing} label="Why it failed" text=${error} wraps /></div>`}`;

function ending({ name, userId }) {
  const question = {
    title: "End this stream?",
    body: html`<p>
      <strong>${usersText(name)}</strong> of ${userName(userId)} stops now, and is not started again.
      Its checkpoint stays, so its script can resume it.
    </p>`,
    verb: "End stream",
    no: "Keep it",
    async action() {
      await call("DELETE", `streams/${encodeURIComponent(name)}`, { user: userId });
      return "The stream is ended.";
    },
  };
  return html`<${AskingButton}
    class="small danger" aria-label="End ${readable(name)}" question=${question}
  >End<//>`;
}

export function StreamsPage() {
  const { seesAll, actsFor } = useAccess();
  const poll = usePoll(() => get("streams"));
  function show({ streams }) {
    if (!streams.length) {
      return html`<${Empty} title="No kept streams">
        Give a stream a name, a checkpoint and <code>.option("hearth.keepRunning", "true")</code>.
      <//>`;
    }
    const columns = [
      { title: "Stream", kind: "main wide whole", cell: nameAndError },
      seesAll && { title: "User", kind: "name", cell: ({ userId }) => userName(userId) },
      {
        title: "State",
        cell: ({ state }) => html`<${Badge} kind=${KINDS[state]}>${capitalized(state)}<//>`,
      },
      {
        title: "Last progress",
        cell: ({ lastProgressTime: time }) => (time ? ago(time) : absent("none yet")),
      },
      { title: "Restarts", kind: "numeric", cell: ({ restarts }) => number(restarts) },
      streams.some(({ userId }) => actsFor(userId)) && {
        title: "Actions",
        kind: "action",
        cell: (stream) => actsFor(stream.userId) && ending(stream),
      },
    ];
    return html`<${Table}
      label="Kept streams" columns=${columns} rows=${streams}
      rowKey=${({ userId, name }) => `${name}/${userId}`}
    />`;
  }
  return html`
    <${Heading}
      title="Streams"
      subtitle="Kept streams, which run with no client. Queries lists their runs, and all other streams."
    />
    <${Loaded} poll=${poll} show=${show} />`;
}
