// What a JVM that starts a loader is given beside its class path.

import { sourceLabel } from "../classes/labels.js";
import { storedToken } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, size } from "../lib/format.js";
import { chainOf } from "../lib/model.js";
import { href, segment } from "../lib/routes.js";
import { later } from "../parts/states.js";
import { button, code, fold, link, longList, notice, panel, row } from "../parts/widgets.js";
import { originOf } from "./card.js";

const MASK = "***";

/** Their values name modules, and so are no secrets. The commands make the same exception. */
const ABOUT_MODULES = ["--add-exports", "--add-modules", "--add-opens", "--add-reads", "--enable-native-access",
  "--limit-modules", "--patch-module", "--upgrade-module-path"];

/** @param {string} option */
export function masked(option) {
  return option.replace(/=.+/s, (value, at) => ABOUT_MODULES.includes(option.slice(0, at)) ? value : `=${MASK}`);
}

/** Whether a loader has settings that only a new JVM can take. @param {Loader} loader */
export function setsUpJvm(loader) {
  return Boolean(loader.jvm_options || loader.agents || loader.module_path);
}

/** A few words for each kind of setting that a loader has itself. @param {Loader} loader */
export function settingHints({ main, module, jvm_options: options, agents, module_path: modules, startup }) {
  return [
    main && "main class",
    module && "main module",
    options && count(options.length, "JVM option"),
    agents && count(agents.filter(({ via }) => !via).length, "agent"),
    modules && count(modules.length, "module"),
    startup && "start-up list",
  ].flatMap((hint) => hint || []);
}

/** One of the lists that a loader takes from its ancestors, and then adds to.
 * @template T @param {string} title @param {string} ns @param {Loader[]} chain
 * @param {(loader: Loader) => T[] | undefined} itemsOf @param {(item: T, owner: Loader) => Child} render */
function inherited(title, ns, chain, itemsOf, render) {
  const items = chain.flatMap((owner) => (itemsOf(owner) ?? []).map((item) => ({ owner, item })));
  return items.length > 0 && section(title, h("ul", "rows", items.map(({ owner, item }) => row(render(item, owner),
    owner !== chain.at(-1) &&
      h("span", "", "from ", link(href(ns, "loader", { name: owner.name }), owner.name))))));
}

/** @param {string} title @param {Child[]} children */
function section(title, ...children) {
  return h("section", { class: "setting", "aria-label": title }, h("h3", "", title), children);
}

/** @param {string} ns @param {Loader} loader @param {Start} start */
function mainSection(ns, loader, start) {
  const name = start.class ?? loader.main;
  const resolved = name && link(href(ns, "resolve", { loader: loader.name, name }), code(name));
  const shown = loader.module
    ? section("Main module", h("p", "", code(loader.module), name && [h("span", "muted", " starts "), resolved]))
    : name && section("Main class",
      h("p", "", resolved, !loader.main && h("span", "origin", "From the manifest of its first jar")));
  return shown && [shown, start.error && notice("bad", "It cannot start:", start.error)];
}

/** The list is a file of the namespace, which the API does not serve.
 * @param {NamespacePage} page @param {string} sha256 */
async function startupNames({ namespace, signal }, sha256) {
  const token = storedToken();
  // Without "omit", a 401 from outside the API would open the browser's own dialog.
  const response = await fetch(`ns/${segment(namespace.name)}/_blobs/${sha256}`,
    { signal, credentials: "omit", headers: token ? { Authorization: `Bearer ${token}` } : {} });
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return longList((await response.text()).split("\n").filter(Boolean), (name) => row(code(name)));
}

/** @param {NamespacePage} page @param {NonNullable<Loader["startup"]>} list */
function startupSection(page, list) {
  return section("Start-up list", fold(`The names that the launcher's --lazy fetches first (${size(list.size)})`,
    () => later("Loading…", startupNames(page, list.sha256), page.signal)));
}

/** @param {NamespacePage} page @param {Loader} loader @param {Start} start */
export function settingsPanel(page, loader, start) {
  const { ns, namespace } = page;
  const chain = chainOf(namespace, loader.name);
  const main = mainSection(ns, loader, start);
  if (!main && !loader.startup && !chain.some(setsUpJvm)) return null;

  const valued = h("div", "stack");
  let isShown = false;
  const toggle = button("", () => {
    isShown = !isShown;
    draw();
  });
  function draw() {
    toggle.textContent = isShown ? "Hide values" : "Show values";
    fill(valued,
      inherited("JVM options", ns, chain, (each) => each.jvm_options,
        (option) => code(isShown ? option : masked(option))),
      inherited("Agents", ns, chain, (each) => each.agents, (agent, owner) => h("span", "",
        code(sourceLabel(owner, agent) + (agent.options ? `=${isShown ? agent.options : MASK}` : "")),
        originOf(agent))));
  }
  draw();
  const hasValues = chain.some(({ jvm_options: options, agents }) =>
    options?.some((option) => masked(option) !== option) || agents?.some((agent) => agent.options));
  return panel("How it starts", main, valued.hasChildNodes() && valued,
    hasValues && h("p", "spread", h("span", "muted", "A value may be a secret."), toggle),
    inherited("Module path", ns, chain, (each) => each.module_path,
      (source, owner) => code(sourceLabel(owner, source))),
    loader.startup && startupSection(page, loader.startup));
}
