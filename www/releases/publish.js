// Uploads one jar, to the namespace at hand or to a new one.

import { findingRow } from "../findings/finding.js";
import { ApiError, GONE, pathOf, upload } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, shortId, size } from "../lib/format.js";
import { href, queryString, segment } from "../lib/routes.js";
import { latestOnly } from "../lib/tasks.js";
import { messageOf, signInButton, state } from "../parts/states.js";
import { button, code, field, form, heading, link, longList, notice, warningList } from "../parts/widgets.js";
import { mayPublish } from "./changes.js";

const NAME = { required: true, pattern: "[A-Za-z0-9][\\w\\-]{0,62}", title: "Letters, digits, _ and -" };

/** @param {Session} session @param {Namespace} [namespace] */
function obstacle(session, namespace) {
  if (namespace?.configured) {
    return state("This namespace comes from the configuration", "Change its jars there, and reload the server.");
  }
  if (!session.writable) return state("This server keeps no data", "Start it with --data to publish.");
  const allowed = namespace ? mayPublish(session, namespace.name) : session.publish.length > 0;
  return !allowed && state("Sign in to publish", "It takes a token that may publish here.", signInButton());
}

/** @param {string} name @param {Publication} publication */
function success(name, { snapshot, previous, changed, warnings, shadowed_by: shadows }) {
  const id = shortId(snapshot);
  return [
    changed
      ? notice("good", `Published ${id}.`, previous
        ? link(href(name, "diff", { from: shortId(previous), to: id }), "See what changed")
        : link(href(name), `Open ${name}`))
      : notice("", "Nothing changed.", "The current snapshot has this very jar."),
    shadows.map(({ source, loader, names, example }) =>
      notice("warn", `${source}, in ${loader}, shadows ${count(names, "name")} of it,`, "such as ", code(example))),
    warningList(warnings),
  ];
}

/** @param {unknown} error */
function refusal(error) {
  if (error instanceof ApiError && error.status !== GONE) {
    return [notice("bad", "Nothing was published.", error.message), longList(error.findings, findingRow, 25)];
  }
  return notice("bad", messageOf(error), "Look at the history before you try again.");
}

/** @param {Page & {namespace?: Namespace}} page */
export function publishView({ session, namespace, signal }) {
  const refused = obstacle(session, namespace);
  if (refused) return refused;

  const loaders = namespace?.loaders ?? [];
  const target = h("input", { name: "namespace", ...NAME, value: namespace?.name });
  const loader = h("input", { name: "loader", ...NAME, value: "app", list: "loaders", oninput: listSources });
  const file = h("input", { name: "file", type: "file", accept: ".jar,.war,.zip", required: true });
  const replaces = h("select", { name: "replaces" });
  const check = h("input", { name: "check", type: "checkbox" });
  const submit = h("button", "primary", "Upload and publish");
  const outcome = h("div", { class: "stack outcome", "aria-live": "polite" });
  const nextSignal = latestOnly(signal);

  function listSources() {
    const sources = loaders.find(({ name }) => name === loader.value)?.sources ?? [];
    fill(replaces, h("option", { value: "" }, "Its namesake, if any"),
      sources.filter((source) => !source.jdk && !source.nested).map(({ name }) => h("option", { value: name }, name)));
  }

  async function publish() {
    const [jar] = file.files ?? [];
    const [name, transfer] = [target.value, nextSignal()];
    const query = queryString({ replaces: replaces.value, check: check.checked ? "true" : "" });
    const bar = h("progress", { max: 1, value: 0, "aria-label": "Upload" });
    const words = h("span", "muted", "Starting…");
    const cancel = button("Cancel", nextSignal);
    /** @param {number} fraction */
    function onProgress(fraction) {
      bar.value = fraction;
      cancel.hidden = fraction === 1;
      fill(words, fraction < 1 ? `${size(fraction * jar.size)} of ${size(jar.size)}` : "The server is reading it…");
    }
    submit.disabled = true;
    fill(outcome, bar, h("p", "spread", words, cancel));
    try {
      const path = `${pathOf(name, loader.value)}/sources/${segment(jar.name)}${query}`;
      fill(outcome, success(name, await upload(path, jar, transfer, onProgress)));
    } catch (error) {
      fill(outcome, transfer.aborted ? notice("", "Cancelled.") : refusal(error));
    }
    submit.disabled = false;
  }

  listSources();
  return form("panel narrow", publish,
    heading("Publish a jar", "It makes a new snapshot, and that becomes the current one."),
    !namespace && field("Namespace, new or old", target),
    field("Jar or war", file),
    field("Loader, new or old", loader),
    h("datalist", { id: "loaders" }, loaders.map(({ name }) => h("option", { value: name }))),
    namespace && field("It replaces", replaces),
    h("label", "choice", check, "Publish only if a check finds no error"),
    submit, outcome);
}
