// The banners above every page, about the server as a whole.

import { useAccess } from "../core/access.js";
import { get } from "../core/api.js";
import { usePoll } from "../core/poll.js";
import { html } from "../core/preact.js";
import { explain } from "../text/errors.js";
import { bytes, clock } from "../text/format.js";

// These calls are cheap, so a server that takes longer than this is unresponsive.
const PROMPT = { timeLimit: 4000 };
const STATES = {
  starting: ["Hearth is starting.", "It accepts no queries yet."],
  draining: [
    "Hearth is draining.",
    "It refuses new sessions, and stops when the running queries have ended or their grace is over.",
  ],
  stopped: ["Hearth has stopped.", "It runs no queries."],
};

export function useServer() {
  const { seesAll } = useAccess();
  return usePoll(async () => {
    const [status, folder] = await Promise.all([
      get("status", {}, PROMPT),
      seesAll && get("data-folder", {}, PROMPT).catch((error) => ({ error })),
    ]);
    return { status, folder };
  });
}

function warningsOf({ status, folder }) {
  return [
    STATES[status.state],
    status.heapLow && [
      "The server's heap is low.",
      `${bytes(status.heapLiveBytes)} of ${bytes(status.heapBytes)} is in use. The largest queries may be stopped.`,
    ],
    status.machineMemoryLow && [
      "The machine's memory is low.",
      "If it runs out, the largest Python worker is killed.",
    ],
    folder?.error && ["The data folder cannot be read.", explain(folder.error)],
    folder?.nearlyFull && [
      "The data folder is nearly full:",
      `${bytes(folder.usableBytes)} of ${bytes(folder.totalBytes)} is free. When it is full, queries fail and changes cannot be stored.`,
    ],
  ].filter(Boolean);
}

function silence({ data, error, time }) {
  const wasStopping = ["draining", "stopped"].includes(data?.status.state);
  const cause = wasStopping ? "It was shutting down. " : "";
  const age = time ? `What you see is from ${clock(time)}. ` : "";
  return [explain(error), `${cause}${age}The console keeps trying.`];
}

export function Warnings({ server }) {
  const banner = (kind, [lead, rest]) =>
    html`<p class="banner ${kind}" key=${lead}><strong>${lead}</strong> ${rest}</p>`;
  const warnings = server.data && !server.error ? warningsOf(server.data) : [];
  return html`
    <div class="silence" role="alert">${server.error && banner("bad", silence(server))}</div>
    <div aria-live="polite">${warnings.map((warning) => banner("warn", warning))}</div>`;
}
