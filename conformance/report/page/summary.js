// What the page opens on: whether it passed, what is new, the verdicts, and the known defects.
const LISTED = 8;
const DEFECTS_AT_FIRST = 36;

function headline() {
  const { state, reason } = conclusions.headline;
  const unsupported = columns.filter((column) => column.status === "unsupported").length;
  const about = isMatrix
    ? `${report.matrix}, ${counted(columns.length, "combination")}${unsupported ? `, of which ${unsupported} unsupported` : ""}`
    : `${stackOf(report.components)}, on ${report.provider}`;
  const total = (outcome) => {
    const number = withOutcome(outcome).length;
    return number > 0 && filterLink({ outcome }, badge(outcome, `${number} ${outcome}`));
  };
  return h("header", { className: `card ${state}` },
    h("h1", {}, "Batch conformance: ", h("span", {}, state)),
    h("p", { className: "reason" }, `${reason[0].toUpperCase()}${reason.slice(1)}.`),
    conclusions.whyBoth && h("p", {}, `The verdict is ${report.verdict}. ${conclusions.whyBoth}`),
    row(Object.keys(MARKS).map(total)),
    h("p", {}, faint(`${about}. Started ${timeOf(report.started)}.`, report.only?.length > 0 && ` Only ${report.only.join(", ")}.`)),
    report.unsupportedPairs?.map((pair) => h("p", {}, h("b", {}, "Unsupported pair: "), `${pair}.`)),
  );
}

const testLinks = (found, limit) => shortList(found.map((test) => testLink(test, test.key)), limit);

/** One for each requirement, culprit and reason. The message and the command are those of its first test. */
function failureCards(found, tone) {
  const groups = Map.groupBy(found, (test) => `${test.id} ${test.level} ${test.result.component} ${test.result.refusedBy} ${test.result.because}`);
  const cards = [...groups.values()].map((group) => {
    const { id, level, result } = group[0];
    return card(tone,
      h("p", {}, h("b", {}, `${id} `), promises.has(id) && prose(`${level}: ${promises.get(id).text}`)),
      attribution(result),
      repeatOf(group[0]),
      result.message && h("pre", { className: "brief" }, result.message),
      testLinks(group, 3),
    );
  });
  return foldedAfter(cards, LISTED);
}

function whatIsNew() {
  const fresh = isMatrix ? withOutcome("failed") : conclusions.newFailures.map((key) => testsByKey.get(key));
  const old = isMatrix ? [] : withOutcome("failed").filter((test) => !fresh.includes(test));
  return [
    fresh.length > 0 && section("new", "New failures", failureCards(fresh, "failed")),
    unproven(),
    report.baseline && changes("Against the baseline", report.baseline),
    old.length > 0 && section("old", "Failed, and no worse than in the baseline", testLinks(old, LISTED)),
  ];
}

function unproven() {
  const absent = columns.filter((column) => ["broken", "missing"].includes(column.status));
  const byMessage = (outcome) => {
    const found = withOutcome(outcome).filter((test) => test.result.message);
    return [...Map.groupBy(found, (test) => test.result.message)].map(([message, group]) => card(outcome,
      h("p", {}, badge(outcome, `${group.length} ${outcome}`)), h("pre", { className: "brief" }, message),
      outcome === "error" && repeatOf(group[0]), testLinks(group, 1),
    ));
  };
  const cards = [
    ...(report.errors ?? []).map((error) => card("error", h("pre", {}, error))),
    ...absent.map((column) => card("error",
      h("p", {}, badge(column.status), ` ${column.name} `, ownPageLink(column, "Report")),
      column.note && h("pre", { className: "brief" }, column.note),
      column.status === "broken" && commandBox("Repeat it", column.repeat),
    )),
    ...byMessage("error"),
    ...(isMatrix ? [] : byMessage("skipped")),
  ];
  return cards.length > 0 && section("unproven", "Not judged", foldedAfter(cards, LISTED));
}

