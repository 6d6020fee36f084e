// @ts-check
"use strict";

/**
 * Shows the rules that match the ticked states and the search text.
 * @param {HTMLFormElement} form
 * @returns {void}
 */
function filterRules(form) {
  const choice = new FormData(form);
  const states = choice.getAll("state");
  const wanted = String(choice.get("text")).trim().toLowerCase();
  let shown = 0;
  for (const row of document.querySelectorAll("details.rule")) {
    const text = (row.textContent ?? "").toLowerCase();
    const matches = states.includes(row.getAttribute("data-state") ?? "") && text.includes(wanted);
    row.toggleAttribute("hidden", !matches);
    shown += Number(matches);
  }
  document.getElementById("no-match")?.toggleAttribute("hidden", shown > 0);
}

const filters = document.getElementById("filters");
if (filters instanceof HTMLFormElement) {
  filters.hidden = false;
  filters.addEventListener("input", () => filterRules(filters));
  filters.addEventListener("submit", (event) => event.preventDefault());
}
