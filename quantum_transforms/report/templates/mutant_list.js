// A mutant's card: what was changed, what came of it, and what would kill it.

const SIGNS = {survived: "!", killed: "✓", equivalent: "=", unviable: "–", excluded: "–", error: "!"};

// The macro `comparison` in parts.html makes the same table, where no script is needed.
function showComparison(card, text) {
  const [names, ...rows] = text.split(";").map((row) => row.split("|"));
  const table = element(card, "table", "", "comparison"), head = element(table, "tr");
  for (const name of names) element(head, "th", name).scope = "col";
  for (const [outcome, ...chances] of rows) {
    const row = element(table, "tr");
    element(row, "th", outcome).scope = "row";
    for (const chance of chances) element(element(row, "td"), "span", chance, "meter").style.setProperty("--share", Number(chance) || 0);
  }
}

function showMutant(parent, mutant, programLabel) {
  const card = element(parent, "article", "", "card"), heading = element(card, "h3");
  card.tabIndex = -1;
  element(heading, "span", `${SIGNS[mutant.status]} ${mutant.status}`, `tag ${mutant.status}`);
  const where = [programLabel, mutant.line && `line ${mutant.line}${mutant.include && ` of ${mutant.include}`}`, mutant.position !== null && `gate ${mutant.position}`];
  heading.append(` ${[mutant.operator, ...where].filter(Boolean).join(", ")}`);
  if (mutant.old || mutant.added) {
    const diff = element(card, "pre");
    if (mutant.old) element(diff, "del", `- ${mutant.old}`);
    if (mutant.added) element(diff, "ins", `+ ${mutant.added}`);
  }
  breakable(element(card, "p"), mutant.message);
  if (mutant.remedy) {
    const remedy = element(card, "p");
    element(remedy, "strong", "To kill it: ");
    remedy.append(mutant.remedy);
  }
  if (mutant.comparison) showComparison(card, mutant.comparison);
  if (mutant.details) element(card, "p", mutant.details, "muted");
  breakable(element(element(card, "p"), "a"), mutant.id).href = addressOf({mutant: mutant.id});
  return card;
}
