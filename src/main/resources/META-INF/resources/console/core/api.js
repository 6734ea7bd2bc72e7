// Calls the admin API. The token lives in sessionStorage, so it ends with the tab.

import { shared } from "./shared.js";

const TOKEN_KEY = "hearth.token";
const TIME_LIMIT_MILLIS = 20_000;

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value) => sessionStorage.setItem(TOKEN_KEY, value),
  clear: () => sessionStorage.removeItem(TOKEN_KEY),
};

/** The latest call whose token the server would not take. */
export const refusal = shared(null);

/** A failed call, with the server's problem details. Its status is 0 if no answer came. */
export class ApiError extends Error {
  constructor(status, problem = {}) {
    super(problem.detail ?? "");
    this.status = status;
    this.field = problem.field;
    // A proxy's error page does not tell whether Hearth carried the call out.
    this.unanswered = status === 0 || (status >= 500 && !problem.detail);
  }
}

/** A query string without the parameters that are undefined. */
export const queryString = (parameters) =>
  new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== undefined));

export const get = (path, parameters, options) => call("GET", path, parameters, options);

/**
 * Resolves to the answer's JSON, or to null if it has none. The option `body` is sent as JSON, and
 * `file` as it is. With `asBlob`, the answer is a file.
 */
export async function call(method, path, parameters = {}, options = {}) {
  const { body, file, asBlob, timeLimit = TIME_LIMIT_MILLIS } = options;
  const sentToken = token.get();
  const headers = {};
  if (sentToken) headers.Authorization = `Bearer ${sentToken}`;
  if (body) headers["Content-Type"] = "application/json";
  if (file) headers["Content-Type"] = "application/octet-stream";

  let response;
  let text;
  try {
    response = await fetch(`api/v1/${path}?${queryString(parameters)}`, {
      method,
      headers,
      body: file ?? JSON.stringify(body),
      signal: AbortSignal.timeout(timeLimit),
    });
    if (asBlob && response.ok) return await response.blob();
    if (response.headers.has("Content-Disposition")) {
      // A file that was taken for a folder may be large.
      await response.body.cancel();
      return null;
    }
    text = await response.text();
  } catch {
    throw new ApiError(0);
  }
  if (response.status === 204) return null;
  const answer = parse(text);
  if (response.ok && answer) return answer;
  const error = new ApiError(response.ok ? 0 : response.status, answer);
  if (error.status === 401 && sentToken === token.get()) refusal.set(error);
  throw error;
}

/** For a `catch`: turns a 404 into null. */
export function orGone(error) {
  if (error.status === 404) return null;
  throw error;
}

function parse(text) {
  // A limit has 64 bits, and a JavaScript number would round it.
  const exact = (_, value, context) =>
    value > Number.MAX_SAFE_INTEGER && typeof value === "number" && /^\d+$/.test(context?.source)
      ? BigInt(context.source)
      : value;
  try {
    return JSON.parse(text, exact) ?? undefined;
  } catch {
    return undefined;
  }
}
