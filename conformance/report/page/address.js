// The page's address holds its filters and the test that is open, as in #area=gang&test=NAME.
const FILTERS = ["search", "area", "level", "outcome", "defect", "version", "column"];

function readAddress() {
  const given = [...new URLSearchParams(location.hash.slice(1))];
  return Object.fromEntries(given.filter(([, value]) => value));
}

function filtersInAddress() {
  return Object.fromEntries(Object.entries(readAddress()).filter(([name]) => FILTERS.includes(name)));
}

function addressOf(values) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  return `#${String(query).replaceAll("%2F", "/")}`;
}

/** Typing replaces the entry in the history, so that Back does not undo it letter by letter. */
function changeAddress(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", addressOf({ ...readAddress(), ...changes }));
  dispatchEvent(new Event("addresschange"));
}

/** A click keeps the filters, and a copied link has the test alone. */
function testLink(test, ...text) {
  return h("a", { href: addressOf({ test: test.key }), className: "test" }, text);
}

const filterLink = (filters, ...text) => h("a", { href: addressOf(filters), className: "filter" }, text);

function openTestOnClick(event) {
  const link = event.target.closest("a.test");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  changeAddress({ test: new URLSearchParams(link.hash.slice(1)).get("test") });
}
