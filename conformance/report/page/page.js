"use strict";
const report = JSON.parse(document.getElementById("report").textContent);
const isMatrix = "cells" in report;
const dialog = document.querySelector("dialog");
const MARKS = { failed: "✕", error: "!", "known-failure": "K", skipped: "S", passed: "✓", unsupported: "·" };
const LANES = ["Job", "Workload", "PodGroup", "Pods"];
const LISTED = 12;
const promises = new Map(report.requirements.map((info) => [info.id, info]));
const defects = new Map(report.knownFailures.map((entry) => [entry.id, entry]));

/** Strings among the children become text nodes, so nothing in a report is ever parsed as markup. */
function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}
const badge = (outcome, text = outcome) => h("span", { className: `badge ${outcome}` }, text);
const faint = (text) => h("span", { className: "faint" }, text);
const link = (url, text = url) => /^https?:\/\//.test(url ?? "") && h("a", { href: url, rel: "noreferrer" }, text);
const shortName = (result) => [result.id, result.case].filter(Boolean).join("/");
const stackOf = (parts) => parts.map((c) => `${c.name} ${c.version ?? c.commit ?? "(no version)"}`).join(", ");
const section = (title, lines) => lines?.length > 0 && [h("h3", {}, title), h("pre", {}, lines.join("\n"))];

/** A column is a cell of a matrix, or one job kind under one gang scheduler of a run. */
function readColumns() {
  if (isMatrix) {
    return report.cells.map((cell) => ({
      ...cell,
      label: Object.values(cell.axes).join(" · "),
      outcomes: new Map(Object.entries(cell.outcomes)),
      details: new Map(cell.details.map((result) => [shortName(result), result])),
    }));
  }
  const found = new Map();
  for (const result of report.results) {
    const name = `${result.job} · ${result.gangScheduler}`;
    const fresh = { name, label: name, status: "ran", components: report.components };
    if (!found.has(name)) found.set(name, { ...fresh, outcomes: new Map(), details: new Map() });
    found.get(name).outcomes.set(shortName(result), result.outcome);
    found.get(name).details.set(shortName(result), result);
  }
  return [...found.values()];
}
const columns = readColumns();
const tests = columns.flatMap((column) => [...column.outcomes].map(([name, outcome]) => ({ column, name, outcome })));

function defectCard(entry, ...rest) {
  const state = entry.fixedIn ? `fixed in ${entry.fixedIn}` : entry.fix ? "fix merged, not released" : entry.status;
  const standing = [entry.component, state].filter(Boolean).join(", ");
  const title = h("p", {}, h("b", {}, `${entry.id}: ${entry.title} `), standing && faint(`${standing} `), entry.stale && badge("skipped", "stale"));
  return h("div", { className: "card known-failure" }, title, h("p", {}, entry.cause, " ", link(entry.link)), entry.remedy && h("p", {}, `Remedy: ${entry.remedy}`), rest);
}

/** Of the changes before the test's last action, only a button shows at first. */
function lanes(result) {
  const broken = result.moments.findIndex((moment) => moment.violation);
  const from = result.moments.slice(0, broken).findLastIndex((moment) => moment.lane === "Test");
  const row = (moment, index) => {
    const what = [moment.object && h("b", {}, moment.object), moment.writer && faint(` by ${moment.writer}`), moment.changes.map((line) => h("div", {}, line))];
    const cells = LANES.includes(moment.lane)
      ? LANES.map((lane) => h("td", {}, lane === moment.lane && what))
      : h("td", { colSpan: LANES.length }, moment.lane === "Test" ? `The test ${moment.changes[0]}` : what);
    const className = moment.violation ? "violation" : moment.lane === "Test" ? "action" : "";
    return h("tr", { className, hidden: !className && index < from }, h("td", {}, `${moment.violation ? "✕ " : ""}${moment.seconds.toFixed(2)} s`), cells);
  };
  const head = h("thead", {}, h("tr", {}, ["Time", ...LANES].map((lane) => h("th", {}, lane))));
  const rows = result.moments.map(row);
  const folded = rows.filter((each) => each.hidden);
  const unfold = h("button", { className: "opens" }, `Show ${folded.length} earlier changes`);
  unfold.onclick = () => [unfold, ...folded].forEach((each) => { each.hidden = !each.hidden; });
  return [h("h3", {}, "Timeline"), folded.length > 0 && unfold, h("table", { className: "lanes" }, head, h("tbody", {}, rows))];
}

