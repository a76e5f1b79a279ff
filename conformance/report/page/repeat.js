// The ways from a result back to what gave it: its command, and the page of its combination's own run.
function commandBox(title, command) {
  if (!command) return false;
  const hints = [
    command.includes("<redacted>") && "Put back what is shown as <redacted>, which may be secret. ",
    /(^|[\s='])\.\.\.\//.test(command) && "Complete each path that starts with .../, which this report has cut. ",
  ];
  return [
    h("h3", {}, title, faint(" in the folder where the run was started")),
    h("div", { className: "command" }, h("pre", {}, command), h("button", {}, "Copy")),
    hints.some(Boolean) && h("p", {}, faint(hints)),
  ];
}

/** A matrix keeps no result of a test that passed, and so has only its combination's command. */
function repeatOf({ result, column }) {
  return result.repeat ? commandBox("Repeat it", result.repeat) : commandBox("Repeat its combination", column.repeat);
}

/** A report is input, so the link may lead only to a page below cells/. */
function ownPageLink(column, text, testName) {
  if (!/^cells\/[\w-][\w.-]*\/report\.html$/.test(column.page ?? "")) return false;
  return h("a", { href: column.page + (testName ? addressOf({ test: testName }) : "") }, text);
}
