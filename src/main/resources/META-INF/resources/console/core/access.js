// Who is signed in, and which actions the pages offer them. The server enforces the rights.

import { explain } from "../text/errors.js";
import { get, refusal, token } from "./api.js";
import { REFRESH_MILLIS } from "./poll.js";
import { createContext, useContext, useLayoutEffect, useState } from "./preact.js";

export const AccessContext = createContext();
export const useAccess = () => useContext(AccessContext);

function accessOf({ user, roles }) {
  const isAdmin = roles.includes("admin");
  const seesAll = isAdmin || roles.includes("viewer");
  return {
    user,
    role: ["admin", "viewer", "user"].find((role) => roles.includes(role)),
    isAdmin,
    seesAll,
    /** May have tables, secrets and files, as a mere viewer may not. */
    owns: isAdmin || roles.includes("user"),
    /** May name any user's home. Everybody may on a server without authentication. */
    statesUsers: roles.includes("gateway"),
    /** May cancel that user's queries and read their output. */
    actsFor: (userId) => isAdmin || (roles.includes("user") && userId === user),
  };
}

function whyRefused(error) {
  if (!token.get()) return error.status === 401 ? undefined : explain(error);
  return error.status === 401
    ? "That token is wrong, removed or expired."
    : "That token has none of the roles user, viewer and admin.";
}

/**
 * Gives `access` once the server has said who calls. Until then `asked` says whether it has been
 * asked, `problem` what went wrong, and `retrying` whether it is being asked again.
 */
export function useSignIn() {
  const [state, setState] = useState({});
  const [attempt, setAttempt] = useState({});
  const refused = refusal.use();

  function signOut(problem) {
    token.clear();
    refusal.set(null);
    setAttempt(null);
    setState({ asked: true, problem });
  }

  function signIn(value) {
    token.set(value);
    refusal.set(null);
    setState({ asked: true, checking: true });
    setAttempt({});
  }

  useLayoutEffect(() => {
    if (!attempt) return;
    let timer;
    let wanted = true;
    get("identity").then(
      (identity) => wanted && setState({ access: accessOf(identity) }),
      (error) => {
        if (!wanted) return;
        if (error.status === 401 || error.status === 403) return signOut(whyRefused(error));
        setState({ asked: true, retrying: true, problem: explain(error) });
        timer = setTimeout(() => setAttempt({}), REFRESH_MILLIS);
      },
    );
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [attempt]);

  useLayoutEffect(() => {
    if (refused && state.access) signOut(whyRefused(refused));
  }, [refused, state.access]);

  return { ...state, signIn, signOut };
}
