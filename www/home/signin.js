// Takes a token, and keeps it once the server knows it.

import { hasStatus, request, storeToken } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { messageOf } from "../parts/states.js";
import { code, field, form, heading, notice } from "../parts/widgets.js";

/** @param {URLSearchParams} params @param {AbortSignal} signal */
export function signInView(params, signal) {
  const input = h("input", { name: "token", type: "password", autocomplete: "off", required: true,
    pattern: "\\s*[!-~]+\\s*", title: "Printable ASCII, without spaces", "data-focus": true });
  const refusal = h("div");
  async function submit() {
    const token = input.value.trim();
    try {
      await request("GET", "session", { token, signal });
      storeToken(token);
      const next = params.get("next");
      location.replace(next?.startsWith("#/") ? next : "#/");
    } catch (error) {
      fill(refusal, hasStatus(error, 401)
        ? notice("bad", "The server does not know this token.", "Check it, and that the server has reloaded since.")
        : notice("bad", "Could not sign in.", messageOf(error)));
      input.select();
    }
  }
  return form("panel narrow", submit,
    heading("Sign in", "The token stays in this tab, until you close it or sign out."),
    field("Token", input), refusal, h("button", "primary", "Sign in"),
    h("p", "muted", "No token? ", code("classd token"), " makes one, for the server's configuration."));
}
