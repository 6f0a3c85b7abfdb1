// A click on a column's title sorts its table, and another reverses the order.
const numberIn = (text) => Number(text.replace("−", "-").split(" ")[0] || NaN);

function compare(a, b) {
  const difference = numberIn(a) - numberIn(b);
  return Number.isNaN(difference) ? a.localeCompare(b) : difference;
}

for (const title of document.querySelectorAll("section > table thead th")) {
  const button = document.createElement("button");
  button.append(...title.childNodes);
  title.append(button);
  button.addEventListener("click", () => {
    const body = title.closest("table").tBodies[0];
    const sign = title.ariaSort === "descending" ? 1 : -1;
    for (const other of title.parentNode.children) other.ariaSort = null;
    title.ariaSort = sign > 0 ? "ascending" : "descending";
    const text = (row) => row.cells[title.cellIndex].textContent.trim();
    // Empty cells go last either way.
    const order = (a, b) => !text(a) - !text(b) || sign * compare(text(a), text(b));
    body.append(...[...body.rows].toSorted(order));
  });
}
