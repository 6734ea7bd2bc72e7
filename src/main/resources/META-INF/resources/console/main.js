import { AccessContext, useSignIn } from "./core/access.js";
import { html, render } from "./core/preact.js";
import { Frame, TopBar } from "./frame.js";
import { SignInPage } from "./pages/sign-in.js";
import { Loading } from "./parts/states.js";

function Console() {
  const signIn = useSignIn();
  if (signIn.access) {
    return html`<${AccessContext.Provider} value=${signIn.access}>
      <${Frame} signOut=${signIn.signOut} />
    <//>`;
  }
  return html`
    <${TopBar} />
    <main>${signIn.asked ? html`<${SignInPage} ...${signIn} />` : html`<${Loading} />`}</main>`;
}

render(html`<${Console} />`, document.getElementById("console"));
