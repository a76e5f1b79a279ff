// The report of a run or of a matrix, as columns and their tests.
const { report, conclusions } = JSON.parse(document.getElementById("report").textContent);
const isMatrix = "cells" in report;
const promises = new Map(report.requirements.map((info) => [info.id, info]));
const defects = new Map(report.knownFailures.map((entry) => [entry.id, { ...entry, ...conclusions.defects[entry.id] }]));
const MARKS = { failed: "✕", error: "!", "known-failure": "K", skipped: "S", passed: "✓", unsupported: "·" };

const joined = (...parts) => parts.filter(Boolean).join("/");
const timeOf = (timestamp) => timestamp.replace("T", " ").replace("+00:00", " UTC");
const versionOf = (component) => `${component.name} ${component.version ?? component.commit ?? "(no version)"}`;
const stackOf = (components) => components.map(versionOf).join(", ");

const axisOrder = isMatrix ? unique(report.cells.flatMap((cell) => Object.keys(cell.axes))) : [];

/** A test's `name` is that of its row, and its `key` is the one that the terminal and comparisons use. */
function addTest(column, name, key, outcome, result = {}) {
  const [id, ...rest] = name.split("/");
  const level = result.level ?? column.levels?.[name] ?? promises.get(id)?.level;
  const fullName = isMatrix ? joined(id, result.job ?? column.job, result.gangScheduler ?? column.gangScheduler, ...rest) : key;
  column.tests.set(name, { column, name, key, fullName, id, area: id.split(".")[0], level, outcome, result });
}

/** In the order of the legend. Once an axis is left out, a value's place no longer tells its axis. */
function labelOf(axes) {
  const own = axisOrder.filter((axis) => axis in axes);
  return own.map((axis, place) => (axis === axisOrder[place] ? axes[axis] : `${axis} ${axes[axis]}`)).join(" · ");
}

/** One for each combination: by job kind, and then from the best. */
function matrixColumns() {
  const cells = new Map(report.cells.map((cell) => [cell.name, cell]));
  return conclusions.ranking.order.map((name) => {
    const cell = cells.get(name);
    const settings = { ...cell.defaults, ...cell.axes };
    const axes = axisOrder.filter((axis) => axis in settings).map((axis) => `${axis} ${settings[axis]}`);
    const versions = unique([...cell.components.map(versionOf), ...axes]);
    const { job, gangScheduler } = settings;
    const column = { ...cell, job, gangScheduler, versions, label: labelOf(cell.axes), tests: new Map() };
    const details = new Map(cell.details.map((result) => [joined(result.id, result.case), result]));
    for (const [test, outcome] of Object.entries(cell.outcomes)) {
      addTest(column, test, `${cell.name} ${test}`, outcome, details.get(test));
    }
    return column;
  });
}

/** One for each job kind under each gang scheduler. */
function runColumns() {
  const groups = Map.groupBy(report.results, (result) => `${result.job} · ${result.gangScheduler}`);
  return [...groups].map(([name, results]) => {
    const column = { name, label: name, status: "ran", components: report.components, versions: [], tests: new Map() };
    for (const result of results) {
      const key = joined(result.id, result.job, result.gangScheduler, result.case);
      addTest(column, joined(result.id, result.case), key, result.outcome, result);
    }
    return column;
  });
}

const columns = isMatrix ? matrixColumns() : runColumns();
const jobKinds = unique(columns.map((column) => column.job));
const tests = columns.flatMap((column) => [...column.tests.values()]);
const testsByKey = new Map(tests.map((test) => [test.key, test]));
const testsByDefect = Map.groupBy(tests, (test) => test.result.knownFailure);
const withOutcome = (outcome) => tests.filter((test) => test.outcome === outcome);

function attribution(result) {
  const how = { observed: "A breach was observed", timeout: "A step timed out", crash: "A controller crashed" };
  let who = result.component ? `At fault: ${result.component}` : "The record does not tell who is at fault";
  if (result.refusedBy) who = `No subject is at fault: ${result.refusedBy} refused a controller's request`;
  return result.failure && [
    h("p", { className: "blame" }, `${how[result.failure]}. ${who}.`),
    result.because && h("p", {}, `Reason: ${result.because}.`),
  ];
}
