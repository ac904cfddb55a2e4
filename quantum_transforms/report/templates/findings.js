// Filters the findings, and opens the finding or the program that the address names.

const FILTERS = ["framework", "kind", "search"];
const findings = [...document.querySelectorAll(".finding")], programs = [...document.querySelectorAll(".program")];

function chosenBy({finding, program}) {
  const hasId = (card) => card.dataset.ids.split(" ").includes(finding);
  return findings.find((card) => card.dataset.id === finding) ?? findings.find(hasId) ?? programs.find((card) => card.dataset.id === program);
}

function show(choices) {
  const framework = setPicker("framework", choices.framework), kind = setPicker("kind", choices.kind);
  const text = (byId("search").value = choices.search ?? "").trim().toLowerCase(), chosen = chosenBy(choices);
  const hasText = (card) => `${card.dataset.ids} ${card.querySelector("h3, summary").textContent}`.toLowerCase().includes(text);
  for (const card of findings) {
    const isWanted = [[framework, card.dataset.framework], [kind, card.dataset.kind]].every(([wanted, own]) => !wanted || wanted === own);
    card.hidden = card !== chosen && !(isWanted && hasText(card));
  }
  for (const card of programs) card.hidden = card !== chosen && !hasText(card);
  for (const part of document.querySelectorAll("[data-of]")) part.hidden = Boolean(framework) && part.dataset.of !== framework;
  for (const card of [...findings, ...programs]) card.classList.toggle("chosen", card === chosen);
  for (const group of document.querySelectorAll(".kind")) group.hidden = !group.querySelector(".finding:not([hidden])");
  const shown = (cards) => `${number(cards.filter((card) => !card.hidden).length)} of the ${number(cards.length)}`;
  byId("caption").textContent = framework || kind || text ? `${shown(findings)} findings on this page match${text && `, and ${shown(programs)} programs`}.` : "";
  const missing = !chosen && (choices.finding ?? choices.program);
  setNotice(missing ? `${missing} is not on this page.` : "");
}

function reveal(choices) {
  const chosen = chosenBy(choices);
  if (chosen?.matches("details")) chosen.open = true;
  if (chosen || [...FILTERS, "finding", "program"].some((name) => choices[name])) (chosen ?? byId("findings")).scrollIntoView();
  chosen?.focus({preventScroll: true});
}

const go = followAddress(show, reveal);
for (const id of FILTERS) {
  byId(id).oninput = () => {
    const isSmallStep = id === "search" && "search" in readAddress();
    go(Object.fromEntries(FILTERS.map((name) => [name, byId(name).value])), {isSmallStep});
  };
}
