// What outlives a view: a change that is under way, its outcome, and a server that has fallen silent.

import { byId, fill, h } from "../lib/dom.js";
import { onSilence } from "../lib/pulse.js";
import { button } from "./widgets.js";

/** Without children it takes the last one away. @param {Child[]} children */
export function showProgress(...children) {
  fill(byId("progress"), children);
}

/** It stays until the reader dismisses it or goes to another view. @param {Child[]} children */
export function showOutcome(...children) {
  fill(byId("outcome"), children.length > 0 && [h("div", "stack", children), button("Dismiss", () => showOutcome())]);
}

/** The notice is a popover, since nothing else shows above an open dialog. */
export function reportSilence() {
  const notice = byId("silence");
  onSilence((silent) => notice.togglePopover(silent));
}
