// The dialog that says what a change will do, and then makes it.

import { request } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { queryString, refresh } from "../lib/routes.js";
import { showOutcome } from "../parts/tray.js";
import { button, field, form, notice, openDialog } from "../parts/widgets.js";
import { commit, StaleError, UnansweredError } from "./commit.js";
import { refusal } from "./outcome.js";

/**
 * @typedef {object} Proposal
 * @property {string} title
 * @property {Child} content What it will do, and any fields.
 * @property {string} verb
 * @property {boolean} [isDestructive]
 * @property {boolean} [leavesNoLog] Then it asks for no reason.
 * @property {() => Call | Promise<Call>} call
 *
 * @typedef {{method: string, path: string, query?: Query, body?: object, done: string}} Call
 */

/** The server takes 1,024 bytes, and a character may be three. */
const LONGEST_REASON = 340;

export function reasonField() {
  const input = h("input", { name: "message", maxlength: LONGEST_REASON, autocomplete: "off" });
  return { input, element: field("Reason, for the timeline (optional)", input) };
}

/** A button that makes a change. The second click of a double one was meant for whatever was there before.
 * @param {string} label @param {string} [kind] */
export function submitButton(label, kind = "") {
  const onclick = (/** @type {MouseEvent} */ event) => event.detail > 1 && event.preventDefault();
  return h("button", { class: `primary ${kind}`, onclick }, label);
}

/** @param {RecordPage} page @param {Proposal} proposal */
export function propose({ record, signal }, { title, content, verb, isDestructive, leavesNoLog, call }) {
  const attempt = new AbortController();
  const [reason, trouble] = [reasonField(), h("div", "stack")];
  const confirm = submitButton(verb, isDestructive ? "danger" : "");

  /** @param {Child} outcome */
  function finish(outcome) {
    dialog.close();
    showOutcome(outcome);
    refresh();
  }

  async function submit() {
    confirm.disabled = true;
    confirm.textContent = "Sending…";
    fill(trouble);
    try {
      const { method, path, query, body, done } = await call();
      const address = path + queryString({ ...query, message: reason.input.value.trim() });
      await commit(record, attempt.signal, (headers) =>
        request(method, address, { body, headers, signal: attempt.signal }));
      finish(notice("good", done));
    } catch (error) {
      const isOver = error instanceof StaleError || (error instanceof UnansweredError && attempt.signal.aborted);
      if (isOver) finish(refusal(record.name, error));
      else fill(trouble, refusal(record.name, error));
      confirm.disabled = false;
      confirm.textContent = verb;
      trouble.scrollIntoView({ block: "center" });
    }
  }

  const cancel = button("Cancel", () => dialog.close());
  const dialog = openDialog(signal, title,
    form("stack", submit, content, !leavesNoLog && reason.element, trouble, h("div", "controls end", cancel, confirm)));
  dialog.addEventListener("close", () => attempt.abort());

  // The Enter that opened the dialog must not confirm it, whether it is held down or pressed twice.
  dialog.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  const blank = [...dialog.querySelectorAll("input")].find((input) => !input.validity.valid);
  (blank ?? cancel).focus({ preventScroll: true });
  dialog.scrollTop = 0;
}
