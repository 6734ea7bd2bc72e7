import { token } from "../core/api.js";
import { html, useLayoutEffect, useRef, useState } from "../core/preact.js";

/** Finds the token in what was pasted: itself, an sc:// URL, or an Authorization header. */
function readToken(pasted) {
  const text = pasted.trim().replace(/^(["'])(.*)\1$/s, "$2");
  const inUrl = text.match(/;token=([^;\s"']+)/);
  if (inUrl) return { value: inUrl[1].replace(/%[0-7][\da-f]/gi, decodeURIComponent) };
  if (text.includes("sc://")) return { problem: "That URL holds no token. It lacks ;token=…" };
  return { value: text.replace(/^(authorization:\s*)?bearer\s+/i, "") };
}

export function SignInPage({ problem, checking, retrying, signIn, signOut }) {
  const [misread, setMisread] = useState();
  const input = useRef();
  useLayoutEffect(() => {
    document.title = "Sign in · Hearth";
    input.current.focus();
  }, []);

  function submit(event) {
    event.preventDefault();
    const read = readToken(input.current.value);
    const isToken = /^[!-~]+$/.test(read.value ?? "");
    setMisread(
      isToken
        ? undefined
        : (read.problem ?? "A token is one word of ASCII characters. Paste it whole."),
    );
    if (isToken) signIn(read.value);
  }

  const message = misread ?? (retrying ? `${problem} The console keeps trying.` : problem);
  return html`<form class="card sign-in" onSubmit=${submit}>
    <h1>Sign in</h1>
    ${message && html`<p class="callout bad" role="alert">${message}</p>`}
    <label class="field">
      <span>Token, or the sc:// URL that holds it</span>
      <input ref=${input} type="password" autocomplete="off" />
    </label>
    <button class="solid">${checking ? "Signing in…" : "Sign in"}</button>
    ${retrying && token.get() && html`<button type="button" onClick=${() => signOut()}>Sign out</button>`}
    <p class="muted">
      It is kept until this tab closes. The one that your notebook uses shows your own work. An
      operator gets one from the OIDC provider, or on the server:
      <code class="quoted">bin/hearth token NAME admin</code>
    </p>
  </form>`;
}
