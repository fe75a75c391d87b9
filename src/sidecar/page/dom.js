// Brings the document in line with a description of it, and touches only what differs, so that
// focus and selected text survive. Text from the cluster enters the page here, and only as text.

/**
 * `key` tells siblings apart, `width` is a style, `on…` are handlers, and the rest are attributes.
 * @typedef {{[name: string]: string | boolean | ((event: Event) => void)}} Properties
 * @typedef {{tag: string, properties: Properties, children: Child[]}} Description
 * @typedef {Description | string | false | 0 | null | undefined} Child
 */

/** @type {WeakMap<Node, string>} */
const identities = new WeakMap();
/** @type {WeakMap<Node, Description>} to be given the same one again costs nothing */
const descriptions = new WeakMap();

/**
 * @param {string} tag
 * @param {string | Properties} properties a string is the class
 * @param {...Child} children
 * @returns {Description}
 */
export function element(tag, properties, ...children) {
  if (typeof properties === "string") properties = {class: properties};
  return {tag, properties, children};
}

/**
 * Whether a node has the focus, or some of the selected text.
 * @param {Node} node
 */
export function isInUse(node) {
  const selection = getSelection();
  if (selection?.type === "Range" && selection.containsNode(node, true)) return true;
  return node.contains(document.activeElement);
}

/**
 * A selection in the part that stays the same is kept.
 * @param {Text} node
 * @param {string} text
 */
function updateText(node, text) {
  const old = node.data;
  if (old === text) return;
  const shortest = Math.min(old.length, text.length);
  let start = 0, end = 0;
  while (start < shortest && old[start] === text[start]) start++;
  while (end < shortest - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  node.replaceData(start, old.length - start - end, text.slice(start, text.length - end));
}

/**
 * @param {HTMLElement} node
 * @param {Description} description
 */
function updateElement(node, description) {
  if (descriptions.get(node) === description) return;
  descriptions.set(node, description);
  const {properties, children} = description;
  for (const [name, value] of Object.entries(properties)) {
    if (name === "key") continue;
    if (typeof value === "function") Object.assign(node, {[name]: value});
    else if (name === "width") node.style.width = String(value);
    else if (node.getAttribute(name) !== String(value)) node.setAttribute(name, String(value));
  }
  update(node, children);
}

/**
 * Gives `parent` these children. One that has no key is known by its place, so leave a false in the
 * place of one that is absent.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function update(parent, children) {
  /** @type {Map<string | Node, ChildNode>} */
  const unused = new Map();
  for (const node of parent.childNodes) unused.set(identities.get(node) ?? node, node);

  /** @type {ChildNode[]} */
  const wanted = [];
  children.forEach((child, place) => {
    if (!child) return;
    const isText = typeof child === "string";
    const identity = isText ? `text ${place}` : `${child.tag} ${child.properties.key ?? place}`;
    const node = unused.get(identity) ?? (isText ? new Text() : document.createElement(child.tag));
    unused.delete(identity);
    identities.set(node, identity);
    if (isText) updateText(/** @type {Text} */ (node), child);
    else updateElement(/** @type {HTMLElement} */ (node), child);
    wanted.push(node);
  });
  for (const node of unused.values()) node.remove();
  if (wanted.every((node, place) => node === parent.childNodes[place])) return;

  // To move a node is to lose its focus and selection, so the others move around it.
  const fixed = new Set([...parent.childNodes].filter(isInUse));
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next || fixed.has(node)) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}