function changes(title, { regressions, fixes, lostCoverage }) {
  const line = ({ test, before, after }) => [
    testsByKey.has(test) ? testLink(testsByKey.get(test), test) : test,
    `: ${before ?? "absent"} → ${after ?? "absent"}${before === after ? ", at another step" : ""}`,
  ];
  const parts = Object.entries({ Regressions: regressions, Fixes: fixes, "Lost coverage": lostCoverage })
    .filter(([, found]) => found.length > 0)
    .map(([name, found]) => [h("h3", {}, `${name}: ${found.length}`), shortList(found.map(line), LISTED)]);
  return section("changes", title, parts.length > 0 ? parts : h("p", {}, "Nothing changed."));
}

function verdicts() {
  const profile = ({ name, verdict }) => badge(verdict, `${name}: ${verdict}`);
  return section("verdict", `Verdict: ${conclusions.verdict}`,
    report.profiles?.length > 0 && row(report.profiles.map(profile)),
    conclusions.lawsNotShown?.map((line) => h("p", {}, faint(line))),
  );
}

function defectCard(entry, ...rest) {
  return card("known-failure",
    h("p", {}, h("b", {}, prose(`${entry.id}: ${entry.title} `)), faint(entry.standing)),
    h("p", {}, prose(`Remedy: ${entry.whatToDo}`, { withLinks: true })),
    rest,
  );
}

function knownDefects() {
  const met = [...defects.values()].filter((entry) => testsByDefect.has(entry.id));
  const absent = conclusions.absent.map((id) => defects.get(id));
  const where = ({ id }) => {
    const found = testsByDefect.get(id);
    if (!isMatrix) return testLinks(found, 2);
    const combinations = counted(unique(found.map((test) => test.column)).length, "combination");
    return filterLink({ defect: id }, `${counted(found.length, "test")} in ${combinations}`);
  };
  const why = (entry) => [badge("skipped", entry.stale ? "stale" : "avoided"), prose(` ${entry.id}: ${entry.title}. `), faint(entry.absence)];
  const notEverywhere = (entry) => entry.absence && h("p", {}, faint(`It did not show for every ${isMatrix ? "combination" : "job kind"} that may have it.`));
  const cards = (entries) => h("div", { className: "cards" }, entries.map((entry) => defectCard(entry, where(entry), notEverywhere(entry))));
  return [
    met.length > 0 && section("defects", "Known defects", foldedAfter(met, DEFECTS_AT_FIRST, cards)),
    absent.length > 0 && section("absent", "Known defects that did not show", shortList(absent.map(why), LISTED)),
  ];
}

function methods() {
  const jobs = unique(report.methods.map((each) => each.job));
  const cell = (rows, job) => h("td", {}, rows.filter((each) => each.job === job).map((each) => badge(each.outcome)));
  const line = ([method, rows]) => h("tr", {}, h("th", {}, method), jobs.map((job) => cell(rows, job)));
  const head = h("tr", {}, ["Method", ...jobs].map((job) => h("th", {}, job)));
  const body = [...Map.groupBy(report.methods, (each) => each.method)].map(line);
  return section("methods", "By Kueue method", h("div", { className: "scroll" }, h("table", { className: "plain" }, head, body)));
}

function coverage({ components, gaps, changed }) {
  const line = (tag) => (cells) => h("tr", {}, cells.map((cell) => h(tag, {}, cell)));
  const head = () => line("th")(["Package", "Share", "Covered", "Statements"]);
  const table = (rows) => h("div", { className: "scroll" }, h("table", { className: "plain" }, head(), rows.map(line("td"))));
  return section("coverage", "Coverage", block("Changed code", changed), components.map(({ summary, rows }) => folded(summary, table(rows))), block("Not measured", gaps));
}

function aboutTheRun() {
  return section("run", "The run",
    commandBox("Run it again", report.command),
    block("Notes", report.notes),
    report.deviations.length > 0 && folded("Deviations from the shipped manifests", h("pre", {}, report.deviations.join("\n"))),
  );
}
