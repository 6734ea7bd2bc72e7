import { get } from "../../core/api.js";
import { usePoll } from "../../core/poll.js";
import { html } from "../../core/preact.js";
import { Empty, Loaded } from "../../parts/states.js";
import { Figures, Section } from "../../parts/widgets.js";
import { bytes, number } from "../../text/format.js";
import { Contents, environmentState, PACKAGES_EXAMPLE } from "../python.js";

export function SessionPython({ path, user, stored }) {
  const poll = usePoll(() => get(`${path}/python`, { user }));
  const none = stored
    ? html`<${Empty} title="Not restored yet">It shows once the session's client is back.<//>`
    : html`<${Empty} title="The server's own Python">
        Its owner asks for packages with ${PACKAGES_EXAMPLE}.
      <//>`;
  const show = ({ environments }) =>
    environments.length
      ? environments.map((one) => html`<${Environment} key=${one.id} environment=${one} />`)
      : none;
  return html`<${Section} title="Python environment"><${Loaded} poll=${poll} show=${show} /><//>`;
}

function Environment({ environment }) {
  const { id, python, packages, sizeBytes } = environment;
  return html`
    <${Figures} figures=${{
      State: environmentState(environment),
      Python: python,
      Packages: number(packages.length),
      Size: bytes(sizeBytes),
      Id: html`<span class="mono id">${id}</span>`,
    }} />
    <${Contents} environment=${environment} most=${40} />`;
}