function attribution(result) {
  const how = { observed: "A breach was observed", timeout: "A step timed out", crash: "A controller crashed" }[result.failure];
  return `${how}. ${result.component ? `At fault: ${result.component}` : "The record does not tell who is at fault"}.`;
}

function openTest(column, name) {
  const result = column.details.get(name) ?? {};
  const promise = promises.get(name.split("/")[0]);
  const defect = defects.get(result.knownFailure);
  const message = defect ? result.message.split("\n").slice(1) : result.message && [result.message];
  dialog.replaceChildren(h("div", {},
    h("button", { className: "close", onclick: () => dialog.close() }, "Close"),
    h("h2", {}, `${name} `, badge(column.outcomes.get(name))),
    h("p", { className: "faint" }, `${column.name}. ${stackOf(column.components)}`),
    promise && h("p", {}, h("b", {}, `${result.level ?? promise.level}: `), promise.text),
    promise?.sources.map((url) => h("p", { className: "faint" }, "Source: ", link(url))),
    result.failure && h("p", {}, attribution(result)),
    result.workarounds?.length > 0 && h("p", {}, `It worked around ${result.workarounds.join(", ")}.`),
    defect && defectCard(defect),
    h("div", { className: "beside" },
      h("div", {}, result.moments?.length ? lanes(result) : section("History", result.timeline) || section("Steps", result.steps)),
      h("div", {},
        section("Controller errors about its objects", result.logLines),
        section("What the test saw", message),
        section("Repeat it", result.repeat && [result.repeat]),
      ),
    ),
  ));
  dialog.showModal();
  dialog.scrollTop = 0;
}

function openers(found) {
  const label = (test) => (columns.length > 1 ? `${test.name} (${test.column.label})` : test.name);
  const opener = (test) => h("button", { className: "opens", onclick: () => openTest(test.column, test.name) }, label(test));
  const shown = isMatrix ? [...new Map(found.map((test) => [test.name, test])).values()] : found;
  const more = found.length - Math.min(shown.length, LISTED);
  return h("div", { className: "row" }, shown.slice(0, LISTED).map(opener), more > 0 && faint(`and ${more} more in the grid`));
}

function whatFailed() {
  const cards = [];
  const bad = tests.filter((test) => test.outcome === "failed" || test.outcome === "error");
  for (const [id, found] of Map.groupBy(bad, (test) => test.name.split("/")[0])) {
    const outcome = found.some((test) => test.outcome === "failed") ? "failed" : "error";
    const title = h("p", {}, badge(outcome), " ", h("b", {}, `${id} `), promises.get(id)?.text);
    cards.push(h("div", { className: `card ${outcome}` }, title, openers(found)));
  }
  for (const column of columns.filter((each) => each.status === "broken" || each.status === "missing")) {
    cards.push(h("div", { className: "card error" }, badge(column.status), ` ${column.name}: ${column.note}`));
  }
  for (const error of report.errors ?? []) cards.push(h("pre", { className: "card error" }, error));
  const known = Map.groupBy(tests, (test) => test.column.details.get(test.name)?.knownFailure);
  return [
    h("h2", {}, "What failed"),
    cards.length ? cards : h("p", {}, defects.size ? "Nothing beyond the known defects below." : "Nothing."),
    [...defects.values()].map((entry) => defectCard(entry, openers(known.get(entry.id) ?? []))),
  ];
}

function baseline() {
  const lines = (changes) => changes.map((c) => `${c.test}: ${c.before ?? "absent"} → ${c.after ?? "absent"}${c.before === c.after ? ", at another step" : ""}`);
  const { regressions, fixes, lostCoverage } = report.baseline;
  const parts = [section("Regressions", lines(regressions)), section("Fixes", lines(fixes)), section("Lost coverage", lines(lostCoverage))];
  return [h("h2", {}, "Against the baseline"), parts.some(Boolean) ? parts : h("p", {}, "Nothing changed.")];
}

