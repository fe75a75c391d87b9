// Follows /events for all tabs of a browser, which would allow only six such connections. Each tab
// says what it wants to show, and is sent just that, so the size of the cluster cannot slow it.
//
// A stream first tells of every object, and a summary ends that. What has been shown is replaced
// only then, and only from a ksettle that has synced: one that has just restarted knows nothing.
import {Model, keyOf} from "./model.js";

/**
 * @typedef {{synced: boolean, fresh: boolean, ready: boolean, message: string,
 *   staleSeconds?: number, logs: boolean}} Summary
 *
 * `asOf` is when the objects were last known to be right, or 0. `lost` is why ksettle cannot be heard.
 * @typedef {{summary: Summary | null, lost: string, asOf: number}} Contact
 * @typedef {import("./model.js").Selection & Contact} Snapshot
 * @typedef {{postMessage(message: Snapshot): void, onmessage: Function | null}} Port
 */

const SEND_MS = 200, SILENCE_MS = 25000, RETRY_MS = 2000;

const model = new Model();
/** @type {Contact} */
const contact = {summary: null, lost: "", asOf: 0};
/** @type {Map<Port, import("./model.js").Query>} */
const tabs = new Map();
let sending = 0;

function sendSoon() {
  sending ||= setTimeout(() => {
    sending = 0;
    for (const [tab, query] of tabs) tab.postMessage({...model.select(query), ...contact});
  }, SEND_MS);
}

/**
 * A tab sends its query whenever that changes, and null as it leaves.
 * @param {Port} tab
 */
function serve(tab) {
  tab.onmessage = (/** @type {MessageEvent} */ {data: query}) => {
    if (!query) return tabs.delete(tab);
    tabs.set(tab, query);
    tab.postMessage({...model.select(query), ...contact});
  };
}

function connect() {
  const source = new EventSource("../events?summary=true");
  /** @type {Map<string, import("./model.js").ObjectRecord> | null} null once the model has them */
  let arriving = new Map();
  let watchdog = 0, beganUnsynced = false;

  const close = () => {
    source.close();
    clearTimeout(watchdog);
  };
  const lose = (/** @type {string} */ why) => {
    close();
    contact.lost = why;
    sendSoon();
    setTimeout(connect, RETRY_MS);
  };
  const hear = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, SILENCE_MS, "It does not answer.");
  };

  const takeSummary = (/** @type {Summary} */ summary) => {
    if (summary.synced && beganUnsynced) {
      // Until now, a missing object may have been known only by the spelling of its kind.
      close();
      return connect();
    }
    if (arriving && (summary.synced || !contact.asOf)) model.replace(arriving, contact.asOf > 0);
    if (summary.synced) {
      arriving = null;
      contact.asOf = Date.now() - 1000 * (summary.staleSeconds ?? 0);
    }
    beganUnsynced = !summary.synced;
    contact.summary = summary;
    contact.lost = "";
    sendSoon();
  };

  source.onerror = () => lose("The connection was broken or refused.");
  source.onmessage = message => {
    hear();
    const record = JSON.parse(message.data);
    if (record.event === "summary") return takeSummary(record);
    if (!["added", "modified", "deleted", "missing"].includes(record.event)) return;
    if (!arriving) {
      model.take(record, contact.summary?.fresh ? "live" : "late");
      sendSoon();
    } else if (record.event === "deleted") {
      arriving.delete(keyOf(record));
    } else {
      arriving.set(keyOf(record), record);
    }
  };
  hear();
}

// Where a browser has no shared workers, each tab has one of its own.
if ("onconnect" in self)
  self.addEventListener("connect", event => serve(/** @type {MessageEvent} */ (event).ports[0]));
else
  serve(self);
connect();
