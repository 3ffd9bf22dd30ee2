// Small pieces that several views use.

import { byId, fill, h } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { recall, remember } from "../lib/place.js";

/** A name of thousands of dots would otherwise cost as many nodes. */
const MOST_BREAKS = 32;

/** The attributes of a field for the name of a namespace or a loader, and of a pin. */
export const LABEL = { required: true, autocomplete: "off", autocapitalize: "off",
  pattern: "[A-Za-z0-9][\\w\\-]{0,62}", title: "Up to 63 letters, digits, _ and -" };
export const PIN_NAME = { ...LABEL, pattern: "(?![0-9a-fA-F]{12,}$)[A-Za-z0-9][\\w.\\-]{0,62}",
  title: "Up to 63 letters, digits, _, - and ., which do not look like an id" };

/** @typedef {"" | "good" | "warn" | "bad" | "accent"} Tone */

/** @param {string} title @param {Child} [lead] @param {Child} [actions] */
export function heading(title, lead, actions) {
  return h("div", "heading", h("div", "", h("h1", "", title), lead && h("p", "muted", lead)),
    actions && h("div", "controls", actions));
}

/** @param {Child} title @param {Child[]} children */
export function panel(title, ...children) {
  return h("section", "panel", h("h2", "", title), children);
}

/** @param {string} text @param {Tone} [tone] */
export function tag(text, tone = "") {
  return h("span", `tag ${tone}`, text);
}

/** @param {Tone} tone @param {string} title @param {Child[]} children */
export function notice(tone, title, ...children) {
  return h("div", { class: `notice ${tone}`, role: tone === "bad" && "alert" }, h("strong", "", title), " ", children);
}

/** A name from a jar, which may wrap after its dots and slashes, but not within a version or before "jar".
 * @param {string} text */
export function code(text) {
  const parts = text.split(/(?<=\/)|(?<=\.)(?!\d|jar\b)/);
  return h("code", "", parts.length > MOST_BREAKS ? text : parts.map((part) => [part, h("wbr")]));
}

/** @param {string} address @param {Child[]} children */
export function link(address, ...children) {
  return h("a", { href: address }, children);
}

/** @param {string} label @param {() => unknown} onclick @param {string} [kind] */
export function button(label, onclick, kind = "") {
  return h("button", { type: "button", class: kind, onclick }, label);
}

/** A link that looks like a button. @param {string} address @param {string} label @param {string} [kind] */
export function buttonLink(address, label, kind = "") {
  return h("a", { class: `button ${kind}`, href: address }, label);
}

/** @param {string} label @param {HTMLElement} control */
export function field(label, control) {
  return h("label", "field", h("span", "", label), control);
}

/** @param {string} name @param {(string | [value: string, label: string])[]} choices @param {string | null} chosen
 * @param {(value: string) => void} [onChange] */
export function select(name, choices, chosen, onChange) {
  const control = h("select", { name }, choices.map((choice) => {
    const [value, label] = typeof choice === "string" ? [choice, choice] : choice;
    return h("option", { value, selected: value === chosen }, label);
  }));
  control.addEventListener("change", () => onChange?.(control.value));
  return control;
}

/** @param {string} className @param {() => unknown} submit @param {Child[]} children */
export function form(className, submit, ...children) {
  const element = h("form", className, children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return element;
}

/** @param {[label: string, value: Child][]} pairs */
export function figures(pairs) {
  return h("dl", "figures", pairs.map(([label, value]) => h("div", "", h("dt", "", label), h("dd", "", value))));
}

/** @param {Place} place */
export function placeOf({ loader, source }) {
  return h("span", "place", source, " ", tag(loader));
}

/** One line of a list: the subject on the left, and facts on the right.
 * @param {Child} subject @param {Child[]} facts */
export function row(subject, ...facts) {
  return h("li", "row", h("span", "subject", subject), h("span", "facts", facts));
}

/** A list that grows on request, so that no answer is too long to draw.
 * @template T @param {T[]} items @param {(item: T, index: number) => HTMLElement} render */
export function longList(items, render, pageSize = 100) {
  const list = h("ul", "rows");
  const more = button("", () => {
    const first = grow(pageSize);
    remember(key, list.children.length);
    first.tabIndex = -1;
    first.focus();
  }, "more");
  /** @param {number} rows */
  function grow(rows) {
    const start = list.children.length;
    const added = items.slice(start, start + rows).map((item, index) => render(item, start + index));
    list.append(...added);
    more.textContent = `Show more (${number(items.length - list.children.length)} left)`;
    more.hidden = list.children.length === items.length;
    return added[0];
  }
  const key = `list ${items.length} ${grow(pageSize)?.textContent}`;
  grow((recall(key) ?? pageSize) - pageSize);
  return [list, more];
}

/** A disclosure whose content is built when it first opens.
 * @param {Child} summary @param {() => Child} content @param {boolean} [open] */
export function fold(summary, content, open = false) {
  /** @type {HTMLElement} */
  const label = h("summary", { onclick: () => remember(key, !details.open) }, summary);
  const key = `fold ${label.textContent}`;
  const isOpen = recall(key) ?? open;
  const body = h("div", "", isOpen && content());
  const ontoggle = () => body.hasChildNodes() || fill(body, content());
  /** @type {HTMLDetailsElement} */
  const details = h("details", { class: "fold", open: isOpen, ontoggle }, label, body);
  return details;
}

/** A modal dialog, which goes when its view does.
 * @param {AbortSignal} signal @param {string} title @param {Child[]} children */
export function openDialog(signal, title, ...children) {
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() },
    h("div", "stack", h("h2", "", title), children));
  signal.addEventListener("abort", () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Links to the neighbouring pages of a list that the server slices.
 * @param {number} offset @param {number} limit @param {number} total @param {(offset: number) => string} hrefOf */
export function pager(offset, limit, total, hrefOf) {
  const end = Math.min(offset + limit, total);
  return (total > limit || offset > 0) && h("nav", { class: "pager", "aria-label": "Pages" },
    h("span", "muted", offset < end && `${number(offset + 1)}–${number(end)} of ${number(total)}`),
    offset > 0 && link(hrefOf(Math.max(offset - limit, 0)), "Previous"),
    end < total && link(hrefOf(end), "Next"));
}

/** @param {string[]} warnings */
export function warningList(warnings) {
  return warnings.length > 0 && h("div", "notice warn",
    fold(count(warnings.length, "warning"), () => longList(warnings, (text) => row(text)), warnings.length < 3));
}

let announcementTimer = 0;

/** Shows a short message, which outlives a change of view. @param {string} text */
export function announce(text) {
  fill(byId("announcer"), h("p", "", text));
  clearTimeout(announcementTimer);
  announcementTimer = setTimeout(() => fill(byId("announcer")), 4000);
}
