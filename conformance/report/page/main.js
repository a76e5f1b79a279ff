// Puts the page together, and keeps it in step with its address.
const dialog = document.querySelector("dialog");
const [gridSection, updateGrid] = grid();
const [rankingSection, updateRanking] = isMatrix ? ranking() : [];
const filtersNow = () => addressOf(Object.fromEntries(FILTERS.map((name) => [name, filtersInAddress()[name]])));
let filtersShown = "#";

function update() {
  filtersShown = filtersNow();
  updateRanking?.();
  updateGrid();
  updateDialog(dialog);
}

/** For an address that was opened, and for Back: other filters bring the grid into view. */
function arrive() {
  const hasOtherFilters = ![filtersShown, "#"].includes(filtersNow());
  update();
  if (hasOtherFilters) focusOn(gridSection);
}

/** The address is for the filters, so a link to a section leaves it alone. */
function jumpOnClick(event) {
  const link = event.target.closest("a.filter, nav a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (!link.matches(".filter")) return focusOn(document.getElementById(link.hash.slice(1)));
  history.pushState(null, "", link.hash);
  update();
  focusOn(gridSection);
}

function contents(sections) {
  const names = { ranking: "Combinations", changes: "Changes", new: "New failures", defects: "Known defects", tests: "Every test", coverage: "Coverage" };
  const present = sections.flat(Infinity).filter((each) => each && names[each.id]);
  return h("nav", { className: "row" }, present.map(({ id }) => h("a", { href: `#${id}` }, names[id])));
}

// A matrix opens on its ranking, unless there is a failure to act on.
const opening = [isMatrix && [rankingSection, changesOfMatrix()], whatIsNew()];
const sections = [
  conclusions.headline.state === "failed" ? opening.toReversed() : opening,
  verdicts(),
  knownDefects(),
  gridSection,
  !isMatrix && [report.methods.length > 0 && methods(), conclusions.coverage && coverage(conclusions.coverage), aboutTheRun()],
];
document.querySelector("main").append(h("div", {}, headline(), contents(sections), sections));

document.addEventListener("click", openTestOnClick);
document.addEventListener("click", jumpOnClick);
dialog.addEventListener("close", () => !dialog.open && readAddress().test && changeAddress({ test: "" }));
addEventListener("addresschange", update);
addEventListener("popstate", arrive);
addEventListener("resize", updateGrid);
arrive();
