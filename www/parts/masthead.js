// The bar at the top: where you are, who you are, and a namespace's views.

import { findHref } from "../inventory/address.js";
import { storedToken, storeToken } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { href, refresh, signInHref } from "../lib/routes.js";
import { button, buttonLink, link, tag } from "./widgets.js";

/** Each tab's label, then the views under it. It leads to the first. */
const TABS = [
  ["Hierarchy", "", "loader"],
  ["Classes", "classes", "resolve"],
  ["Diagnose", "diagnose"],
  ["Findings", "findings"],
  ["Releases", "history", "diff"],
  ["Activity", "activity"],
  ["Publish", "publish"],
];

function signOut() {
  storeToken(null);
  refresh();
}

/** @param {string} ns @param {string} view */
function tabs(ns, view) {
  return h("nav", { class: "tabs", "aria-label": "Views" }, TABS.map(([label, ...views]) =>
    h("a", { href: href(ns, views[0]), "aria-current": views.includes(view) && "page" }, label)));
}

/** @param {string} ns @param {string} view @param {Session | null} session */
export function masthead(ns, view, session) {
  const [name, version] = ns.split("@");
  return [
    h("div", "bar",
      h("a", { class: "brand", href: "#/", title: session && `classd ${session.version}` },
        h("img", { src: "console/icon.svg", alt: "", width: 24, height: 24 }), "classd"),
      ns && h("span", "crumb", link(href(name), name), version && tag(`@${version}`, "warn")),
      h("span", "account", buttonLink(findHref(), "Find"), storedToken()
        ? [h("span", "muted", session?.token), button("Sign out", signOut)]
        : view !== "signin" && buttonLink(signInHref(), "Sign in"))),
    ns && tabs(ns, view),
  ];
}