function grid() {
  const names = [...new Set(tests.map((test) => test.name))].sort();
  const byTest = h("input", { type: "search", placeholder: "Filter requirements", ariaLabel: "Filter requirements" });
  const byColumn = h("input", { type: "search", placeholder: "Filter columns", ariaLabel: "Filter columns" });
  const choices = ["any outcome", ...Object.keys(MARKS)].map((name, index) => new Option(name, index ? name : ""));
  const byOutcome = h("select", { ariaLabel: "Outcome" }, choices);
  const table = h("table", {});
  const matches = (text, input) => input.value.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
  let shown = [];

  function draw() {
    shown = columns.filter((column) => matches(column.name, byColumn));
    const wanted = (name) => shown.some((column) => column.outcomes.has(name) && [column.outcomes.get(name), ""].includes(byOutcome.value));
    const heading = (column) => h("th", { title: `${column.name} ${column.note ?? ""}` },
      h("span", { className: column.status === "ran" ? "" : column.status }, column.label + (column.note ? " *" : "")));
    const mark = (outcome) => h("td", outcome ? { className: outcome, title: outcome, tabIndex: 0 } : {}, MARKS[outcome]);
    const row = (name) => h("tr", {}, h("th", {}, name), shown.map((column) => mark(column.outcomes.get(name))));
    table.className = shown.length < 9 ? "grid few" : "grid";
    table.replaceChildren(
      h("thead", {}, h("tr", {}, h("th", {}), shown.map(heading))),
      h("tbody", {}, names.filter((name) => matches(name, byTest) && wanted(name)).map(row)),
    );
  }

  function open(event) {
    const cell = event.target.closest("td[tabindex]");
    if (!cell || (event.type === "keydown" && event.key !== "Enter")) return;
    event.preventDefault();
    openTest(shown[cell.cellIndex - 1], cell.parentElement.firstChild.textContent);
  }

  byTest.oninput = byColumn.oninput = byOutcome.oninput = draw;
  table.onclick = table.onkeydown = open;
  draw();
  const legend = Object.entries(MARKS).map(([outcome, mark]) => badge(outcome, `${mark} ${outcome}`));
  const axes = isMatrix && [...new Set(columns.flatMap((column) => Object.keys(column.axes)))].join(" · ");
  const notes = [...new Set(columns.filter((c) => c.note && ["ran", "unsupported"].includes(c.status)).map((c) => c.note))];
  return [
    h("h2", {}, "Every test"),
    h("div", { className: "row" }, byTest, byColumn, byOutcome, legend),
    axes && h("p", { className: "faint" }, `Columns: ${axes}`),
    h("div", { className: "scroll" }, table),
    notes.map((note) => h("p", { className: "faint" }, `* ${note}`)),
  ];
}

function methods() {
  const jobs = [...new Set(report.methods.map((row) => row.job))];
  const cell = (rows, job) => h("td", {}, rows.filter((row) => row.job === job).map((row) => badge(row.outcome)));
  const row = ([method, rows]) => h("tr", {}, h("td", {}, method), jobs.map((job) => cell(rows, job)));
  const head = h("tr", {}, ["", ...jobs].map((job) => h("th", {}, job)));
  const body = [...Map.groupBy(report.methods, (each) => each.method)].map(row);
  return [h("h2", {}, "By Kueue method"), h("table", { className: "plain" }, head, body)];
}

const counts = Map.groupBy(tests, (test) => test.outcome);
const MEANING = {
  conformant: "Every MUST that applies was seen to hold.",
  nonconformant: "At least one MUST is broken.",
  incomplete: "No MUST was seen broken, but not all of them were judged.",
};
const LIKE = { conformant: "passed", nonconformant: "failed", incomplete: "skipped" };
const profileBadge = (profile) => badge(LIKE[profile.verdict], `${profile.name}: ${profile.verdict}`);
const about = isMatrix ? `${report.matrix}, ${columns.length} cells` : `${stackOf(report.components)}, on ${report.provider}`;
document.querySelector("main").append(h("div", {},
  h("h1", {}, "Batch conformance: ", h("span", { className: report.verdict }, report.verdict)),
  h("p", {}, MEANING[report.verdict], report.verdict === "nonconformant" && !report.complete && " Not all were judged."),
  h("p", { className: "faint" }, `${about}. Started ${report.started}.`, report.only?.length > 0 && ` Only ${report.only.join(", ")}.`),
  h("div", { className: "row" }, Object.keys(MARKS).map((o) => counts.has(o) && badge(o, `${counts.get(o).length} ${o}`))),
  report.profiles?.length > 0 && h("div", { className: "row" }, report.profiles.map(profileBadge)),
  report.unsupportedPairs?.map((pair) => h("p", {}, h("b", {}, "Unsupported pair: "), `${pair}.`)),
  report.baseline && baseline(),
  whatFailed(),
  grid(),
  report.methods?.length > 0 && methods(),
  section("Command", report.command && [report.command]),
  section("Notes", report.notes),
  section("Deviations from the shipped manifests", report.deviations),
));
