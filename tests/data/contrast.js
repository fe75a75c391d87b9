// For the page's tests: the lowest contrast of any visible text, as WCAG 2 defines it, and that text.
(() => {
  const channels = (/** @type {string} */ colour) => colour.match(/[\d.]+/g)?.map(Number) ?? [];
  const luminance = (/** @type {string} */ colour) => {
    const [r, g, b] = channels(colour).map(value => value / 255)
      .map(value => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  let lowest = {ratio: Infinity, text: ""};
  for (const node of document.body.querySelectorAll("*")) {
    const style = getComputedStyle(node, node.matches(":placeholder-shown") ? "::placeholder" : null);
    if (style.opacity !== "1" || style.filter !== "none") return `0 faded ${node.outerHTML}`;
    const hasText = [...node.childNodes].some(child => child instanceof Text && child.data.trim());
    if (!node.checkVisibility() || !(hasText || node.matches("input, select"))) continue;
    let behind = node;
    while (behind.parentElement && channels(getComputedStyle(behind).backgroundColor)[3] === 0)
      behind = behind.parentElement;
    const both = [style.color, getComputedStyle(behind).backgroundColor].map(luminance);
    const ratio = (Math.max(...both) + 0.05) / (Math.min(...both) + 0.05);
    if (ratio < lowest.ratio) lowest = {ratio, text: node.outerHTML};
  }
  return `${lowest.ratio} ${lowest.text}`;
})()
