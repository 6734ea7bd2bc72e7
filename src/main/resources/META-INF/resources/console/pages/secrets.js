// Named secrets. A value is only ever sent, and its form goes once it is stored.

import { useAccess } from "../core/access.js";
import { call, get } from "../core/api.js";
import { usePoll } from "../core/poll.js";
import { html, useLayoutEffect, useRef, useState } from "../core/preact.js";
import { change } from "../parts/notice.js";
import { AskingButton, ask } from "../parts/question.js";
import { Empty, Loaded } from "../parts/states.js";
import { Table } from "../parts/table.js";
import { Heading } from "../parts/widgets.js";
import { ago } from "../text/format.js";
import { ownerName, readable, variableName } from "../text/users-text.js";

const route = (name) => `secrets/${encodeURIComponent(name)}`;

/** Makes a secret, or with `rotated` gives that one a new value. */
function SecretForm({ rotated, secrets, close }) {
  const form = useRef();
  useLayoutEffect(() => form.current.elements[rotated ? "value" : "secret"].focus(), [rotated]);

  function submit(event) {
    event.preventDefault();
    const { secret, value } = form.current.elements;
    const name = secret.value.trim();
    async function action() {
      await call("PUT", route(name), {}, { body: { value: value.value } });
      close();
      return `${readable(name)} is stored.`;
    }
    if (rotated || !secrets.some((one) => one.name === name)) return change(action);
    ask({
      title: `Replace the value of ${readable(name)}?`,
      body: "A secret of this name exists. Its old value cannot be brought back.",
      verb: "Replace",
      action,
    });
  }
  // A password field would drop the line breaks of a key file.
  return html`<form ref=${form} class="card stack editor padded" autocomplete="off" onSubmit=${submit}>
    <h2>${rotated ? "Rotate a secret" : "New secret"}</h2>
    <label class="field">
      <span>Name</span>
      <input name="secret" required readOnly=${Boolean(rotated)} defaultValue=${rotated} spellcheck=${false} />
    </label>
    <label class="field">
      <span>Value</span>
      <textarea name="value" class="concealed" required rows="2" spellcheck=${false} />
    </label>
    <div class="actions">
      <button type="button" onClick=${close}>Cancel</button>
      <button class="solid">Store</button>
    </div>
  </form>`;
}

const deletion = (name) => ({
  title: `Delete ${readable(name)}?`,
  body: "Its grants end, and the functions of sessions that use it fail. This cannot be undone.",
  verb: "Delete",
  async action() {
    await call("DELETE", route(name));
    return `${readable(name)} is deleted.`;
  },
});

export function SecretsPage() {
  const { actsFor } = useAccess();
  const poll = usePoll(() => get("secrets"));
  const [editing, setEditing] = useState(null);

  const actions = ({ name, owner }) =>
    actsFor(owner) &&
    html`<div class="actions">
      <button
        type="button" class="small" aria-label="Rotate ${readable(name)}"
        onClick=${() => setEditing({ rotated: name })}
      >Rotate</button>
      <${AskingButton} class="small danger" aria-label="Delete ${readable(name)}" question=${deletion(name)}>Delete<//>
    </div>`;
  const columns = [
    { title: "Name", kind: "main wide", cell: ({ name }) => variableName(name) },
    { title: "Owner", kind: "name", cell: ({ owner }) => ownerName(owner) },
    { title: "Changed", cell: ({ updateTime }) => ago(updateTime) },
    { title: "Actions", kind: "action whole", cell: actions },
  ];
  const show = ({ secrets }) => html`
    ${
      editing &&
      html`<${SecretForm}
        key=${editing.rotated} rotated=${editing.rotated} secrets=${secrets} close=${() => setEditing(null)}
      />`
    }
    ${
      secrets.length
        ? html`<${Table} label="Secrets" columns=${columns} rows=${secrets} rowKey=${({ name }) => name} />`
        : html`<${Empty} title="No secrets">Yours appear here, and those that are granted to you.<//>`
    }
    <p class="muted">
      ${"A session gives one to its functions with "}
      <code>spark.conf.set("spark.hearth.python.envFrom.API_KEY", "NAME")</code>.
    </p>`;
  return html`
    <${Heading} title="Secrets" subtitle="Values that reach Python workers, and that no page shows.">
      <button type="button" class="solid" onClick=${() => setEditing({})}>New secret</button>
    <//>
    <${Loaded} poll=${poll} show=${show} />`;
}
