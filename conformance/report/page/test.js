// One test: its promise, what it did and checked, and the timeline of a failure.
const LANES = ["Job", "Workload", "PodGroup", "Pods"];

function momentRow(moment) {
  const what = [
    moment.object && h("b", {}, moment.object),
    moment.writer && faint(` by ${moment.writer}`),
    moment.changes.map((line) => h("div", {}, line)),
  ];
  const cells = LANES.includes(moment.lane)
    ? LANES.map((lane) => h("td", {}, lane === moment.lane && what))
    : h("td", { colSpan: LANES.length }, moment.lane === "Test" ? `The test ${moment.changes[0]}` : what);
  const className = moment.violation ? "violation" : moment.lane === "Test" ? "action" : "";
  return h("tr", { className }, h("td", {}, `${moment.violation ? "✕ " : ""}${moment.seconds.toFixed(2)} s`), cells);
}

/** Nothing is folded away: the write that went wrong may come long before the step that noticed. */
function timeline(moments) {
  const rows = moments.map(momentRow);
  const violation = rows[moments.findIndex((moment) => moment.violation)];
  const head = h("thead", {}, h("tr", {}, ["Time", ...LANES].map((lane) => h("th", {}, lane))));
  return [
    h("h3", {}, "Timeline"),
    violation && h("button", { onclick: () => violation.scrollIntoView({ block: "center" }) }, "Go to the breach"),
    h("table", { className: "lanes" }, head, h("tbody", {}, rows)),
  ];
}

function steps(result) {
  if (!result.timedSteps?.length) return false;
  const item = ({ kind, text, failed }) => kind === "action"
    ? h("li", {}, `The test ${text}`)
    : h("li", { className: failed ? "failed" : "passed" }, `${failed ? MARKS.failed : MARKS.passed} ${text}`);
  return [h("h3", {}, "What the test did and checked"), h("ol", { className: "steps" }, result.timedSteps.map(item))];
}

function testView(test) {
  const { column, key, id, level, outcome, result } = test;
  const promise = promises.get(id);
  const defect = defects.get(result.knownFailure);
  const message = defect ? result.message.split("\n").slice(1) : result.message && [result.message];
  const nodes = result.simulatedNodes && ` It ran on ${counted(result.simulatedNodes, "simulated node")}, not on the cluster's own.`;
  return h("div", {},
    h("button", { className: "close", onclick: () => changeAddress({ test: "" }) }, "Close"),
    h("h2", { id: "test-name" }, `${key} `, badge(outcome)),
    attribution(result),
    repeatOf(test),
    column.page && h("p", {}, ownPageLink(column, "This test in its combination's own report", test.fullName)),
    promise && h("p", {}, h("b", {}, `${level}: `), prose(promise.text), " ", promise.sources.map((url, index) => [webLink(url, `[source ${index + 1}]`), " "])),
    h("p", {}, faint(`${stackOf(column.components)}.`, nodes)),
    result.workarounds?.length > 0 && h("p", {}, `It worked around ${result.workarounds.join(", ")}.`),
    block("What the test saw", message),
    defect && defectCard(defect, h("p", {}, prose(defect.cause, { withLinks: true }), " ", webLink(defect.link))),
    h("div", { className: "beside" },
      h("div", {}, steps(result), block("Controller errors about its objects", result.logLines)),
      h("div", {}, result.moments?.length > 0 ? timeline(result.moments) : block("History", result.timeline)),
    ),
    result.vacuousLaws?.length > 0 && h("p", {}, faint(`Laws that had nothing to look at: ${result.vacuousLaws.join(", ")}.`)),
    Object.entries(result.uncheckedLaws ?? {}).map(([law, reason]) => h("p", {}, faint(`Not fully checked: ${law} (${reason}).`))),
    isMatrix && outcome === "passed" && h("p", {}, faint("The combination's own report shows what was checked.")),
  );
}

/** Opens the test that the address names, or closes the one that is open. */
function updateDialog(dialog) {
  const key = readAddress().test;
  if (!key) return dialog.close();
  const close = h("button", { onclick: () => changeAddress({ test: "" }) }, "Close");
  const missing = h("div", {}, h("h2", { id: "test-name" }, `This report has no test ${key}`), close);
  dialog.replaceChildren(testsByKey.has(key) ? testView(testsByKey.get(key)) : missing);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}
