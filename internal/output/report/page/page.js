"use strict";
const form = document.getElementById("filters");
const scenarios = [...document.querySelectorAll(".scenario")];
const textOf = (elements) => [...elements].map((element) => element.textContent).join(" ").toLowerCase();

function filter() {
  const chosen = new FormData(form);
  const words = chosen.get("text").toLowerCase().split(/\s+/).filter(Boolean);
  const holdsWords = (text) => words.every((word) => text.includes(word));
  const kind = chosen.get("kind");
  const failing = chosen.has("failing");
  for (const scenario of scenarios) {
    const heading = textOf(scenario.querySelectorAll(":scope > summary, :scope > div.about"));
    let anyFinding = false;
    for (const finding of scenario.querySelectorAll(".finding")) {
      finding.hidden = !(
        (!kind || finding.dataset.kind === kind) &&
        (!failing || "fails" in finding.dataset) &&
        holdsWords(heading + " " + textOf([finding]))
      );
      if (!finding.hidden && !holdsWords(heading)) finding.open = true;
      anyFinding ||= !finding.hidden;
    }
    for (const row of scenario.querySelectorAll(".inventory tbody tr")) {
      row.hidden = !holdsWords(textOf(row.cells));
      anyFinding ||= !row.hidden && words.length > 0;
    }
    const matchesItself = !kind && !failing && holdsWords(textOf(scenario.querySelectorAll(".about")));
    scenario.hidden = !chosen.getAll("status").includes(scenario.dataset.status) || !(anyFinding || matchesItself);
    if (anyFinding && !matchesItself) scenario.open = true;
  }
  for (const lane of document.querySelectorAll(".lane")) {
    lane.hidden = document.getElementById(lane.dataset.for).hidden;
  }
  const shown = scenarios.filter((scenario) => !scenario.hidden).length;
  document.getElementById("shown").textContent = "Showing " + shown + " of " + scenarios.length;
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const link of document.querySelectorAll('a[href^="#scenario-"]')) {
    link.addEventListener("click", () => (document.querySelector(link.hash).open = true));
  }
  filter();
}

for (const button of document.querySelectorAll("#coverage th button")) {
  button.addEventListener("click", () => {
    const header = button.parentElement;
    const body = header.closest("table").tBodies[0];
    const sign = header.getAttribute("aria-sort") === "descending" ? 1 : -1;
    const text = (row) => row.cells[header.cellIndex].textContent;
    for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    body.append(...[...body.rows].sort((a, b) => sign * text(a).localeCompare(text(b), "en", { numeric: true })));
  });
}

const groupSearch = document.getElementById("group-search");
if (groupSearch) {
  groupSearch.hidden = false;
  groupSearch.addEventListener("input", (event) => {
    const words = event.target.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const item of document.querySelectorAll(".group, .group tbody tr, #coverage tbody tr")) {
      const summary = item.matches("tr") ? item.closest(".group")?.querySelector("summary b") : null;
      const text = textOf(summary ? [summary, item] : [item]);
      item.hidden = !words.every((word) => text.includes(word));
    }
    for (const section of document.querySelectorAll(".groups")) {
      section.hidden = !section.querySelector(".group:not([hidden])");
    }
  });
}
