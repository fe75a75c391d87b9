// Describes an object's row, what it opens to, and a change.
import {element} from "./dom.js";
import {headlineOf, qualifiedKind} from "./model.js";

/**
 * @typedef {import("./model.js").ObjectRecord} ObjectRecord
 * @typedef {import("./model.js").Cause} Cause
 * @typedef {import("./model.js").Change} Change
 *
 * `logs` has the logs that were asked for, by URL; it is null if ksettle serves none.
 * @typedef {{toggle(key: string): void, logs: Map<string, string> | null,
 *   fetchLog(url: string): void}} Actions
 */

const clock = new Intl.DateTimeFormat(undefined, {timeStyle: "medium"});

/**
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {{kind: string, namespace?: string}} object */
function placeOf({kind, namespace}) {
  return [kind, namespace].filter(Boolean).join(" in ");
}

/** @param {Event} event */
function copyCommand(event) {
  const code = /** @type {HTMLElement} */ (event.currentTarget).previousSibling;
  if (code) getSelection()?.selectAllChildren(code);
  document.execCommand("copy"); // navigator.clipboard is withheld from pages on plain HTTP
}

/**
 * Shells differ in how they quote, so there is no command for a name that needs it.
 * @param {ObjectRecord} record
 * @param {string[]} words
 * @param {import("./dom.js").Child} [button]
 */
function commandLine({namespace}, words, button) {
  const all = ["kubectl", ...words];
  if (namespace) all.push("-n", namespace);
  return all.every(word => /^[\w.:@/-]+$/.test(word)) &&
         element("div", "command", element("code", "", all.join(" ")),
                 element("button", {class: "copy", onclick: copyCommand}, "Copy"), button);
}

/**
 * @param {ObjectRecord} record
 * @param {Cause} cause
 * @param {string} pod
 * @param {string | undefined} node
 * @param {Actions} actions
 */
function podOf(record, {container, exitCode, harmful, hasLog, previousLog}, pod, node, actions) {
  let logCommand, previousCommand, log;
  if (container && hasLog) {
    const url = `logs?${new URLSearchParams({namespace: record.namespace ?? "", pod, container})}`;
    log = actions.logs?.get(url);
    const button = actions.logs && element("button", {class: "log", onclick: () => actions.fetchLog(url)},
                                           log ? "Reload log" : "Show log");
    const words = ["logs", pod, "-c", container];
    logCommand = commandLine(record, words, button);
    // While a container waits to restart, its plain log is that of the last run. --previous would
    // fail just after the next crash, so it is offered only for one that is running again.
    previousCommand = previousLog && !harmful && commandLine(record, [...words, "--previous"]);
  }
  const hasRun = exitCode || previousLog;
  return element("li", {key: pod, class: "pod"},
    element("span", "name", pod), element("span", "dim", node ? ` on ${node}` : " on no node yet"),
    logCommand, previousCommand, log && element("pre", {tabindex: "0"}, log),
    !hasRun && commandLine(record, ["describe", `pod/${pod}`]));
}

/**
 * @param {ObjectRecord} record
 * @param {Actions | null} actions null for a closed row, which names no pods
 */
function causesOf(record, actions) {
  const causes = (record.causes ?? []).map((cause, place, all) => {
    const {reason, container, podCount = 0, exitCode, pods = [], nodes = []} = cause;
    const where = [podCount && plural(podCount, "pod"), container && `container ${container}`,
                   exitCode && `exit code ${exitCode}`].filter(Boolean).join(", ");
    // A container that keeps crashing goes through several reasons, and is still one trouble.
    const alike = all.slice(0, place).filter(other => other.container === container).length;
    return element("div", {key: `${container} ${alike}`, class: "trouble"},
      element("b", "", `${reason} `), element("span", "dim", where && `(${where}) `), cause.message,
      actions && element("ul", "", ...pods.map((pod, i) => podOf(record, cause, pod, nodes[i], actions))),
      actions && podCount > pods.length &&
        element("div", "pod dim", `and ${plural(podCount - pods.length, "more pod")}`));
  });
  if (record.causesNote) {
    causes.push(element("div", {key: "note", class: "trouble"},
                        element("b", "", "Causes are not being followed: "), record.causesNote));
  }
  return causes;
}

