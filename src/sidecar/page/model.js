// The objects and their recent changes, and the part of them that a view shows. It does no I/O.

/**
 * @typedef {{reason: string, message?: string, container?: string, exitCode?: number,
 *   podCount?: number, pods?: string[], nodes?: string[], harmful: boolean,
 *   hasLog?: boolean, previousLog?: boolean}} Cause
 * @typedef {{type: string, status: string, reason?: string, message?: string,
 *   lastTransitionTime?: string}} Condition
 * @typedef {{event: string, apiVersion?: string, kind: string, namespace?: string,
 *   name: string, uid?: string, resourceVersion?: string, generation?: number, state: string,
 *   reason: string, message: string, briefMessage?: string, warning?: string,
 *   causes?: Cause[], causesNote?: string,
 *   counts?: {[name: string]: number}, status?: {conditions?: Condition[]}}} ObjectRecord
 *
 * A `late` change was made at some time before it was seen, while contact was lost.
 * @typedef {{id: string, key: string, kind: string, namespace?: string, name: string,
 *   state: string, text: string, time: number, late: boolean}} Change
 *
 * `noted` stands for what the last change told of the object. No two records share a `version`.
 * @typedef {{key: string, record: ObjectRecord, version: number, noted: string, changes: Change[]}} Entry
 *
 * The objects that `keep` names are shown whether or not they match. `earlier` has the changes that
 * the tab showed before it was reloaded, the newest first.
 * @typedef {import("./view.js").View & {limit: number, keep: string[], earlier: Change[]}} Query
 * @typedef {ReturnType<Model["select"]>} Selection
 */

// The order of base/display.c.
const WORST_FIRST = ["failed", "degraded", "missing", "terminating", "progressing", "paused",
                     "unknown", "ready"];
const CHANGES_KEPT = 1000, CHANGES_SHOWN = 30, CHANGES_PER_OBJECT = 10;

/**
 * The kind as kubectl takes it, such as "Deployment.apps".
 * @param {ObjectRecord} record
 */
export function qualifiedKind({kind, apiVersion}) {
  if (!apiVersion?.includes("/")) return kind;
  return `${kind}.${apiVersion.split("/")[0]}`;
}

/** @param {ObjectRecord} record */
export function keyOf(record) {
  const parts = [qualifiedKind(record), record.namespace, record.name];
  return parts.filter(Boolean).join("/");
}

/**
 * The message, less the first cause with which it ends.
 * @param {ObjectRecord} record
 */
export function headlineOf({message, briefMessage}) {
  return briefMessage ?? message;
}

/** @param {ObjectRecord} record */
function changeText(record) {
  const reasons = new Set(record.causes?.map(cause => cause.reason));
  return [headlineOf(record), ...reasons].join("; ");
}

/**
 * Whether a ksettle that has just started may simply not have found the causes again yet.
 * @param {ObjectRecord} before
 * @param {ObjectRecord} now
 */
function awaitsCauses(before, now) {
  return before.causes && !now.causes && !now.causesNote &&
         before.resourceVersion === now.resourceVersion;
}

export class Model {
  /** @type {Map<string, Entry>} */
  #entries = new Map();
  /** @type {Entry[] | null} by namespace and name; null once one has come or gone */
  #sorted = null;
  /** @type {Change[]} the newest last */
  #changes = [];
  #lastId = 0;
  #startedAt = Date.now();

  /**
   * @param {Entry} entry
   * @param {string} state
   * @param {string} text
   * @param {boolean} late
   */
  #note(entry, state, text, late) {
    const {kind, namespace, name} = entry.record;
    const change = {id: `${this.#startedAt} ${++this.#lastId}`, key: entry.key, kind, namespace, name, state, text,
                    time: Date.now(), late};
    entry.changes = [change, ...entry.changes.slice(0, CHANGES_PER_OBJECT - 1)];
    if (this.#changes.push(change) > 2 * CHANGES_KEPT) this.#changes.splice(0, CHANGES_KEPT);
  }

