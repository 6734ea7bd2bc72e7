import { useAccess } from "../../core/access.js";
import { call, get } from "../../core/api.js";
import { usePoll } from "../../core/poll.js";
import { html } from "../../core/preact.js";
import { Loaded } from "../../parts/states.js";
import { Heading, Section } from "../../parts/widgets.js";
import { LIMITS, QUOTAS } from "../../text/settings.js";
import { overduePreview } from "./overdue.js";
import { Preview } from "./preview.js";
import { SettingsForm } from "./settings-form.js";
import { UsersQuotas } from "./users-quotas.js";

export function LimitsPage() {
  const { isAdmin } = useAccess();
  const poll = usePoll(() => Promise.all([get("limits"), get("quotas"), get("overrides")]));
  const advice = isAdmin ? " Type a value with its unit, such as 128 KiB or 10 min." : "";
  const show = ([limits, quotas, overrides]) => html`
    <div class="pair">
      <${Section} title="Limits" note="On the variables of every session.">
        <${SettingsForm}
          noun="limits" label="Limits" settings=${LIMITS} base="Configured"
          inForce=${limits} underneath=${limits.configured} overridden=${overrides.limits}
          preview=${(values) => html`<${Preview} limits=${values} />`}
          save=${(body) => call("PATCH", "limits", {}, { body })}
          reset=${() => call("DELETE", "limits")}
        />
      <//>
      <${Section} title="Quotas" note="For every user who has none of their own.">
        <${SettingsForm}
          noun="default quotas" label="Default quotas" settings=${QUOTAS} base="Configured"
          inForce=${quotas.default} underneath=${overrides.configuredQuotas}
          overridden=${overrides.quotas}
          preview=${overduePreview((user) => quotas.users[user]?.maxQuerySeconds === undefined)}
          save=${(body) => call("PATCH", "quotas", {}, { body })}
          reset=${() => call("DELETE", "quotas")}
        />
      <//>
    </div>
    <${UsersQuotas} quotas=${quotas} />`;
  return html`
    <${Heading}
      title="Limits and quotas" subtitle="A change binds at once and survives a restart.${advice}"
    />
    <${Loaded} poll=${poll} show=${show} />`;
}
