// Every test in every column, with filters. It shows as many columns as fit, and pages through the rest.
const COLUMN_PIXELS = 28;
const NAMED_COLUMN_PIXELS = 170;
const ROWS_AT_A_TIME = 500;

const naturally = new Intl.Collator("en", { numeric: true }).compare;
const hasWords = (text, words = "") => words.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
const isWanted = (wanted, value) => !wanted || wanted === value;

function filterControls() {
  const choices = {
    area: unique(tests.map((test) => test.area)).sort(),
    level: unique(tests.map((test) => test.level)).sort(),
    outcome: Object.keys(MARKS),
    defect: unique(testsByDefect.keys()).sort(naturally),
    version: unique(columns.flatMap((column) => column.versions)).sort(naturally),
    column: columns.length > 1 ? columns.map((column) => column.name) : [],
  };
  const fromTheStart = { left: "", top: "" };
  const select = ([name, values]) => {
    const title = name === "column" && isMatrix ? "combination" : name;
    const options = [new Option(`any ${title}`, ""), values.map((value) => new Option(value, value))];
    const onchange = ({ target }) => changeAddress({ [name]: target.value, ...fromTheStart });
    return h("select", { name, ariaLabel: title, onchange }, options);
  };
  const oninput = ({ target }) => changeAddress({ search: target.value, ...fromTheStart }, { replace: true });
  const search = h("input", { name: "search", type: "search", placeholder: "Test name", ariaLabel: "Test name", oninput });
  return [search, ...Object.entries(choices).filter(([, values]) => values.length > 0).map(select)];
}

/** The rows and columns in which some test passes every filter. */
function selection(wanted) {
  const chosen = columns.filter((column) => column.status !== "unsupported" &&
    isWanted(wanted.column, column.name) && (!wanted.version || column.versions.includes(wanted.version)));
  const found = chosen.flatMap((column) => [...column.tests.values()]).filter((test) =>
    isWanted(wanted.area, test.area) && isWanted(wanted.level, test.level) && isWanted(wanted.outcome, test.outcome) &&
    isWanted(wanted.defect, test.result.knownFailure) && hasWords(test.name, wanted.search));
  const names = unique(found.map((test) => test.name)).sort();
  // With a defect, those that lack it matter as much as those that have it.
  return { names, shown: wanted.outcome ? unique(found.map((test) => test.column)) : chosen };
}

function gridTable(names, shown, hasRoomForNames) {
  const heading = (column) => h("th", { scope: "col", title: column.name },
    h("span", { className: column.status === "ran" ? "" : column.status }, column.label));
  const mark = (test) => {
    if (!test) return h("td", {});
    const label = `${test.key}: ${test.outcome}`;
    return h("td", { className: test.outcome }, Object.assign(testLink(test, MARKS[test.outcome]), { title: label, ariaLabel: label }));
  };
  const line = (name) => h("tr", {}, h("th", { scope: "row" }, name), shown.map((column) => mark(column.tests.get(name))));
  return asOneTabStop(h("table", { className: hasRoomForNames ? "grid" : "grid upright" },
    h("thead", {}, h("tr", {}, h("td", {}), shown.map(heading))),
    h("tbody", {}, names.map(line)),
  ));
}

/** `name` is the part of the address that says where the page begins. */
function pageOf(items, size, name, noun) {
  const first = Math.max(0, Math.min(parseInt(readAddress()[name]) || 0, items.length - 1));
  const shown = items.slice(first, first + size);
  const button = (text, to, isPossible) => h("button", {
    name: `${text} ${noun}`,
    ariaDisabled: String(!isPossible),
    onclick: () => isPossible && changeAddress({ [name]: Math.max(to, 0) }),
  }, `${text} ${noun}`);
  const pager = shown.length < items.length && row(
    button("Previous", first - size, first > 0),
    faint(`${first + 1} to ${first + shown.length} of ${items.length}`),
    button("Next", first + size, first + size < items.length),
  );
  return { shown, pager };
}

function drawGrid(holder, wanted) {
  const { names, shown } = selection(wanted);
  if (names.length === 0) return holder.replaceChildren(h("p", {}, "No test matches."));
  const room = holder.clientWidth - Math.min(460, holder.clientWidth / 2);
  const across = pageOf(shown, Math.max(1, Math.floor(room / COLUMN_PIXELS)), "left", "columns");
  const down = pageOf(names, ROWS_AT_A_TIME, "top", "rows");
  const focused = holder.contains(document.activeElement) && document.activeElement.name;
  const table = gridTable(down.shown, across.shown, across.shown.length * NAMED_COLUMN_PIXELS <= room);
  holder.replaceChildren(h("div", {}, across.pager, down.pager, table));
  if (focused) holder.querySelector(`[name="${focused}"]`)?.focus();
}

/** Returns the section, and the function that brings it up to date with the address. */
function grid() {
  const controls = filterControls();
  const holder = h("div", {});
  const legend = Object.entries(MARKS).map(([outcome, mark]) => badge(outcome, `${mark} ${outcome}`));
  const axes = isMatrix && unique(columns.flatMap((column) => Object.keys(column.axes))).join(" · ");
  const hint = h("p", {}, faint(axes && `Columns: ${axes}, from the best. `, "The arrow keys move within the table."));
  let drawn = null;
  const update = () => {
    const { test, ...wanted } = readAddress();
    const state = `${addressOf(wanted)} ${holder.clientWidth}`;
    if (state === drawn) return;
    drawn = state;
    for (const control of controls) control.value = wanted[control.name] ?? "";
    drawGrid(holder, wanted);
  };
  return [section("tests", "Every test", row(controls), row(legend), hint, holder), update];
}
