// Starts the console, and shows the view that the address names.

import { activityView } from "./activity/activity.js";
import { classesView } from "./classes/classes.js";
import { resolveView } from "./classes/resolve.js";
import { findingsView } from "./findings/findings.js";
import { namespacesView } from "./home/namespaces.js";
import { signInView } from "./home/signin.js";
import { get, pathOf } from "./lib/api.js";
import { byId, fill } from "./lib/dom.js";
import { currentRoute, href } from "./lib/routes.js";
import { latestOnly } from "./lib/tasks.js";
import { hierarchyView } from "./loaders/hierarchy.js";
import { loaderView } from "./loaders/loader.js";
import { masthead } from "./parts/masthead.js";
import { homeButton, loading, settle, state } from "./parts/states.js";
import { link, notice } from "./parts/widgets.js";
import { diffView } from "./releases/diff.js";
import { historyView } from "./releases/history.js";
import { publishView } from "./releases/publish.js";

/** @type {Record<string, (page: NamespacePage) => Child | Promise<Child>>} */
const NAMESPACE_VIEWS = {
  "": hierarchyView,
  "activity": activityView,
  "classes": classesView,
  "diff": diffView,
  "findings": findingsView,
  "history": historyView,
  "loader": loaderView,
  "publish": publishView,
  "resolve": resolveView,
};

/** A quick answer replaces the old view with no flash of "Loading" between. */
const PATIENCE_MILLISECONDS = 200;

const main = byId("view");
const nextSignal = latestOnly();

/** @type {Session | null} */
let lastSession = null;

function drawMasthead() {
  const { ns, view } = currentRoute();
  fill(byId("masthead"), masthead(ns, view, lastSession));
}

/** @param {AbortSignal} signal @returns {Promise<Child>} */
async function content(signal) {
  const { ns, view, params } = currentRoute();
  if (!ns && view === "signin") return signInView(params, signal);
  /** @type {[Session, Namespace]} */
  const [session, namespace] = await Promise.all([
    get("session", signal).then((answer) => (lastSession = answer)), ns && get(pathOf(ns), signal),
  ]);
  const page = { params, session, signal };
  if (!ns && view === "") return namespacesView(page);
  if (!ns && view === "publish") return publishView(page);
  if (!ns || !Object.hasOwn(NAMESPACE_VIEWS, view)) {
    return state("No such page", "Check the address, or start from the list.", homeButton());
  }
  return [
    ns.includes("@") && notice("warn", "You are looking at a chosen snapshot.",
      link(href(namespace.name), "Go to the current one")),
    await NAMESPACE_VIEWS[view]({ ...page, ns, namespace }),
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

async function show() {
  const signal = nextSignal();
  const controlName = document.activeElement?.getAttribute("name");
  const timer = setTimeout(() => {
    if (signal.aborted) return;
    drawMasthead();
    fill(main, loading("Loading…"));
  }, PATIENCE_MILLISECONDS);
  await settle(main, content(signal), signal);
  clearTimeout(timer);
  if (signal.aborted) return;
  drawMasthead();
  const title = main.querySelector("h1, h2")?.textContent;
  document.title = [title, currentRoute().ns, "classd"].filter(Boolean).join(" · ");
  placeFocus(controlName);
}

/** "/" leads to the search of the namespace at hand. @param {KeyboardEvent} event */
function searchOnSlash(event) {
  const { ns } = currentRoute();
  const typing = event.target instanceof Element && event.target.closest("input, select, dialog");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || !ns || typing) return;
  event.preventDefault();
  const box = main.querySelector("input[name=q]");
  if (box instanceof HTMLElement) box.focus();
  else location.hash = href(ns, "classes");
}

addEventListener("hashchange", show);
addEventListener("keydown", searchOnSlash);
byId("skip").addEventListener("click", () => main.focus());
show();
