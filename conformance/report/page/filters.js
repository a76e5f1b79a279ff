// Which columns and tests the address asks for, and the controls that change it.
const naturally = new Intl.Collator("en", { numeric: true }).compare;
const isWanted = (wanted, value) => !wanted || wanted === value;
const defectIds = new Set([...defects.keys()].map((id) => id.toLowerCase()));

/** A full name has a job kind and a gang scheduler, and a column's name every axis. A plain word would be in all. */
function hasWord(test, word) {
  const defect = defects.get(test.result.knownFailure);
  if (defectIds.has(word) && defect) return defect.id.toLowerCase() === word; // D2 is not D21
  if (word === test.column.name.toLowerCase()) return true;
  const texts = [test.name, word.includes("/") && test.fullName, word.includes("=") && test.column.name];
  if (defect && !defectIds.has(word)) texts.push(`${defect.id}: ${defect.title}`);
  return texts.some((text) => text && text.toLowerCase().includes(word));
}

function passesFilters(test, wanted) {
  const words = (wanted.search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return isWanted(wanted.area, test.area) && isWanted(wanted.level, test.level) && isWanted(wanted.outcome, test.outcome) &&
    isWanted(wanted.defect, test.result.knownFailure) && words.every((word) => hasWord(test, word));
}

const hasVersion = (column, wanted) => !wanted.version || column.versions.includes(wanted.version);

/** The rows and columns in which some test passes every filter. */
function selection(wanted) {
  const chosen = columns.filter((column) =>
    column.status !== "unsupported" && isWanted(wanted.column, column.name) && hasVersion(column, wanted));
  const found = chosen.flatMap((column) => [...column.tests.values()]).filter((test) => passesFilters(test, wanted));
  const names = unique(found.map((test) => test.name)).sort();
  // With a defect, those that lack it matter as much as those that have it.
  return { names, shown: wanted.outcome ? unique(found.map((test) => test.column)) : chosen };
}

const CHOICES = {
  area: unique(tests.map((test) => test.area)).sort(),
  level: unique(tests.map((test) => test.level)).sort(),
  outcome: Object.keys(MARKS),
  defect: unique(testsByDefect.keys()).sort(naturally),
  version: unique(columns.flatMap((column) => column.versions)).sort(naturally),
  column: columns.length > 1 ? columns.map((column) => column.name) : [],
};
const FROM_THE_START = { left: "", top: "" };

/** `of` tells the controls of one section from those of another. */
function filterMenus(names, of = "") {
  return names.filter((name) => CHOICES[name].length > 0).map((name) => {
    const title = name === "column" && isMatrix ? "combination" : name;
    const any = name === "version" ? "any version or job kind" : `any ${title}`;
    const options = [new Option(any, ""), CHOICES[name].map((value) => new Option(value, value))];
    const onchange = ({ target }) => changeAddress({ [name]: target.value, ...FROM_THE_START });
    return h("select", { name, ariaLabel: title + of, onchange }, options);
  });
}

function searchBox() {
  const oninput = ({ target }) => changeAddress({ search: target.value, ...FROM_THE_START }, { replace: true });
  const label = "Test name or defect";
  return h("input", { name: "search", type: "search", placeholder: label, ariaLabel: label, oninput });
}

function showFilters(controls, wanted) {
  for (const control of controls) control.value = wanted[control.name] ?? "";
}
