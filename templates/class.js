// Sorts and searches the table of marks. The view is kept in the browser's history, so Back restores it.
const view = { column: -1, sign: 1, search: "", open: null, top: 0, left: 0, ...history.state };
const remember = (changes) => history.replaceState(Object.assign(view, changes), "");

const folds = [...document.querySelectorAll("details")];
if (view.open) folds.forEach((fold, at) => (fold.open = view.open.includes(at)));
document.addEventListener("toggle", () => remember({ open: folds.flatMap((fold, at) => (fold.open ? [at] : [])) }), true);

// Letters such as ø have no accent to take off, so they are listed.
const PLAIN = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };
const plain = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\p{M}'’]/gu, "").replace(/./g, (letter) => PLAIN[letter] ?? letter);

function enliven(section) {
  const body = section.querySelector("tbody");
  const rows = [...body.rows];
  const names = rows.map((row) => plain(row.cells[0].textContent));
  const headings = [...section.querySelectorAll("thead th")];
  const [input, scroller] = [section.querySelector("input"), section.querySelector(".scroll")];
  const byName = new Intl.Collator(undefined, { numeric: true }).compare;
  const byNumber = (a, b) => a - b;
  // A cell with no number sorts below a zero.
  const numberIn = (text) => (/^\d/.test(text) ? parseFloat(text) : -1);

  function sort() {
    const { column, sign } = view;
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const [read, compare] = column ? [numberIn, byNumber] : [String, byName];
    const keyed = rows.map((row) => [read(row.cells[column].textContent), row]);
    keyed.sort(([a], [b]) => sign * compare(a, b));
    // Emptied first, since taking rows out one at a time is far slower.
    body.replaceChildren();
    body.append(...keyed.map(([, row]) => row));
  }

  function search() {
    const words = plain(view.search).split(/[\s,_-]+/);
    rows.forEach((row, at) => (row.hidden = !words.every((word) => names[at].includes(word))));
    const none = rows.every((row) => row.hidden);
    document.getElementById("matches").textContent = none ? `No student matches “${view.search.trim()}”.` : "";
  }

  headings.forEach((heading, column) => {
    heading.querySelector("button").onclick = () => {
      remember({ column, sign: view.column === column ? -view.sign : 1 });
      sort();
    };
  });
  input.oninput = () => {
    remember({ search: input.value });
    search();
  };
  // Browsers limit how often the history may be written, so the scroll is noted only on following a link.
  addEventListener("click", ({ target }) => target.closest("a") && remember({ top: scroller.scrollTop, left: scroller.scrollLeft }));

  if (headings[view.column]) sort();
  input.value = view.search;
  search();
  scroller.scrollTo(view.left, view.top);
}

if (document.getElementById("marks")) enliven(document.getElementById("marks"));
