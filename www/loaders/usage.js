// How to use a loader, as text to copy. It names the token's variable, and never holds the token.

import { h } from "../lib/dom.js";
import { covers } from "../lib/model.js";
import { segment } from "../lib/routes.js";
import { serverUrl, shellWord, snippet } from "../parts/snippet.js";

/** @param {NamespacePage} page @param {Loader} loader */
export function loaderSnippets({ ns, namespace, session }, loader) {
  const server = serverUrl();
  const open = covers(session.anonymous_read, namespace.name);
  const path = `ns/${segment(ns)}/${loader.name}`;
  const view = loader.jar_view_error ? "/" : ".jar";
  const entry = loader.main ? `${loader.main.split(".").map(segment).join("/")}.class` : "META-INF/MANIFEST.MF";
  const address = open
    ? `"${server}${path}${view}"`
    : `"${server}t/" + System.getenv("CLASSD_TOKEN") + "/${path}${view}"`;
  return [
    !open && h("p", "muted", "Set CLASSD_TOKEN first. A URLClassLoader needs a token that can only read."),
    snippet("curl", `curl -fO ${open ? "" : '-u ":$CLASSD_TOKEN" '}${shellWord(`${server}${path}/${entry}`)}`),
    snippet("A stock URLClassLoader", `URL url = URI.create(\n    ${address}).toURL();\n` +
      "ClassLoader loader = new URLClassLoader(new URL[] {url},\n    ClassLoader.getSystemClassLoader().getParent());"),
    snippet("The launcher", `curl -fO ${shellWord(`${server}launcher.jar`)}\n` +
      `java -jar launcher.jar ${shellWord(server + path)}`),
  ];
}