/** @param {import("./model.js").Condition[]} conditions */
function conditionsOf(conditions) {
  const headings = ["Type", "Status", "Since", "Reason", "Message"];
  const rows = conditions.map(({type, status, lastTransitionTime, reason, message}) => {
    const since = lastTransitionTime && new Date(lastTransitionTime).toLocaleString();
    const cells = [type, status, since, reason, message];
    return element("tr", "", ...cells.map(text => element("td", "", text)));
  });
  return element("div", "conditions", element("h3", "", "Conditions"), element("table", "",
    element("tr", "", ...headings.map(text => element("th", "", text))), ...rows));
}

/** @param {Change} change */
function timeOf({time, late}) {
  return element("time", "dim", `${late ? "before " : ""}${clock.format(time)}`);
}

/**
 * @param {ObjectRecord} record
 * @param {Change[]} changes
 * @param {Actions} actions
 */
function detailsOf(record, changes, actions) {
  const causes = causesOf(record, actions), conditions = record.status?.conditions;
  const history = changes.map(change =>
    element("li", {key: change.id, class: `change ${change.state}`},
            timeOf(change), element("b", "", ` ${change.state} `), change.text));
  return element("div", "details",
    causes.length && element("div", "causes", element("h3", "", "Causes"), ...causes),
    conditions && conditionsOf(conditions),
    element("h3", "", "Recent changes"),
    element("ul", "history", ...history, !history.length && element("li", "dim", "None seen yet.")),
    element("h3", "", "More"),
    commandLine(record, ["describe", `${qualifiedKind(record).toLowerCase()}/${record.name}`]));
}

/**
 * @param {string} label
 * @param {number} count
 * @param {number} desired
 */
function barOf(label, count, desired) {
  const width = `${desired > 0 ? Math.min(100, 100 * count / desired) : 100}%`;
  return element("div", "bar dim", element("span", "", label),
                 element("div", "track", element("div", {class: "fill", width})),
                 element("span", "", `${count}/${desired}`));
}

/** @param {ObjectRecord} record */
function barsOf(record) {
  if (!record.counts) return [];
  const {updated, available, desired} = record.counts;
  if (qualifiedKind(record) === "Job.batch") return [barOf("succeeded", available, desired)];
  return [barOf("updated", updated, desired), barOf("available", available, desired)];
}

/**
 * @param {import("./model.js").Entry} entry
 * @param {Change[] | null} history null for a closed row
 * @param {Actions} actions
 */
export function rowOf({key, record}, history, actions) {
  const isOpen = history !== null;
  const onclick = (/** @type {Event} */ {target}) => {
    // A drag that selects text ends in a click too.
    if (target instanceof HTMLButtonElement || getSelection()?.type !== "Range") actions.toggle(key);
  };
  return element("li", {key, "data-key": key, class: record.state},
    element("div", {class: "row", onclick},
      element("button", {class: "toggle", "aria-expanded": isOpen,
                         "aria-label": `Details of ${record.name}`}),
      element("span", "state", record.state),
      element("div", "", element("div", "name", record.name), element("div", "dim", placeOf(record))),
      element("div", "", element("div", "message", headlineOf(record)),
              element("div", "dim", record.warning ?? record.reason)),
      element("div", "", ...barsOf(record)),
      ...(isOpen ? [] : causesOf(record, null))),
    isOpen && detailsOf(record, history, actions));
}

/** @param {Change} change */
export function changeOf(change) {
  return element("li", {key: change.id, class: `change ${change.state}`}, timeOf(change),
    element("div", "", element("span", "name", `${change.name} `), element("b", "", change.state)),
    element("div", "dim", [placeOf(change), change.text].filter(Boolean).join(": ")));
}
