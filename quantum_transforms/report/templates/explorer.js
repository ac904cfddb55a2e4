// The choice of a program and a place, and the list of their mutants. Data only ever becomes text.

const PAGE = 24;
const SIGNS = {survived: "!", killed: "✓", equivalent: "=", unviable: "–", excluded: "–", error: "!"};
const byId = (id) => document.getElementById(id);

function element(parent, tag, text = "", className = "") {
  const node = Object.assign(document.createElement(tag), {textContent: text, className});
  parent.append(node);
  return node;
}

function readMutant([id, status, operator, old, added, message, test, place, position, distance, chances], texts) {
  return {
    id, place, position, distance, chances,
    status: texts[status], operator: texts[operator], old: texts[old], added: texts[added],
    message: texts[message], test: texts[test],
  };
}

function showChances(card, chances, texts) {
  const table = element(element(card, "div", "", "scroll"), "table", "", "consensus");
  const head = element(table, "tr");
  for (const name of ["outcome", "control", "mutant"]) element(head, "th", name, "muted").scope = "col";
  for (let index = 0; index < chances.length; index += 3) {
    const row = element(table, "tr"), heading = element(row, "th");
    heading.scope = "row";
    element(heading, "code", texts[chances[index]]);
    chances.slice(index + 1, index + 3).forEach((chance, side) => {
      const text = chance === null ? "not kept" : chance < 0 ? `≤ ${-chance}` : String(chance);
      const meter = element(element(row, "td"), "span", text, side ? "meter mutant" : "meter");
      meter.style.setProperty("--share", Math.max(chance, 0));
    });
  }
}

function showMutant(mutant, texts) {
  const card = element(byId("mutants"), "article", "", "card"), heading = element(card, "h3");
  element(heading, "span", `${SIGNS[mutant.status]} ${mutant.status}`, `tag ${mutant.status}`);
  heading.append(` ${mutant.operator ?? ""}${mutant.position === null ? "" : ` at gate ${mutant.position}`}`);
  const diff = element(card, "pre");
  if (mutant.old) element(diff, "del", `- ${mutant.old}`);
  if (mutant.added) element(diff, "ins", `+ ${mutant.added}`);
  diff.hidden = !diff.children.length;
  element(card, "p", mutant.message);
  if (mutant.chances.length) showChances(card, mutant.chances, texts);
  const distance = mutant.distance === null ? "" : `Distance ${mutant.distance}. `;
  element(card, "p", `${distance}${mutant.test} ${mutant.id}`, "muted");
}

function startExplorer({programs, texts}) {
  let mutants = [], buttons = [], chosen = null, shown = PAGE;

  function list() {
    const status = byId("status").value, operator = byId("operator").value;
    const here = mutants.filter((each) =>
      !chosen || (each.place === chosen.place && (each.operator === "gate.add") === chosen.isGap));
    const matching = here.filter((each) => (!status || each.status === status) && (!operator || each.operator === operator));
    byId("mutants").replaceChildren();
    for (const mutant of matching.slice(0, shown)) showMutant(mutant, texts);
    const unlisted = chosen ? chosen.counts.reduce((a, b) => a + b) - here.length : 0;
    byId("caption").textContent = `${matching.length} of ${here.length} mutants ${chosen ? `at ${chosen.name}` : "of this program"}.`
      + (unlisted > 0 ? ` ${unlisted} more are left out of this report.` : "");
    byId("more").hidden = matching.length <= shown;
    byId("everywhere").hidden = !chosen;
  }

  function choose(button) {
    chosen?.node.removeAttribute("aria-pressed");
    chosen = button;
    shown = PAGE;
    if (button) {
      for (const each of buttons) each.node.tabIndex = each === button ? 0 : -1;
      button.node.setAttribute("aria-pressed", "true");
      button.node.focus();
    }
    list();
  }

  function open() {
    const program = programs[byId("program").selectedIndex], container = byId("drawing");
    mutants = program.mutants.map((row) => readMutant(row, texts));
    container.replaceChildren();
    container.hidden = byId("legend").hidden = !program.drawing;
    buttons = program.drawing ? drawCircuit(container, program.drawing, texts) : [];
    buttons.forEach((button, index) => {
      button.node.tabIndex = index ? -1 : 0;
      button.node.addEventListener("click", () => choose(button));
      button.node.addEventListener("keydown", (event) => {
        const next = {ArrowRight: index + 1, ArrowLeft: index - 1, Home: 0, End: buttons.length - 1, Enter: index, " ": index}[event.key];
        if (buttons[next]) {
          event.preventDefault();
          choose(buttons[next]);
        }
      });
    });
    choose(null);
  }

  for (const program of programs) byId("program").add(new Option(program.label));
  for (const [id, column] of [["status", 1], ["operator", 2]]) {
    const values = new Set(programs.flatMap((program) => program.mutants.map((row) => texts[row[column]])));
    byId(id).add(new Option("all", ""));
    for (const value of [...values].filter(Boolean).sort()) byId(id).add(new Option(value));
    byId(id).addEventListener("change", () => { shown = PAGE; list(); });
  }
  byId("program").addEventListener("change", open);
  byId("everywhere").addEventListener("click", () => choose(null));
  byId("more").addEventListener("click", () => { shown += 4 * PAGE; list(); });
  open();
}

if (byId("programs")) startExplorer(JSON.parse(byId("data").textContent));
