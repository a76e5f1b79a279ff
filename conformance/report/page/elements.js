// Making elements.

/** Strings among the children become text nodes, so nothing in a report is ever parsed as markup. */
function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const badge = (tone, text = tone) => h("span", { className: `badge ${tone}` }, text);
const faint = (...text) => h("span", { className: "faint" }, text);
const card = (tone, ...children) => h("div", { className: `card ${tone}` }, children);
const row = (...children) => h("div", { className: "row" }, children);
const section = (id, title, ...children) => h("section", { id }, h("h2", {}, title), children);
const block = (title, lines) => lines?.length > 0 && [h("h3", {}, title), h("pre", {}, lines.join("\n"))];
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const unique = (items) => [...new Set(items)].filter(Boolean);

function webLink(url, text = url) {
  return /^https?:\/\//.test(url ?? "") && h("a", { href: url, rel: "noreferrer" }, text);
}

/** With `code` set as such and, if asked for, URLs as links. report/prose.py reads the same. */
function prose(text, { withLinks = false } = {}) {
  return (text ?? "").split(/(`[^`\n]+`|https?:\/\/[^\s<>"'`]*[^\s<>"'`.,;:!?)])/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (piece.startsWith("`")) return h("code", {}, piece.slice(1, -1));
    return withLinks ? webLink(piece) : piece;
  });
}

function folded(title, ...children) {
  return h("details", {}, h("summary", {}, title), children);
}

/** The first `limit` items, with the others folded away. */
function foldedAfter(items, limit, layOut = (part) => part) {
  const rest = items.slice(limit);
  return [layOut(items.slice(0, limit)), rest.length > 0 && folded(`${rest.length} more`, layOut(rest))];
}

function shortList(items, limit) {
  return foldedAfter(items, limit, (part) => h("ul", {}, part.map((item) => h("li", {}, item))));
}
