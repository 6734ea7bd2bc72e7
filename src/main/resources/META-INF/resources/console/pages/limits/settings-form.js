// A form for limits or quotas, which applies all of its changes or none.

import { useAccess } from "../../core/access.js";
import { html, useId, useRef, useState } from "../../core/preact.js";
import { AskingButton, ask } from "../../parts/question.js";
import { Table } from "../../parts/table.js";
import { Badge } from "../../parts/widgets.js";
import { readQuantity } from "../../text/quantities.js";

const NONE = "No limit";

export const shown = ({ kind }, value) => (value == null ? NONE : kind.show(value));
const spelled = ({ kind }, value) => (value == null ? NONE : kind.spell(value));

/** Each setting of `values`, as it is and as it would be. */
export function Changes({ settings, inForce, values }) {
  const change = (setting) => html`<li>
    <strong>${setting.label}</strong>: from ${spelled(setting, inForce[setting.key])} to <strong
      >${spelled(setting, values[setting.key])}</strong>
  </li>`;
  return html`<ul class="changes">${settings.filter(({ key }) => key in values).map(change)}</ul>`;
}

/**
 * `underneath` holds what a reset goes back to, and `base` names it. `overridden` lists the keys
 * that beat it. `objection` is a reason from outside the form why nothing can be applied.
 */
export function SettingsForm(properties) {
  const { noun, label, settings, base, inForce, underneath, overridden } = properties;
  const { preview, save, reset, objection, children } = properties;
  const { isAdmin } = useAccess();
  const [typed, setTyped] = useState({});
  const [complaint, setComplaint] = useState();
  const form = useRef();

  const readings = settings.map((one) => ({ ...one, ...readQuantity(typed[one.key] ?? "", one) }));
  const given = readings.filter(({ value }) => value !== undefined);
  const faulty = readings.find(({ problem }) => problem);
  const values = Object.fromEntries(given.map(({ key, value }) => [key, value]));

  const question = (title, verb, next, action, outcome) => ({
    title,
    verb,
    body: html`<${Changes} settings=${settings} inForce=${inForce} values=${next} />${preview?.(next)}`,
    async action() {
      await action();
      setTyped({});
      return outcome;
    },
  });

  function apply(event) {
    event.preventDefault();
    const reason =
      objection ??
      (faulty && `Nothing was changed. ${faulty.label}: ${faulty.problem}`) ??
      (given.length ? undefined : "Type a new value first.");
    setComplaint(reason);
    if (faulty) form.current.elements[faulty.key].focus();
    if (reason) return;
    const done = `The ${noun} are changed.`;
    ask(question(`Change the ${noun}?`, "Change", values, () => save(values), done));
  }

  function type(key, text) {
    setTyped((before) => ({ ...before, [key]: text }));
    setComplaint();
  }

  const current = (setting) => html`
    <strong>${shown(setting, inForce[setting.key])}</strong>
    ${
      overridden.includes(setting.key) &&
      html`<div class="override">
        <${Badge} kind="active">Override<//>
        <span class="muted">${base}: ${shown(setting, underneath[setting.key])}</span>
      </div>`
    }`;
  const columns = [
    { title: "Name", kind: "main", cell: named },
    { title: "In force", cell: current },
    isAdmin && {
      title: "New value",
      kind: "entry",
      cell: (one) => html`<${Entry} setting=${one} text=${typed[one.key] ?? ""} type=${type} />`,
    },
  ];
  const restored = Object.fromEntries(overridden.map((key) => [key, underneath[key]]));
  return html`<form ref=${form} class="stack settings" aria-label=${label} onSubmit=${apply}>
    ${children}
    <${Table} label=${label} columns=${columns} rows=${readings} rowKey=${({ key }) => key} />
    ${complaint && html`<p class="callout bad" role="alert">${complaint}</p>`}
    ${
      isAdmin &&
      html`<div class="actions">
        <${AskingButton}
          disabled=${!overridden.length}
          question=${question(`Reset the ${noun}?`, "Reset", restored, reset, `The ${noun} are reset.`)}
        >Reset to ${base.toLowerCase()}<//>
        <button class="solid">Apply</button>
      </div>`
    }
    <div aria-live="polite">${given.length > 0 && !faulty && preview?.(values)}</div>
  </form>`;
}

const named = ({ label, meaning }) =>
  html`<strong>${label}</strong><div class="muted small">${meaning}</div>`;

/** An input that shows below itself how its text was understood. */
function Entry({ setting, text, type }) {
  const id = useId();
  const { key, label, value, problem, liftable } = setting;
  return html`
    <input
      name=${key} value=${text} onInput=${(event) => type(key, event.target.value)}
      autocomplete="off" autocapitalize="off" spellcheck=${false}
      placeholder=${liftable ? "A value, or none" : "Unchanged"}
      aria-label=${label} aria-describedby=${id} aria-invalid=${Boolean(problem)}
    />
    <div id=${id} class="small ${problem ? "alarming" : "muted"}">
      ${problem ?? (value !== undefined && `= ${spelled(setting, value)}`)}
    </div>`;
}
