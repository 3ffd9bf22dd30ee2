// A namespace's snapshots, with pinning and rolling back.

import { get, pathOf, request } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { shortId, time } from "../lib/format.js";
import { href, segment, signInHref } from "../lib/routes.js";
import { button, code, field, heading, link, longList, tag } from "../parts/widgets.js";
import { confirmChange, mayPublish } from "./changes.js";

/** @param {NamespacePage} page @param {string} snapshot */
function askToPin({ namespace, signal }, snapshot) {
  const input = h("input", { name: "pin", required: true, placeholder: "stable", autocomplete: "off",
    pattern: "[A-Za-z0-9][\\w.\\-]*", title: "Letters, digits, _, - and ." });
  confirmChange(signal, `Pin ${shortId(snapshot)}`,
    [h("p", "muted", "A pinned snapshot is kept, and served under its pin. A pin that exists moves here."),
      field("Name", input)],
    "Pin", async () => {
      await request("PUT", `${pathOf(namespace.name)}/pins/${segment(input.value)}`, { body: { snapshot } });
      return `Pinned as ${input.value}`;
    });
}

/** @param {NamespacePage} page @param {string} pin */
function askToUnpin({ namespace: { name }, signal }, pin) {
  confirmChange(signal, `Remove the pin ${pin}?`,
    h("p", "muted", "Clients of ", code(`${name}@${pin}`), " will find nothing there."),
    "Unpin", async () => {
      await request("DELETE", `${pathOf(name)}/pins/${segment(pin)}`);
      return `Removed the pin ${pin}`;
    });
}

/** @param {NamespacePage} page @param {string} snapshot @param {string} current */
function askToRollBack({ namespace: { name }, signal }, snapshot, current) {
  confirmChange(signal, `Roll ${name} back to ${shortId(snapshot)}?`,
    h("p", "muted", "New clients get that snapshot at once. ",
      link(href(name, "diff", { from: shortId(current), to: shortId(snapshot) }), "See what would change"), "."),
    "Roll back", async () => {
      // If someone has published since this view was drawn, the server refuses.
      const headers = { "If-Match": `"${current}"` };
      await request("POST", `${pathOf(name)}/rollback`, { body: { snapshot }, headers });
      return `Rolled back to ${shortId(snapshot)}`;
    });
}

/** Why some actions are absent. @param {NamespacePage} page */
function limitation({ namespace, session }) {
  if (!session.writable) return "To keep a history and pins, start the server with --data.";
  if (!mayPublish(session, namespace.name)) {
    return [link(signInHref(), "Sign in"), " with a token that may publish, to pin or roll back."];
  }
  return namespace.configured && "This namespace comes from the configuration: change that to roll it back.";
}

/** @param {NamespacePage} page */
export async function historyView(page) {
  const { name, configured } = page.namespace;
  /** @type {{history: Change[], pins: Record<string, string>}} */
  const { history, pins } = await get(`${pathOf(name)}/history`, page.signal);
  const writer = mayPublish(page.session, name);
  const current = history.find((change) => change.current)?.snapshot;

  /** @param {string} pin */
  const pinTag = (pin) => h("span", "tag accent pin", `@${pin}`, writer &&
    h("button", { type: "button", "aria-label": `Unpin ${pin}`, onclick: () => askToUnpin(page, pin) }, "×"));

  /** @param {Change} change @param {number} index */
  function changeRow({ snapshot, action, actor, time: when, current: isCurrent, deleted }, index) {
    const [id, before] = [shortId(snapshot), history[index + 1]];
    return h("li", { class: `row change ${isCurrent ? "current" : ""}`, "data-snapshot": snapshot },
      h("div", "",
        h("p", "tags", deleted ? [code(id), tag("deleted")] : link(href(`${name}@${id}`), code(id)),
          isCurrent && tag("current", "good"),
          Object.keys(pins).filter((pin) => pins[pin] === snapshot).map(pinTag)),
        h("p", "muted", `${action} by ${actor} · `, h("time", { datetime: when }, time(when)))),
      h("div", "controls",
        before && !deleted && !before.deleted &&
          h("a", { class: "button", href: href(name, "diff", { from: shortId(before.snapshot), to: id }) }, "Changes"),
        writer && !configured && current && snapshot !== current &&
          button("Roll back", () => askToRollBack(page, snapshot, current)),
        writer && button("Pin", () => askToPin(page, snapshot))));
  }

  return [
    heading("History", limitation(page) || "Newest first. A publish changes no snapshot that exists.",
      history.length > 1 && h("a", { class: "button", href: href(name, "diff") }, "Compare any two")),
    h("div", "panel", longList(history, changeRow)),
  ];
}
