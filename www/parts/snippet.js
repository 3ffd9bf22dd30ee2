// A block of text to copy.

import { h } from "../lib/dom.js";
import { announce, button } from "./widgets.js";

/** The server's address as the reader reaches it, with a final slash. */
export function serverUrl() {
  return new URL(".", location.href).href;
}

/** @param {string} title @param {string} text */
export function snippet(title, text) {
  const block = h("pre", { tabindex: 0 }, text);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      announce("Copied");
    } catch {
      // Plain http has no clipboard, except on loopback.
      getSelection()?.selectAllChildren(block);
      announce("Selected: press Ctrl+C or ⌘C to copy");
    }
  }
  return h("figure", "snippet", h("figcaption", "", title, button("Copy", copy, "small")), block);
}

/** @param {string} word */
export function shellWord(word) {
  return /^[\w@%:/.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
