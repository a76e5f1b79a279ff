// The combinations of a matrix, from the best to the worst of each job kind.
const RANKED_AT_FIRST = 12;
const STATUSES = ["ran", "broken", "missing", "unsupported"];
const BROKEN = ["failed", "known-failure"];

/** As `Standing` in headline.py, but over the tests that the filters leave. */
function standingOf(column, names) {
  const own = [...column.tests.values()].filter((test) => names.has(test.name));
  const broken = (level) => unique(own.filter((test) => test.level === level && BROKEN.includes(test.outcome)).map((test) => test.id)).length;
  const judged = own.filter((test) => test.outcome === "passed" || BROKEN.includes(test.outcome)).length;
  const fresh = own.filter((test) => test.outcome === "failed").length;
  const isComparable = column.status === "ran" && judged * 2 > own.length;
  const order = [Number(!isComparable), STATUSES.indexOf(column.status), broken("MUST"), own.length - judged, broken("SHOULD")];
  const facts = [broken("MUST"), broken("SHOULD"), fresh, `${judged} of ${own.length} tests`].map(String);
  return { column, isComparable, order, facts, hasTests: own.length > 0 };
}

const compareStandings = (one, other) => one.order.map((number, index) => number - other.order[index]).find(Boolean) ?? 0;

/** By job kind. A chosen combination is marked and hides no other, since its row is what leads to its tests. */
function standings({ column, ...wanted }) {
  const { names, shown } = selection(wanted);
  const isAboutTests = FILTERS.some((name) => name !== "version" && wanted[name]);
  const candidates = isAboutTests ? shown : columns.filter((each) => hasVersion(each, wanted));
  const rows = new Set(names);
  const found = candidates.map((each) => standingOf(each, rows)).filter((each) => each.hasTests || !isAboutTests);
  const groups = Map.groupBy(found, (each) => each.column.job);
  for (const group of groups.values()) {
    group.sort(compareStandings);
    group.forEach((each, place) => {
      const equalsLast = place > 0 && compareStandings(each, group[place - 1]) === 0;
      each.rank = each.isComparable && (equalsLast ? group[place - 1].rank : String(place + 1));
    });
  }
  return groups;
}

function rankingRow({ column, rank, facts }, wanted) {
  const { name, note, status, axes } = column;
  const label = axisOrder.filter((axis) => axis in axes).map((axis) => h("span", { className: "axis" }, `${axis} ${axes[axis]}`));
  const fact = (text, index) => h("td", {}, h("span", { className: "narrow-only" }, `${conclusions.ranking.head[index + 2]}: `), text);
  const cells = status === "ran" ? facts.map(fact) : h("td", { colSpan: facts.length }, badge(status));
  const remark = note && ["ran", "unsupported"].includes(status) && h("div", {}, faint(note));
  return h("tr", { className: name === wanted.column ? "chosen" : "" },
    h("td", {}, rank),
    h("th", { scope: "row" }, filterLink({ ...wanted, column: name }, label), remark),
    cells,
    h("td", {}, ownPageLink(column, "Report")),
  );
}

function rankingTable(groups, most, wanted) {
  const head = [...conclusions.ranking.head, ""];
  const title = (job) => jobKinds.length > 1 && h("tr", { className: "kind" }, h("td", { colSpan: head.length }, `Job kind ${job}`));
  const rows = [...groups].map(([job, group]) => [title(job), group.slice(0, most).map((each) => rankingRow(each, wanted))]);
  return asOneTabStop(h("table", { className: "plain ranking" },
    h("thead", {}, h("tr", {}, head.map((text) => h("th", {}, text)))),
    h("tbody", {}, rows),
  ));
}

function drawRanking(holder, wanted, showsAll, showAll) {
  const groups = standings(wanted);
  const sizes = [...groups.values()].map((group) => group.length);
  const most = showsAll ? Infinity : Math.max(3, Math.floor(RANKED_AT_FIRST / groups.size));
  const total = sizes.reduce((sum, size) => sum + size, 0);
  const filters = FILTERS.filter((name) => wanted[name]).map((name) => `${name}: ${wanted[name]}`);
  const clear = () => {
    changeAddress(Object.fromEntries([...FILTERS, "left", "top"].map((name) => [name, ""])));
    focusOn(holder.closest("section"));
  };
  holder.replaceChildren(h("div", {},
    filters.length > 0 && row(`Filtered by ${filters.join(", ")}`, h("button", { onclick: clear }, "Clear the filters")),
    total > 0 ? rankingTable(groups, most, wanted) : h("p", {}, "No combination matches."),
    sizes.some((size) => size > most) && h("button", { onclick: showAll }, `Show all ${total} combinations`),
  ));
}

/** Returns the section, and the function that brings it up to date with the address. */
function ranking() {
  const holder = h("div", {});
  const controls = filterMenus(["version", "area", "level"], " to rank by");
  const links = () => [...holder.querySelectorAll("th a")];
  let [drawn, showsAll] = [null, false];
  const update = () => {
    const wanted = filtersInAddress();
    const state = `${addressOf(wanted)} ${showsAll}`;
    if (state === drawn) return;
    drawn = state;
    showFilters(controls, wanted);
    drawRanking(holder, wanted, showsAll, showAll);
  };
  const showAll = () => {
    const before = new Set(links().map((link) => link.hash));
    showsAll = true;
    update();
    links().find((link) => !before.has(link.hash)).focus();
  };
  const how = "By the MUST requirements that each breaks, known defects included. One of which half or less was judged has no rank.";
  const apart = jobKinds.length > 1 && " Job kinds run different tests, so each is ranked by itself.";
  return [section("ranking", "Combinations, from the best", h("p", {}, faint(how, apart)), row(controls), holder), update];
}

function changesOfMatrix() {
  if (report.changes) return changes(`Since the matrix of ${timeOf(report.previous)}`, report.changes);
  return section("changes", "Since the last matrix", h("p", {}, faint("There was none to compare with. --baseline names one.")));
}
