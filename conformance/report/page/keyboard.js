// Where the keyboard's focus goes. A table of links is one tab stop, within which the arrow keys move.
const MOVES = {
  ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0], PageUp: [-10, 0], PageDown: [10, 0],
};

/** After a jump within the page, the keys must go on from where the eye is. */
function focusOn(element) {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView();
}

function asOneTabStop(table) {
  const links = [...table.querySelectorAll("tbody a")];
  let current = links[0];
  for (const link of links.slice(1)) link.tabIndex = -1;
  table.addEventListener("focusin", ({ target }) => {
    current.tabIndex = -1;
    current = target;
    current.tabIndex = 0;
  });
  table.addEventListener("keydown", (event) => {
    const next = !event.altKey && !event.metaKey && linkAfter(event, table.tBodies[0].rows, links);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  return table;
}

/** It passes over cells that are empty, and rows that are headings. */
function linkAfter({ key, target }, rows, links) {
  if (key === "Home" || key === "End") return links.at(key === "Home" ? 0 : -1);
  if (!MOVES[key]) return null;
  const [down, across] = MOVES[key];
  const cell = target.closest("td, th");
  let y = Math.min(Math.max(cell.parentElement.sectionRowIndex + down, 0), rows.length - 1);
  for (let x = cell.cellIndex + across; rows[y] && (down || rows[y].cells[x]); y += Math.sign(down), x += across) {
    const link = rows[y].cells[x]?.querySelector("a");
    if (link) return link;
  }
  return target;
}
