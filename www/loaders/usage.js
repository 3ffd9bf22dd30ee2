// How to use a loader, as texts to copy. Each runs as it is, so a way that cannot work is left out, with its reason.
// A text names the token's variable, and never holds the token.

import { h } from "../lib/dom.js";
import { chainOf, covers } from "../lib/model.js";
import { segment } from "../lib/routes.js";
import { serverUrl, shellWord, snippet } from "../parts/snippet.js";
import { code, notice, panel } from "../parts/widgets.js";
import { setsUpJvm } from "./settings.js";

/**
 * @typedef {object} Subject
 * @property {string} base The namespace's path from the server's root, with its pin or id.
 * @property {Loader} loader
 * @property {Start} start
 * @property {Source | undefined} jar The nearest first jar of a class path, from the loader upwards.
 * @property {boolean} needsNewJvm
 * @property {boolean} needsToken
 *
 * @typedef {{title: string, text: string} | {title: string, why: string}} Way
 */

const ONE_CLASS_PATH = "No single class path keeps the winner of every name";

function fetchLauncher() {
  return `curl -fO ${shellWord(`${serverUrl()}launcher.jar`)}`;
}

/** @param {Subject} subject */
function startUrl({ base, loader }) {
  return serverUrl() + (loader.name === "app" ? base : `${base}/${loader.name}`);
}

/** A whole program that loads the classes which its arguments name.
 * @param {string[]} commands @param {string[]} imports @param {string[]} opening It ends in the loader. */
function program(commands, imports, opening) {
  return [
    ...commands.map((command) => `// ${command}`),
    ...imports.map((name) => `import ${name};`),
    "",
    "public class Load {",
    "  public static void main(String[] names) throws Exception {",
    ...opening.map((line) => `    ${line}`),
    "    for (String name : names)",
    "      System.out.println(loader.loadClass(name));",
    "  }",
    "}",
  ].join("\n");
}

/** @param {Subject} subject @returns {Way[]} */
function waysToStart(subject) {
  const { loader, start, needsNewJvm } = subject;
  if (start.error) {
    const why = loader.main || loader.module
      ? "What this loader is set to start is not there."
      : "This loader has no main class. Give it one, or name one with --main.";
    return [{ title: "classd run and the launcher", why }];
  }
  const url = shellWord(startUrl(subject));
  return [
    loader.jar_view_error
      ? { title: "classd run", why: `${ONE_CLASS_PATH}.` }
      : { title: "classd run", text: `classd run ${url}` },
    loader.jar_view_error && needsNewJvm
      ? { title: "The launcher", why: `${ONE_CLASS_PATH}, and its JVM options, agents or modules need one.` }
      : { title: "The launcher", text: `${fetchLauncher()} &&\njava -jar launcher.jar ${url}` },
  ];
}

/** @param {Subject} subject @returns {Way} */
function opened(subject) {
  const title = "The launcher in your own program";
  if (subject.needsNewJvm) return { title, why: "A running JVM cannot take JVM options, agents or modules." };
  const commands = [fetchLauncher(), "javac -cp launcher.jar Load.java", "java -cp launcher.jar:. Load CLASS..."];
  return { title, text: program(commands, ["classd.launcher.Classd"],
    ["ClassLoader loader = Classd.at(", `    ${JSON.stringify(startUrl(subject))}).open();`]) };
}

/** @param {Subject} subject @returns {Way} */
function stock({ base, loader, needsToken }) {
  const path = `${base}/${loader.name}${loader.jar_view_error ? "/" : ".jar"}`;
  const opening = needsToken
    ? ["String token = URLEncoder.encode(", '    System.getenv("CLASSD_TOKEN"), "UTF-8");',
      "URL url = URI.create(", `    ${JSON.stringify(`${serverUrl()}t/`)} + token`,
      `    + ${JSON.stringify(`/${path}`)}).toURL();`]
    : ["URL url = URI.create(", `    ${JSON.stringify(serverUrl() + path)}).toURL();`];
  return { title: "A stock URLClassLoader", text: program(["javac Load.java && java Load CLASS..."], ["java.net.*"], [
    ...opening,
    "ClassLoader loader = new URLClassLoader(new URL[] {url},",
    "    ClassLoader.getSystemClassLoader().getParent());",
  ]) };
}

/** @param {Subject} subject @param {Source} jar @returns {Way} */
function curl({ base, loader, start, needsToken }, jar) {
  const [title, parts] = start.class && start.in_class_view
    ? ["curl, for its main class", [loader.name, ...start.class.replaceAll(".", "/").concat(".class").split("/")]]
    : ["curl, for one of its jars", ["_jars", jar.sha256, jar.name]];
  const name = parts[parts.length - 1];
  // -O would leave the escapes in the file's name.
  const output = segment(name) === name ? "-fO" : `-fo ${shellWord(`./${name}`)}`;
  const url = shellWord([serverUrl() + base, ...parts.map(segment)].join("/"));
  return { title, text: `curl ${output} ${needsToken ? '-u ":$CLASSD_TOKEN" ' : ""}${url}` };
}

/** @param {Subject} subject @returns {Way[]} */
function waysToUse(subject) {
  const { jar, start } = subject;
  if (!jar) {
    const why = "Neither this loader nor a parent has a jar on its class path.";
    return [...waysToStart(subject), { title: "A stock URLClassLoader and curl", why }];
  }
  const isStartable = !start.error && !subject.loader.jar_view_error;
  return [...waysToStart(subject), ...isStartable ? [] : [opened(subject)], stock(subject), curl(subject, jar)];
}

function tokenNote() {
  return notice("", "Set CLASSD_TOKEN first.",
    "A URLClassLoader puts the token in its URL, so that must be one that cannot publish.",
    location.protocol === "http:" && " This address is plain http, so anyone on the way can read the token.");
}

/** @param {Namespace} namespace */
function trustNote({ trusted_keys: trusted, signed_by: signers }) {
  if (trusted.length === 0) return null;
  return signers.some((key) => trusted.includes(key))
    ? notice("", "This snapshot is signed.", "classd run and the launcher check that only if ", code("CLASSD_TRUST"),
      " names a file of your public keys. A URLClassLoader and curl never do.")
    : notice("warn", "None of the namespace's keys has signed this snapshot.", "A client whose ", code("CLASSD_TRUST"),
      " holds only those refuses it.");
}

/** @param {NamespacePage} page @param {Loader} loader @param {Start} start */
export function usagePanel({ ns, namespace, session }, loader, start) {
  const chain = chainOf(namespace, loader.name);
  const needsToken = !covers(session.anonymous_read, namespace.name);
  const needsNewJvm = Boolean(loader.module) || chain.some(setsUpJvm);
  const jar = chain.toReversed().flatMap(({ sources }) => sources).find(({ jdk }) => !jdk);
  const ways = waysToUse({ base: `ns/${segment(ns)}`, loader, start, jar, needsNewJvm, needsToken });
  const offered = ways.flatMap((way) => "text" in way ? snippet(way.title, way.text) : []);
  const absent = ways.flatMap((way) =>
    "why" in way ? h("li", "", h("strong", "", `${way.title} would not work.`), " ", way.why) : []);
  return panel("Use it",
    absent.length > 0 && h("ul", "absent", absent),
    offered.length > 0 && [needsToken && tokenNote(), trustNote(namespace)],
    offered,
    jar && needsNewJvm && h("p", "aside", "A URLClassLoader gets no JVM options, agents or modules."));
}
