// Starts the console, and shows the view that the address names.

import { activityView } from "./activity/activity.js";
import { MOST_ENTRIES, readRecord } from "./changes/record.js";
import { classesView } from "./classes/classes.js";
import { resolveView } from "./classes/resolve.js";
import { diagnosisView } from "./diagnosis/diagnosis.js";
import { diagnoseOnPaste } from "./diagnosis/paste.js";
import { findingsView } from "./findings/findings.js";
import { namespacesView } from "./home/namespaces.js";
import { signInView } from "./home/signin.js";
import { findView } from "./inventory/find.js";
import { get, hasStatus, pathOf } from "./lib/api.js";
import { byId, fill } from "./lib/dom.js";
import { returnToExit, trackExits } from "./lib/place.js";
import { currentRoute, href } from "./lib/routes.js";
import { latestOnly } from "./lib/tasks.js";
import { hierarchyView } from "./loaders/hierarchy.js";
import { loaderView } from "./loaders/loader.js";
import { masthead } from "./parts/masthead.js";
import { homeButton, messageOf, settle, state } from "./parts/states.js";
import { reportSilence, showOutcome } from "./parts/tray.js";
import { buttonLink, link, notice } from "./parts/widgets.js";
import { namespaceChoiceView, publishView } from "./publish/publish.js";
import { diffView } from "./releases/diff.js";
import { entriesWanted, releasesView } from "./releases/releases.js";

/** @type {Record<string, (page: NamespacePage) => Child | Promise<Child>>} */
const NAMESPACE_VIEWS = {
  "": hierarchyView,
  "activity": activityView,
  "classes": classesView,
  "diagnose": diagnosisView,
  "findings": findingsView,
  "loader": loaderView,
  "resolve": resolveView,
};

/** These need no snapshot, so they also serve a namespace that is new, only staged, or deleted.
 * @type {Record<string, (page: RecordPage) => Child>} */
const RECORD_VIEWS = { diff: diffView, history: releasesView, publish: publishView };

const main = byId("view");
const nextSignal = latestOnly();

/** @type {Session | null} */
let lastSession = null;

function drawMasthead() {
  const { ns, view } = currentRoute();
  fill(byId("masthead"), masthead(ns, view, lastSession));
}

/** @param {AbortSignal} signal @returns {Promise<Session>} */
async function readSession(signal) {
  return (lastSession = await get("session", signal));
}

/** If there is none to show, but there is a history, this gives the way there.
 * @param {string} ns @param {AbortSignal} signal @returns {Promise<Namespace | Node>} */
async function readNamespace(ns, signal) {
  try {
    return await get(pathOf(ns), signal);
  } catch (error) {
    const [name] = ns.split("@");
    const record = hasStatus(error, 404) && await readRecord(name, 0, signal);
    if (!record || record.total === 0) throw error;
    const advice = ns !== name ? messageOf(error) : record.retired ? "It is deleted or retired." : "It has only pins.";
    return state(`${ns} has no snapshot`, advice, buttonLink(href(name, "history"), "See its releases", "primary"));
  }
}

/** @param {AbortSignal} signal @returns {Promise<Child>} */
async function content(signal) {
  const { ns, view, params } = currentRoute();
  if (!ns && view === "signin") return signInView(params, signal);
  if (ns && Object.hasOwn(RECORD_VIEWS, view)) {
    const [name, pin = null] = ns.split("@");
    // These views are about refs, and an id is none.
    if (pin && /^[0-9a-f]{12,}$/i.test(pin)) location.replace(href(name, view, Object.fromEntries(params)));
    const entries = view === "diff" ? MOST_ENTRIES : entriesWanted(params);
    const [session, record] = await Promise.all([readSession(signal), readRecord(name, entries, signal)]);
    return RECORD_VIEWS[view]({ params, session, signal, record, pin });
  }
  const [session, namespace] = await Promise.all([readSession(signal), ns && readNamespace(ns, signal)]);
  if (namespace instanceof Node) return namespace;
  const page = { params, session, signal };
  if (!ns && view === "") return namespacesView(page);
  if (!ns && view === "publish") return namespaceChoiceView(page);
  if (!ns && view === "find") return findView(page);
  if (!namespace || !Object.hasOwn(NAMESPACE_VIEWS, view)) {
    return state("No such page", "Check the address, or start from the list.", homeButton());
  }
  return [
    ns.includes("@") && notice("warn", "You are looking at a chosen snapshot.",
      link(href(namespace.name), "Go to the current one")),
    await NAMESPACE_VIEWS[view]({ ...page, ns, namespace, exact: `${namespace.name}@${namespace.snapshot}` }),
  ];
}

/** The control that changed the address keeps the focus; otherwise it goes to the new view.
 * @param {string | null | undefined} controlName */
function placeFocus(controlName) {
  const control = controlName && main.querySelector(`select[name="${CSS.escape(controlName)}"]`);
  const target = control || main.querySelector("[data-focus]");
  (target instanceof HTMLElement ? target : main).focus({ preventScroll: true });
  if (!control) scrollTo(0, 0);
}

/** @param {boolean} hasMoved The reader has gone here, and the view is not just drawn afresh. */
async function show(hasMoved) {
  const signal = nextSignal();
  const controlName = document.activeElement?.getAttribute("name");
  if (hasMoved) showOutcome();
  drawMasthead();
  await settle(main, content(signal), signal);
  if (signal.aborted) return;
  drawMasthead();
  const title = main.querySelector("h1, h2")?.textContent;
  document.title = [title, currentRoute().ns, "classd"].filter(Boolean).join(" · ");
  placeFocus(controlName);
  if (hasMoved) returnToExit(main, signal);
}

/** "/" leads to the search of the namespace at hand. @param {KeyboardEvent} event */
function searchOnSlash(event) {
  const { ns } = currentRoute();
  const typing = event.target instanceof Element && event.target.closest("input, select, textarea, dialog");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || !ns || typing) return;
  event.preventDefault();
  const box = main.querySelector("input[name=q]");
  if (box instanceof HTMLElement) box.focus();
  else location.hash = href(ns, "classes");
}

addEventListener("hashchange", (event) => show(event.isTrusted));
addEventListener("keydown", searchOnSlash);
addEventListener("paste", diagnoseOnPaste);
byId("skip").addEventListener("click", () => main.focus());
trackExits(main);
reportSilence();
show(true);
