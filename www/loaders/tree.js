// A namespace's loaders as a tree. CSS places the cards; the arrows are drawn to where they fall.

import { sourceLabel } from "../classes/labels.js";
import { boxIn, fill, h, onLayout, svg } from "../lib/dom.js";
import { count, size } from "../lib/format.js";
import { childrenOf } from "../lib/model.js";
import { href } from "../lib/routes.js";
import { link, tag } from "../parts/widgets.js";
import { delegationOrder, loaderTitle, originOf } from "./card.js";
import { settingHints } from "./settings.js";

const SOURCES_SHOWN = 6;
const COLUMN_WIDTH = 320;
const INDENT = 12;

/** @param {string} ns @param {Loader} loader */
function card(ns, loader) {
  const own = loader.sources.filter((source) => !source.jdk);
  const jdkCount = loader.sources.length - own.length;
  const hidden = own.length - SOURCES_SHOWN;
  const hints = settingHints(loader);
  return h("article", { class: "loader", "data-loader": loader.name },
    loaderTitle(ns, loader, loader.jar_view_error && tag("no jar view", "bad")),
    delegationOrder(loader),
    hints.length > 0 && h("p", "tags hints", hints.map((hint) => tag(hint))),
    h("ol", "sources",
      jdkCount > 0 && h("li", "muted", `${count(jdkCount, "source")} of the JDK`),
      own.slice(0, SOURCES_SHOWN).map((source) => h("li", source.via ? "brought" : "",
        h("span", "", h("code", "", sourceLabel(loader, source)), originOf(source)),
        h("span", "size", size(source.size)))),
      hidden > 0 && h("li", "", link(href(ns, "loader", { name: loader.name }), `and ${hidden} more`)),
      loader.sources.length === 0 && h("li", "muted", loader.module_path ? "Only modules" : "No sources")));
}

/** An arrow from a child up to its parent. @param {DOMRect} child @param {DOMRect} parent @param {boolean} indented */
function edge(child, parent, indented) {
  const x = indented ? parent.left + INDENT : parent.left + parent.width / 2;
  const start = indented
    ? `M${child.left} ${child.top + 22}`
    : `M${child.left + child.width / 2} ${child.top} V${(child.top + parent.bottom) / 2 + 4}`;
  return svg("path", { class: "edge", d: `${start} H${x} V${parent.bottom + 2} m-5 6 l5 -6 l5 6` });
}

/** @param {NamespacePage} page */
export function tree({ ns, namespace, signal }) {
  const cards = new Map(namespace.loaders.map((loader) => [loader.name, card(ns, loader)]));
  /** @param {string | null} parent @returns {Child} */
  function branches(parent) {
    const children = childrenOf(namespace, parent);
    return children.length > 0 &&
      h("ul", "branches", children.map(({ name }) => h("li", "", cards.get(name), branches(name))));
  }
  const edges = svg("svg", { class: "overlay", "aria-hidden": "true" });
  const frame = h("div", "tree canvas", edges, branches(null));
  const leaves = namespace.loaders.filter(({ name }) => childrenOf(namespace, name).length === 0).length;

  // The layout changes the frame's height, which an observer of the frame may not do; so it waits for a frame.
  onLayout(frame, signal, () => requestAnimationFrame(() => {
    const indented = frame.classList.toggle("indented", leaves > 1 && leaves * COLUMN_WIDTH > frame.clientWidth);
    const boxOf = (/** @type {string} */ name) => boxIn(cards.get(name) ?? frame, edges);
    fill(edges, namespace.loaders.map(({ name, parent }) => parent && edge(boxOf(name), boxOf(parent), indented)));
  }));
  return frame;
}
