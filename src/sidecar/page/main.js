// One tab. It asks worker.js for what its URL names, and draws each answer.
import {element, isInUse, update} from "./dom.js";
import {changeOf, plural, rowOf} from "./rows.js";
import {changeView, currentView} from "./view.js";

/** @typedef {import("./worker.js").Snapshot} Snapshot */

const ROWS = 200, TICK_MS = 1000, SILENCE_MS = 30000, CHANGES_SAVED = 100;
const STORAGE_KEY = `changes at ${location.pathname}`;

const $ = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

// Under the page's Content-Security-Policy, a script's URL must come from a policy.
const rules = {createScriptURL: () => "page/worker.js"};
const policy = /** @type {any} */ (window).trustedTypes?.createPolicy("worker", rules) ?? rules;

/** @type {Worker | MessagePort} */
let worker;
/** @type {Snapshot | null} */
let snapshot = null;
/** @type {Map<string, string>} */
const logs = new Map();
/** @type {Map<number, import("./dom.js").Description>} as last drawn, by version */
let closedRows = new Map();
let heardAt = Date.now(), startedAt = 0, limit = ROWS, scrollToOpenRow = true;
/** The place of the first row that "Show more" has asked for, until it is drawn; else 0. */
let awaitedRow = 0;

/**
 * The worker ends with its last tab, so each tab keeps its changes for after a reload.
 * @type {import("./model.js").Change[]}
 */
let earlier = [];
try {
  earlier = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]");
} catch {
  // The browser may withhold storage.
}

function saveChanges() {
  if (!snapshot) return;
  const all = [...snapshot.changes, ...snapshot.rows.flatMap(row => row.changes), ...earlier];
  const distinct = [...new Map(all.map(change => [change.id, change])).values()];
  earlier = distinct.sort((a, b) => b.time - a.time).slice(0, CHANGES_SAVED);
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(earlier));
}

/** @param {number} ms */
function ageText(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return `${Math.floor(seconds / 3600)} h`;
}

/** What is wrong with the page's knowledge, and why; or null. */
function findDoubt() {
  if (snapshot?.lost) return ["Disconnected from ksettle.", `${snapshot.lost} Trying again.`];
  if (!snapshot?.summary) return ["Connecting to ksettle.", ""];
  const {synced, fresh, message} = snapshot.summary;
  const error = `Why: ${message.replace(/^(stale|not synced): /, "")}`;
  if (!synced) return ["Not synced with the cluster yet.", error];
  if (!fresh) return ["Stale.", error];
  // No timer runs while a laptop sleeps, so the worker may not have noticed yet.
  if (Date.now() - snapshot.asOf > SILENCE_MS) return ["Disconnected from ksettle.", "Trying again."];
  return null;
}

function drawGate() {
  const doubt = findDoubt();
  const age = snapshot?.asOf && ` What you see is ${ageText(Date.now() - snapshot.asOf)} old.`;
  update($("banner"), doubt ? [element("b", {role: "alert"}, doubt[0]), age, ` ${doubt[1]}`] : []);
  $("banner").hidden = !doubt;
  document.documentElement.style.scrollPaddingTop = `${$("banner").offsetHeight + 8}px`;
  document.body.classList.toggle("doubtful", Boolean(doubt));

  let tone = "unknown", word = "unknown", why = "";
  if (snapshot?.summary && !doubt) {
    [tone, word] = snapshot.summary.ready ? ["ready", "open"] : ["degraded", "closed"];
    why = snapshot.summary.message;
  }
  $("gate").className = `state ${tone}`;
  update($("gate"), [`gate ${word}`]);
  update($("why"), [why]);
  document.title = `ksettle: gate ${word}`;
}

/**
 * @param {"namespace" | "kind"} field
 * @param {string[]} values
 */
function drawChoices(field, values) {
  const chosen = currentView()[field];
  const choices = [...new Set(["", ...values, chosen])];
  update($(field), choices.map(value => element("option", {key: value, value}, value || `All ${field}s`)));
  if ($(field).value !== chosen) $(field).value = chosen;
}

/** @param {Snapshot} snapshot */
function drawFilters({namespaces, kinds, counts}) {
  const chosen = currentView().state;
  drawChoices("namespace", namespaces);
  drawChoices("kind", kinds);
  if (chosen) counts[chosen] ??= 0;
  update($("states"), Object.entries(counts).map(([state, count]) => {
    const pressed = state === chosen;
    const onclick = () => filter({state: pressed ? "" : state});
    const hasFocus = document.activeElement?.matches(`#states .${CSS.escape(state)}`);
    const isShown = count > 0 || pressed || hasFocus;
    return isShown && element("button", {key: state, class: state, "aria-pressed": pressed, onclick},
                              `${count} ${state}`);
  }));
}