  /**
   * @param {Entry} entry
   * @param {boolean} late
   */
  #remove(entry, late) {
    this.#note(entry, "deleted", "", late);
    this.#entries.delete(entry.key);
    this.#sorted = null;
  }

  /**
   * Takes one record. `timing` is "known" for the state of things that is no change.
   * @param {ObjectRecord} record
   * @param {"known" | "live" | "late"} timing
   */
  take(record, timing) {
    const key = keyOf(record);
    let entry = this.#entries.get(key);
    if (record.event === "deleted") {
      if (entry) this.#remove(entry, timing === "late");
      return;
    }
    if (!entry) {
      entry = {key, record, version: 0, noted: "", changes: []};
      this.#entries.set(key, entry);
      this.#sorted = null;
    }
    const before = entry.record;
    entry.record = record;
    entry.version = ++this.#lastId;
    if (timing === "late" && awaitsCauses(before, record)) return;

    const text = changeText(record);
    const noted = [record.uid, record.generation, record.state, text].join(" ");
    if (timing !== "known" && noted !== entry.noted)
      this.#note(entry, record.state, text, timing === "late");
    entry.noted = noted;
  }

  /**
   * Takes every object that there is. With `compare`, what differs from before is a change.
   * @param {Map<string, ObjectRecord>} records by key
   * @param {boolean} compare
   */
  replace(records, compare) {
    if (!compare) {
      this.#entries.clear();
      this.#sorted = null;
    }
    for (const entry of this.#entries.values())
      if (!records.has(entry.key)) this.#remove(entry, true);
    for (const record of records.values()) this.take(record, compare ? "late" : "known");
  }

  /** @param {Query} query */
  select(query) {
    const order = (/** @type {Entry} */ {key, record}) =>
      `${record.namespace ?? ""} ${record.name} ${key}`;
    this.#sorted ??= [...this.#entries.values()].sort((a, b) => order(a) < order(b) ? -1 : 1);

    const name = query.name.trim().toLowerCase(), kind = query.kind.toLowerCase();
    const matches = (/** @type {ObjectRecord | Change} */ object) =>
      (!query.namespace || object.namespace === query.namespace) &&
      (!kind || object.kind.toLowerCase() === kind) && object.name.toLowerCase().includes(name);
    const kept = new Set([query.open, ...query.keep]);

    /** @type {Map<string, Entry[]>} */
    const byState = new Map(WORST_FIRST.map(state => [state, []]));
    /** @type {Set<string>} */
    const namespaces = new Set(), kinds = new Set();
    for (const entry of this.#sorted) {
      (byState.get(entry.record.state) ?? byState.get("unknown"))?.push(entry);
      if (entry.record.namespace) namespaces.add(entry.record.namespace);
      kinds.add(entry.record.kind);
    }

    /** @type {{[state: string]: number}} */
    const counts = {unready: 0};
    const rows = [];
    let matching = 0;
    for (const [state, entries] of byState) {
      const wanted = !query.state || query.state === state ||
                     (query.state === "unready" && state !== "ready");
      counts[state] = 0;
      for (const entry of entries) {
        const found = matches(entry.record);
        if (found) counts[state]++;
        if (found && wanted) matching++;
        if ((found && wanted && matching <= query.limit) || kept.has(entry.key)) rows.push(entry);
      }
      if (state !== "ready") counts.unready += counts[state];
    }
    const earlier = query.earlier.filter(change => change.time < this.#startedAt);
    const history = [...this.#entries.get(query.open)?.changes ?? [],
                     ...earlier.filter(change => change.key === query.open)];
    const changes = [...this.#changes.toReversed(), ...earlier].filter(matches);
    return {rows, matching, counts, total: this.#entries.size, namespaces: [...namespaces],
            kinds: [...kinds].sort(), changes: changes.slice(0, CHANGES_SHOWN),
            history: history.slice(0, CHANGES_PER_OBJECT)};
  }
}
