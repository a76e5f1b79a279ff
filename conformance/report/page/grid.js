// Every test in every column, with filters. It shows as many columns as fit, and pages through the rest.
const COLUMN_PIXELS = 28;
const NAMED_COLUMN_PIXELS = 170;
const ROWS_AT_A_TIME = 500;
const ELSEWHERE = "○";

/** A row is shown if any of its tests passes the filters. The others must not look as if they did. */
function gridCell(test, wanted) {
  if (!test) return h("td", {});
  const label = `${test.key}: ${test.outcome}${test.result.knownFailure ? ` (${test.result.knownFailure})` : ""}`;
  const isMatch = passesFilters(test, wanted);
  const mark = isMatch || test.outcome === "passed" ? MARKS[test.outcome] : ELSEWHERE;
  const link = Object.assign(testLink(test, mark), { title: label, ariaLabel: label });
  return h("td", { className: isMatch ? test.outcome : "other" }, link);
}

function gridTable(names, shown, wanted, hasRoomForNames) {
  const heading = (column) => h("th", { scope: "col", title: column.name },
    h("span", { className: column.status === "ran" ? "" : column.status }, column.label));
  const line = (name) => h("tr", {}, h("th", { scope: "row" }, name), shown.map((column) => gridCell(column.tests.get(name), wanted)));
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
  const table = gridTable(down.shown, across.shown, wanted, across.shown.length * NAMED_COLUMN_PIXELS <= room);
  const others = table.querySelector(".other") && h("p", {}, faint(`A grey ✓ or ${ELSEWHERE} does not match the filters.`));
  holder.replaceChildren(h("div", {}, others, across.pager, down.pager, table));
  if (focused) holder.querySelector(`[name="${focused}"]`)?.focus();
}

/** Returns the section, and the function that brings it up to date with the address. */
function grid() {
  const controls = [searchBox(), ...filterMenus(Object.keys(CHOICES))];
  const holder = h("div", {});
  const legend = Object.entries(MARKS).map(([outcome, mark]) => badge(outcome, `${mark} ${outcome}`));
  const order = isMatrix && `Columns: ${axisOrder.join(" · ")}, from the best${jobKinds.length > 1 ? " of each job kind" : ""}. `;
  const hint = h("p", {}, faint(order, "The arrow keys move within the table."));
  let drawn = null;
  const update = () => {
    const { test, ...wanted } = readAddress();
    const state = `${addressOf(wanted)} ${holder.clientWidth}`;
    if (state === drawn) return;
    drawn = state;
    showFilters(controls, wanted);
    drawGrid(holder, wanted);
  };
  return [section("tests", "Every test", row(controls), row(legend), hint, holder), update];
}
