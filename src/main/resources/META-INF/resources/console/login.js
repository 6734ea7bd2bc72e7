import { token } from "./api.js";
import { element } from "./dom.js";
import { field } from "./widgets.js";

export function loginPage(reason, signIn) {
  const input = element("input", {
    type: "password",
    autocomplete: "off",
    autofocus: true,
    required: true,
    pattern: "\\s*[!-~]+\\s*",
    title: "A token is one word of ASCII characters.",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    token.set(input.value.trim());
    signIn();
  };
  const form = element(
    "form",
    { class: "card login", onsubmit },
    element("h1", {}, "Sign in"),
    reason && element("p", { class: "callout bad", role: "alert" }, reason),
    field("Token", input),
    element("button", { class: "solid" }, "Sign in"),
    element(
      "p",
      { class: "muted" },
      "It is kept until this tab closes. Get one from your OIDC provider, or on the server:",
      element("code", {}, "bin/hearth token NAME admin"),
    ),
  );
  return { title: "Sign in", content: [form], load: async () => {} };
}
