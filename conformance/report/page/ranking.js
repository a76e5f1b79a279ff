// The combinations of a matrix, from the best to the worst.
const RANKED_AT_FIRST = 12;

function rankingTable(shown) {
  const { head } = conclusions.ranking;
  const line = ({ standing: [rank, name, ...facts], note, status, axes }) => {
    const label = Object.entries(axes).map((axis) => h("span", { className: "axis" }, axis.join(" ")));
    const fact = (text, index) => h("td", {}, text && [h("span", { className: "narrow-only" }, `${head[index + 2]}: `), text]);
    const cells = status === "ran" ? facts.map(fact) : h("td", { colSpan: facts.length }, badge(status));
    const remark = note && ["ran", "unsupported"].includes(status) && h("div", {}, faint(note));
    return h("tr", {}, h("td", {}, rank), h("th", { scope: "row" }, filterLink({ column: name }, label), remark), cells);
  };
  return asOneTabStop(h("table", { className: "plain ranking" },
    h("thead", {}, h("tr", {}, head.map((title) => h("th", {}, title)))),
    h("tbody", {}, shown.map(line)),
  ));
}

function ranking() {
  const holder = h("div", {}, rankingTable(columns.slice(0, RANKED_AT_FIRST)));
  const showAll = () => {
    holder.replaceChildren(rankingTable(columns));
    holder.querySelectorAll("a")[RANKED_AT_FIRST].focus();
  };
  if (columns.length > RANKED_AT_FIRST) holder.append(h("button", { onclick: showAll }, `Show all ${columns.length} combinations`));
  const how = "By the MUST requirements that each breaks, known defects included. One of which half or less was judged has no rank.";
  return section("ranking", "Combinations, from the best", h("p", {}, faint(how)), holder);
}

function changesOfMatrix() {
  if (report.changes) return changes(`Since the matrix of ${timeOf(report.previous)}`, report.changes);
  return section("changes", "Since the last matrix", h("p", {}, faint("There was none to compare with. --baseline names one.")));
}
