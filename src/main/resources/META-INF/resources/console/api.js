// Calls the admin API. The token lives in sessionStorage, so it ends with the tab.

const TOKEN_KEY = "hearth.token";
const TIME_LIMIT_MILLIS = 20_000;

export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value) => sessionStorage.setItem(TOKEN_KEY, value),
  clear: () => sessionStorage.removeItem(TOKEN_KEY),
};

/** A failed call. Its status is 0 if no answer came. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Resolves to the answer's JSON, or to null if it has none. Undefined parameters are left out. */
export async function call(method, path, parameters = {}, body = undefined) {
  const query = new URLSearchParams(
    Object.entries(parameters).filter(([, value]) => value !== undefined),
  );
  const headers = {};
  if (token.get()) headers.Authorization = `Bearer ${token.get()}`;
  if (body !== undefined) headers["Content-Type"] = "application/json";

  let response;
  try {
    response = await fetch(`api/v1/${path}?${query}`, {
      method,
      headers,
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIME_LIMIT_MILLIS),
    });
  } catch {
    throw new ApiError(0, "Hearth does not answer. It may be restarting.");
  }
  if (response.ok) return response.status === 204 ? null : response.json();
  const problem = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.detail ?? `The server answered ${response.status}.`);
}

/** Wraps a loader so that an answer that a newer call has overtaken is dropped, not shown. */
export function latest(load, show) {
  let newest = 0;
  return async () => {
    const mine = ++newest;
    const data = await load();
    if (mine === newest) show(data);
  };
}
