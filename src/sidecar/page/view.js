// What a tab shows. The URL holds all of it, so that it can be shared and Back works.

/**
 * An empty field asks for nothing. `state` may also be "unready", and `open` is an object's key.
 * @typedef {{namespace: string, kind: string, name: string, state: string, open: string}} View
 */

/** @returns {View} */
export function currentView() {
  const query = new URLSearchParams(location.search);
  const get = (/** @type {string} */ name) => query.get(name) ?? "";
  return {namespace: get("namespace"), kind: get("kind"), name: get("name"), state: get("state"),
          open: get("open")};
}

/**
 * Adds a step to the history. The letters of one typed name make one step.
 * @param {Partial<View>} change
 */
export function changeView(change) {
  const fields = Object.entries({...currentView(), ...change}).filter(([, value]) => value);
  const url = new URL(location.href);
  url.search = String(new URLSearchParams(fields)).replaceAll("%2F", "/");
  const typing = "name" in change;
  if (typing && history.state?.typing) history.replaceState({typing}, "", url);
  else history.pushState({typing}, "", url);
}