/** @param {Snapshot} snapshot */
function drawObjects({rows, history, matching, total, summary, asOf}) {
  const open = currentView().open;
  const actions = {toggle, fetchLog, logs: summary?.logs ? logs : null};
  closedRows = new Map(rows.map(entry =>
    [entry.version, closedRows.get(entry.version) ?? rowOf(entry, null, actions)]));
  update($("objects"), rows.map(entry =>
    entry.key === open ? rowOf(entry, history, actions) : closedRows.get(entry.version)));
  const firstNew = awaitedRow && $("objects").children[awaitedRow]?.querySelector("button");
  if (firstNew) {
    firstNew.focus();
    awaitedRow = 0;
  }
  $("more").hidden = matching <= limit;

  let shown = plural(total, "object");
  if (matching < total) shown = `${matching} of ${shown}`;
  if (matching > limit) shown += `; the first ${limit} are shown`;
  const openRow = $("objects").querySelector(".details")?.parentElement;
  if (open && asOf && !openRow) shown += `. ${open} is not among them now`;
  update($("shown"), [shown]);
  if (openRow && scrollToOpenRow) {
    // As much of the row as fits, and its head in any case.
    openRow.scrollIntoView({block: "nearest"});
    openRow.firstElementChild?.scrollIntoView({block: "nearest"});
    scrollToOpenRow = false;
  }
}

function draw() {
  drawGate();
  if (!snapshot) return;
  drawFilters(snapshot);
  drawObjects(snapshot);
  const none = !snapshot.changes.length && element("li", "dim", "None seen yet.");
  update($("changes"), [none, ...snapshot.changes.map(changeOf)]);
}

/** A row that is being read or used stays, even once it has ceased to match. */
function rowsInUse() {
  return [...$("objects").children].filter(isInUse).map(row => row.getAttribute("data-key"));
}

let lastQuery = "";

/** @param {(string | null)[]} keep */
function ask(keep = rowsInUse()) {
  const query = {...currentView(), limit, keep, earlier};
  if (JSON.stringify(query) === lastQuery) return;
  lastQuery = JSON.stringify(query);
  worker.postMessage(query);
}

/** @param {Partial<import("./view.js").View>} change */
function filter(change) {
  changeView({...change, open: ""});
  limit = ROWS;
  awaitedRow = 0;
  ask([]);
}

/** @param {string} key */
function toggle(key) {
  changeView({open: currentView().open === key ? "" : key});
  logs.clear();
  scrollToOpenRow = true;
  ask();
}

/** @param {string} url */
async function fetchLog(url) {
  logs.set(url, logs.get(url) ?? "Loading…");
  draw();
  try {
    const response = await fetch(url);
    const text = await response.text();
    logs.set(url, response.ok ? text || "The log is empty." : `No log: ${text}`);
  } catch {
    logs.set(url, "No log: ksettle cannot be reached.");
  }
  draw();
}

function followUrl() {
  $("name").value = currentView().name;
  scrollToOpenRow = true;
  ask([]);
}

function startWorker() {
  if (worker) worker.onmessage = null;
  if (worker instanceof Worker) worker.terminate();
  else worker?.postMessage(null);
  const url = policy.createScriptURL("");
  if ("SharedWorker" in globalThis) worker = new SharedWorker(url, {type: "module"}).port;
  else worker = new Worker(url, {type: "module"});
  worker.onmessage = (/** @type {MessageEvent<Snapshot>} */ {data}) => {
    heardAt = Date.now();
    snapshot = data;
    draw();
  };
  startedAt = Date.now();
  closedRows.clear();
  lastQuery = "";
  ask();
}

// The worker sends at least as often as ksettle does. If it falls silent, the browser has ended it.
setInterval(() => {
  if (Date.now() - Math.max(heardAt, startedAt) > SILENCE_MS) startWorker();
  ask(); // for what is still in use after the view has changed
  drawGate();
}, TICK_MS);

$("namespace").onchange = () => filter({namespace: $("namespace").value});
$("kind").onchange = () => filter({kind: $("kind").value});
$("name").oninput = () => filter({name: $("name").value});
$("more").onclick = () => {
  awaitedRow = $("objects").children.length;
  limit += ROWS;
  ask();
};
document.addEventListener("selectionchange", () => ask());
document.addEventListener("focusin", () => ask());
addEventListener("popstate", followUrl);
addEventListener("pagehide", () => worker.postMessage(null));
addEventListener("pagehide", saveChanges);
addEventListener("pageshow", event => event.persisted && startWorker());
history.scrollRestoration = currentView().open ? "manual" : "auto";
startWorker();
followUrl();
drawGate();
