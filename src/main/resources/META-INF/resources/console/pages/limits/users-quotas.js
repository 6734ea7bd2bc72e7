// The quotas of single users, and the form that changes one user's.

import { useAccess } from "../../core/access.js";
import { call } from "../../core/api.js";
import { html, useLayoutEffect, useRef, useState } from "../../core/preact.js";
import { Field } from "../../parts/filters.js";
import { Empty } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { Section } from "../../parts/widgets.js";
import { QUOTAS } from "../../text/settings.js";
import { absent, readable, readUser, typedUser, userName } from "../../text/users-text.js";
import { overduePreview } from "./overdue.js";
import { SettingsForm, shown } from "./settings-form.js";

export function UsersQuotas({ quotas }) {
  const { isAdmin } = useAccess();
  // A new `round` gives a new form, so that what was typed for one user never goes to another.
  const [editing, setEditing] = useState(null);
  const edit = (text) => setEditing({ text, round: (editing?.round ?? 0) + 1 });
  const users = new Map(Object.entries(quotas.users));

  const columns = [
    { title: "User", kind: "main name", cell: ([user]) => userName(user) },
    ...QUOTAS.map((quota) => ({
      title: quota.label,
      kind: "numeric",
      cell: ([, own]) => (quota.key in own ? shown(quota, own[quota.key]) : absent("default")),
    })),
    isAdmin && {
      title: "Actions",
      kind: "action",
      cell: ([user]) => html`<button
        type="button" class="small" aria-label="Edit ${readable(user) || "(empty user id)"}"
        onClick=${() => edit(typedUser(user))}
      >Edit</button>`,
    },
  ];
  const toggle = html`<button
    type="button" class="small" onClick=${() => (editing ? setEditing(null) : edit(""))}
  >${editing ? "Close the form" : "Add a user"}</button>`;
  return html`<${Section}
    title="Quotas of single users" note="These beat the default." actions=${isAdmin && toggle}
  >
    ${
      editing &&
      html`<${UserForm} key=${editing.round} start=${editing.text} users=${users} defaults=${quotas.default} />`
    }
    ${
      users.size
        ? html`<${Table} label="Users' quotas" columns=${columns} rows=${[...users]} rowKey=${([user]) => user} />`
        : html`<${Empty} title="No exceptions">Everybody has the default quotas.<//>`
    }
  <//>`;
}

function UserForm({ start, users, defaults }) {
  const [text, setText] = useState(start);
  const box = useRef();
  useLayoutEffect(() => box.current.querySelector("input").focus(), []);
  const user = readUser(text);
  const own = users.get(user) ?? {};
  return html`<div ref=${box} class="editor">
    <${SettingsForm}
      noun="quotas of ${readable(user ?? "") || "the empty user id"}" label="A user's quotas"
      settings=${QUOTAS} base="Default"
      inForce=${{ ...defaults, ...own }} underneath=${defaults} overridden=${Object.keys(own)}
      objection=${user === undefined ? 'Type the user\'s id first. The empty one is "".' : undefined}
      preview=${overduePreview((userId) => userId === user)}
      save=${(body) => call("PATCH", "quotas", { user }, { body })}
      reset=${() => call("DELETE", "quotas", { user })}
    >
      <${Field} label="User" type="text" placeholder="The exact id" value=${text} set=${setText} />
    <//>
  </div>`;
}
