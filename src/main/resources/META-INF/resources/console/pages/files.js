// The caller's home: browsing, uploads, downloads and deletion.

import { useAccess } from "../core/access.js";
import { address } from "../core/address.js";
import { call, get, orGone } from "../core/api.js";
import { usePoll } from "../core/poll.js";
import { html, useRef } from "../core/preact.js";
import { Field, Filters, useFilters } from "../parts/filters.js";
import { change } from "../parts/notice.js";
import { AskingButton, ask } from "../parts/question.js";
import { Empty, Loaded } from "../parts/states.js";
import { Table } from "../parts/table.js";
import { Heading } from "../parts/widgets.js";
import { ago, bytes, count } from "../text/format.js";
import { readable, readUser, usersText } from "../text/users-text.js";

const TRANSFER_MILLIS = 24 * 3600 * 1000;
const SAVING_MILLIS = 60_000;

// A place is `{user, names}`: whose home, if not the caller's, and the names that lead down from it.
const route = ({ names }) => ["files", ...names.map(encodeURIComponent)].join("/");
const below = (place, name) => ({ ...place, names: [...place.names, name] });

/** The browser would follow dot segments, and so call another part of the API. */
const namesIn = (path = "") => path.split("/").filter((name) => !["", ".", ".."].includes(name));

/** A link cannot send the token, so the file is fetched first. */
const download = (place, isFolder) =>
  change(async () => {
    const parameters = { user: place.user, format: isFolder ? "zip" : undefined };
    const blob = await get(route(place), parameters, { asBlob: true, timeLimit: TRANSFER_MILLIS });
    const link = document.createElement("a");
    link.href = URL.createObjectURL(blob);
    link.download = (place.names.at(-1) ?? "home") + (isFolder ? ".zip" : "");
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), SAVING_MILLIS);
    return `${readable(link.download)} is downloaded.`;
  });

function upload(folder, chosen, present) {
  async function action() {
    for (const file of chosen) {
      const options = { file, timeLimit: TRANSFER_MILLIS };
      await call("PUT", route(below(folder, file.name)), { user: folder.user }, options);
    }
    return `Uploaded ${count(chosen.length, "file")}.`;
  }
  const taken = present.filter(({ name }) => chosen.some((file) => file.name === name));
  if (!taken.length) return change(action);
  ask({
    title: `Replace ${count(taken.length, "file")}?`,
    body: `This folder already holds ${taken.map(({ name }) => readable(name)).join(", ")}.`,
    verb: "Replace",
    action,
  });
}

function actions(parent, { name, folder }) {
  const place = below(parent, name);
  const verb = folder ? "Zip" : "Download";
  const question = {
    title: `Delete ${readable(name)}?`,
    body: `${folder ? "All that this folder holds goes with it. " : ""}This cannot be undone.`,
    verb: "Delete",
    async action() {
      await call("DELETE", route(place), { user: place.user });
      return `${readable(name)} is deleted.`;
    },
  };
  return html`<div class="actions">
    <button
      type="button" class="small" aria-label="${verb} ${readable(name)}"
      onClick=${() => download(place, folder)}
    >${verb}</button>
    <${AskingButton} class="small danger" aria-label="Delete ${readable(name)}" question=${question}>Delete<//>
  </div>`;
}

export function FilesPage({ parameters }) {
  const { statesUsers } = useAccess();
  const { filters, bind } = useFilters("files", parameters);
  const folder = { user: readUser(filters.user), names: namesIn(filters.path) };
  const picker = useRef();
  const poll = usePoll(async () => {
    const listing = await get(route(folder), { user: folder.user }).catch(orGone);
    return { files: listing?.files ?? [], place: folder };
  }, [folder]);
  const files = poll.current ? poll.data.files : undefined;

  const linkTo = (names, text) =>
    html`<a href=${address("files", { user: filters.user, path: names.join("/") || undefined })}>${text}</a>`;
  const columns = (place) => [
    {
      title: "Name",
      kind: "main wide",
      cell: ({ name, folder }) =>
        folder ? linkTo([...place.names, name], html`${usersText(name)}/`) : usersText(name),
    },
    { title: "Size", kind: "numeric", cell: (file) => !file.folder && bytes(file.sizeBytes) },
    { title: "Changed", cell: ({ modifyTime }) => ago(modifyTime) },
    { title: "Actions", kind: "action whole", cell: (file) => actions(place, file) },
  ];
  const show = ({ files, place }) =>
    files.length
      ? html`<${Table}
          key=${route(place)} label="Files" columns=${columns(place)} rowKey=${({ name }) => name}
          rows=${files.toSorted((one, other) => other.folder - one.folder)} pageSize=${50}
        />`
      : html`<${Empty} title="Nothing is here yet">An upload also makes the folder.<//>`;

  function choose({ target }) {
    upload(folder, [...target.files], files ?? []);
    target.value = "";
  }
  const crumb = (name, index) =>
    html` / ${linkTo(folder.names.slice(0, index + 1), usersText(name))}`;
  return html`
    <${Heading} title="Files" subtitle=${html`${linkTo([], "Home")}${folder.names.map(crumb)}`}>
      <button type="button" disabled=${!files?.length} onClick=${() => download(folder, true)}>
        Download as zip
      </button>
      <button type="button" class="solid" disabled=${!files} onClick=${() => picker.current.click()}>
        Upload
      </button>
      <input ref=${picker} type="file" multiple hidden onChange=${choose} />
    <//>
    <${Filters}>
      ${statesUsers && html`<${Field} label="User" placeholder="The client's user id" ...${bind("user")} />`}
      <${Field} label="Folder" placeholder="A path in the home, which may be new" ...${bind("path")} />
    <//>
    <${Loaded} poll=${poll} show=${show} />`;
}
