// What the views that write share: whether the reader may, and the dialog that asks first.

import { fill, h } from "../lib/dom.js";
import { covers } from "../lib/model.js";
import { refresh } from "../lib/routes.js";
import { messageOf } from "../parts/states.js";
import { announce, button, form, notice } from "../parts/widgets.js";

/** @param {Session} session @param {string} name */
export function mayPublish(session, name) {
  return session.writable && covers(session.publish, name);
}

/**
 * Asks before a change. A refusal shows in the dialog; after a success the view is drawn afresh.
 * @param {AbortSignal} signal @param {string} title @param {Child} content @param {string} verb
 * @param {() => Promise<string>} change Makes it, and gives the words to announce.
 */
export function confirmChange(signal, title, content, verb, change) {
  const refusal = h("div");
  const confirm = h("button", "primary", verb);
  async function submit() {
    confirm.disabled = true;
    try {
      announce(await change());
      dialog.close();
      refresh();
    } catch (error) {
      fill(refusal, notice("bad", "That did not work.", messageOf(error)));
      confirm.disabled = false;
    }
  }
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() },
    form("stack", submit, h("h2", "", title), content, refusal,
      h("div", "controls end", button("Cancel", () => dialog.close()), confirm)));
  signal.addEventListener("abort", () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();
}
