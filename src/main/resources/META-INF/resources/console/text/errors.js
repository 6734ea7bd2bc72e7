// Rewords the API's errors, which name JSON fields, for the console's users.

import { ApiError } from "../core/api.js";
import { LIMITS, QUOTAS } from "./settings.js";

const FIELDS = new Map([...LIMITS, ...QUOTAS].map(({ key, label }) => [key, label]));

export function explain(error) {
  if (!(error instanceof ApiError)) return "The console could not read the server's answer.";
  if (error.unanswered) return "Hearth does not answer.";
  if (error.status === 401) return "You are no longer signed in.";
  if (error.status === 403 && /role/.test(error.message)) return "Your token does not allow this.";
  if (error.status === 404) return "It no longer exists.";
  if (!error.message) return `The server refused the request, with status ${error.status}.`;
  const { field, message } = error;
  if (!field || !message.startsWith(field)) return message;
  return `${FIELDS.get(field) ?? "It"}${message.slice(field.length).replace(/\.?$/, ".")}`;
}
