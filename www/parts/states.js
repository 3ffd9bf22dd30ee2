// What stands in for content that is empty, late or refused. Each says what to do.

import { GONE, hasStatus, storedToken } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { isAlive } from "../lib/pulse.js";
import { refresh, signInHref } from "../lib/routes.js";
import { repeat } from "../lib/tasks.js";
import { button, buttonLink } from "./widgets.js";

const RETRY_MILLISECONDS = 2000;

/** A quick answer replaces the old one with no flash of "Loading" between. */
const PATIENCE_MILLISECONDS = 200;

/** @param {string} title @param {Child} advice @param {Child[]} actions */
export function state(title, advice, ...actions) {
  return h("div", "state", h("h2", "", title), h("p", "muted", advice), actions);
}

/** @param {string} text */
export function loading(text) {
  return h("p", { class: "loading", role: "status" }, text);
}

export function signInButton(label = "Sign in") {
  return buttonLink(signInHref(), label, "primary");
}

export function homeButton() {
  return buttonLink("#/", "All namespaces");
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {AbortSignal} signal */
function serverGone(signal) {
  repeat(RETRY_MILLISECONDS, signal, async () => {
    if (await isAlive() && !signal.aborted) refresh();
  });
  return state("The server does not answer",
    "Check that classd is running, and that you can reach it. This page comes back by itself when it does.",
    button("Try now", refresh));
}

/** @param {unknown} error @param {AbortSignal} signal */
export function failure(error, signal) {
  if (hasStatus(error, GONE)) return serverGone(signal);
  if (hasStatus(error, 401) && storedToken()) {
    return state("Your token is no longer valid", "Sign in with another, or sign out.", signInButton());
  }
  if (hasStatus(error, 401)) return state("Sign in to see this", "It takes a token that may read it.", signInButton());
  if (hasStatus(error, 403)) return state("Your token may not read this", "Sign in with another.", signInButton());
  if (hasStatus(error, 404)) return state("Not found", messageOf(error), homeButton());
  return state("That did not work", messageOf(error), button("Try again", refresh));
}

/** Fills an element when its content comes, unless the reader has moved on. What it held answers another question,
 * and so does not stay for long.
 * @param {HTMLElement} element @param {Promise<Child>} content @param {AbortSignal} signal */
export async function settle(element, content, signal) {
  element.setAttribute("aria-busy", "true");
  const timer = setTimeout(() => {
    if (!signal.aborted && !element.querySelector(":scope > .loading:only-child")) fill(element, loading("Loading…"));
  }, PATIENCE_MILLISECONDS);
  const children = await content.catch((error) => !signal.aborted && failure(error, signal));
  clearTimeout(timer);
  if (signal.aborted) return;
  fill(element, children);
  element.removeAttribute("aria-busy");
}

/** A part of a view that the rest does not wait for.
 * @param {string} waiting @param {Promise<Child>} content @param {AbortSignal} signal */
export function later(waiting, content, signal) {
  const element = h("div", "stack", loading(waiting));
  settle(element, content, signal);
  return element;
}

/** The same for a few words, where a failure must not take more room than they would.
 * @param {Promise<Child>} content @param {string} [waiting] */
export function aside(content, waiting) {
  const element = h("div", { class: "late", "aria-busy": "true" }, waiting && h("span", "muted", waiting));
  content.catch((error) => h("span", "muted", messageOf(error))).then((children) => {
    fill(element, children);
    element.removeAttribute("aria-busy");
  });
  return element;
}
