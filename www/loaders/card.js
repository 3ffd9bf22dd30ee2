// The parts of a loader that the tree, the trace and the loader's own view share.

import { h } from "../lib/dom.js";
import { href } from "../lib/routes.js";
import { link, tag } from "../parts/widgets.js";

/** @param {string} ns @param {Loader} loader @param {Child} [extra] */
export function loaderTitle(ns, loader, extra) {
  return h("div", "loader-title", h("h2", "", link(href(ns, "loader", { name: loader.name }), loader.name)),
    loader.parent && tag(loader.delegation, loader.delegation === "child-first" ? "accent" : ""), extra);
}

/** Where a loader looks, in order. @param {Loader} loader */
export function delegationOrder({ parent, delegation, parent_first: packages }) {
  const own = h("li", "own", "own sources");
  const up = h("li", "", `↑ ${parent}`);
  const order = !parent ? [own] : delegation === "child-first" ? [h("li", "", "↑ JDK"), own, up] : [up, own];
  return [
    h("ol", { class: "order", "aria-label": "Order of delegation" }, h("li", "", "cache"), order),
    packages?.length ? h("p", "exception", `Parent first for ${packages.join(", ")}`) : null,
  ];
}

/** How a source came to be on the path, unless it was named. @param {Source} source */
export function originOf({ via, nested, jdk }) {
  const text = via ? `${nested ? "inside" : "Class-Path of"} ${via}` : jdk && "JDK";
  return text && h("span", "origin", text);
}
