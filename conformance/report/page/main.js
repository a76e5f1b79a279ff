// Puts the page together, and keeps it in step with its address.
const dialog = document.querySelector("dialog");
const [gridSection, updateGrid] = grid();
const filtersNow = () => addressOf(Object.fromEntries(FILTERS.map((name) => [name, readAddress()[name]])));
let filtersShown = "#";

function update() {
  filtersShown = filtersNow();
  updateGrid();
  updateDialog(dialog);
}

/** For a link that was followed, and for Back: other filters bring the grid into view. */
function arrive() {
  const hasOtherFilters = ![filtersShown, "#"].includes(filtersNow());
  update();
  if (hasOtherFilters) gridSection.scrollIntoView();
}

function contents(sections) {
  const names = { ranking: "Combinations", changes: "Changes", new: "New failures", defects: "Known defects", tests: "Every test", coverage: "Coverage" };
  const present = sections.flat(Infinity).filter((each) => each && names[each.id]);
  return h("nav", { className: "row" }, present.map(({ id }) => h("a", { href: `#${id}` }, names[id])));
}

const sections = [
  isMatrix && [ranking(), changesOfMatrix()],
  whatIsNew(),
  verdicts(),
  knownDefects(),
  gridSection,
  !isMatrix && [report.methods.length > 0 && methods(), conclusions.coverage && coverage(conclusions.coverage), aboutTheRun()],
];
document.querySelector("main").append(h("div", {}, headline(), contents(sections), sections));

document.addEventListener("click", openTestOnClick);
dialog.addEventListener("close", () => !dialog.open && readAddress().test && changeAddress({ test: "" }));
addEventListener("addresschange", update);
addEventListener("popstate", arrive);
addEventListener("resize", updateGrid);
arrive();
