// Ties the pickers, the two views and the list of mutants to the address.

const PAGE = 24;
const ELSEWHERE = "The command “quantum-transforms report” writes them all to verdicts.csv.";

class Explorer {
  constructor(data) {
    this.data = data;
    this.numListed = data.programs.reduce((sum, entry) => sum + entry.mutants.length, 0);
    this.source = new SourceView(byId("source"), (where) => this.choose(where));
    this.circuit = new CircuitView(byId("circuit"), (where) => this.choose(where));
    this.fillPickers();
    this.listen();
    this.go = followAddress((choices) => this.show(choices), (choices) => this.reveal(choices));
  }

  fillPickers() {
    const {programs} = this.data;
    for (const {id, label, score} of programs) {
      // A narrow picker cuts off the end, so the folders go last.
      const [, folders, file] = label.match(/^(?:(.*)\/)?(.*)$/s);
      byId("program").add(new Option([file, score, folders].filter(Boolean).join(" · "), id));
    }
    ["operator", "status"].forEach((id, column) => {
      const ofTotals = programs.flatMap((entry) => entry.totals.map((total) => total[column]));
      const ofListed = programs.flatMap((entry) => entry.isCounted ? [] : this.mutantsOf(entry).map((each) => each[id]));
      for (const value of [...new Set([...ofTotals, ...ofListed])].sort()) if (value && value !== "?") byId(id).add(new Option(value));
    });
  }

  listen() {
    byId("program").onchange = ({target}) => this.go({program: target.value, ...this.filter});
    byId("file").onchange = ({target}) => this.choose({file: target.selectedIndex});
    for (const id of ["status", "operator"]) byId(id).onchange = ({target}) => this.choose({...this.where, [id]: target.value});
    byId("search").oninput = ({target}) => this.choose({search: target.value}, Boolean(this.search && target.value));
    byId("search").onkeydown = ({key}) => key === "Enter" && byId("mutants").querySelector("a")?.click();
    byId("next").onclick = () => this.stepToSurvivor(1);
    byId("previous").onclick = () => this.stepToSurvivor(-1);
    for (const id of ["source", "circuit"]) byId(id).onkeydown = (event) => this.stepByKey(event, id === "circuit");
    byId("everywhere").onclick = () => {
      this.choose({});
      byId("caption").focus();
    };
    byId("more").onclick = () => {
      const before = byId("mutants").children.length;
      this.go({...readAddress(), shown: before + 4 * PAGE}, {isSmallStep: true});
      byId("mutants").children[before].focus();
    };
  }

  mutantsOf(entry) {
    return (entry.read ??= entry.mutants.map((row) => ({...readMutant(row, this.data.values), entry})));
  }

  mutantsWith(isWanted) {
    const {programs} = this.data;
    return programs.flatMap((entry) => entry.mutants.flatMap(([id], index) => isWanted(id) ? [this.mutantsOf(entry)[index]] : []));
  }

  choose(where, isSmallStep = false) {
    this.go({program: this.program.id, ...this.filter, ...where}, {isSmallStep});
  }

  show(choices) {
    const {programs} = this.data;
    const [mutant] = choices.mutant ? this.mutantsWith((id) => id === choices.mutant) : [];
    const entry = mutant?.entry ?? programs.find((each) => each.id === choices.program) ?? programs[0];
    if (entry.id !== this.program?.id) this.program = readProgram(entry, this.data.values);
    setPicker("program", entry.id);
    this.filter = {status: setPicker("status", choices.status), operator: setPicker("operator", choices.operator)};
    this.search = byId("search").value = choices.search ?? "";
    this.locate(mutant ? {place: mutant.spot ?? undefined} : choices);
    setNotice(this.noticeOn(choices, mutant, entry));
    this.showViews();
    this.showList(entry, mutant, Number(choices.shown) || PAGE);
  }

  noticeOn(choices, mutant, entry) {
    if (choices.mutant && !mutant) {
      if (this.numListed === this.data.mutants) return `This run has no mutant ${choices.mutant}.`;
      return `${choices.mutant} is not among the ${number(this.numListed)} of ${number(this.data.mutants)} mutants that this page lists. ${ELSEWHERE}`;
    }
    return choices.program && choices.program !== entry.id && !mutant ? `This page has no mutants of ${choices.program}.` : "";
  }

  // Sets the chosen line, and the chosen spot if it is one gate or gap of that line.
  locate({place, file, line}) {
    const {spots, lines, files, operations} = this.program, spot = spots.get(Number(place));
    this.line = lines.get(spot ? `${spot.file}:${spot.line}` : `${file ?? 0}:${line}`);
    this.spot = operations.length ? spot : undefined;
    this.file = this.line?.file ?? (files[file] ? Number(file) : firstMarked(this.program)?.file ?? 0);
    this.where = this.spot ? {place: spot.id} : {file: files.length > 1 ? this.file : null, line: this.line?.line};
  }

  // A run that did not count by operator can only be marked for all of them.
  get markedOperator() {
    return this.program.isCounted ? this.filter.operator : "";
  }

  showViews() {
    const {program} = this, hasSource = program.files.length > 0, hasCircuit = program.operations.length > 0;
    breakable(byId("title"), `${program.label}: ${program.score}`);
    byId("source").hidden = byId("legend").hidden = byId("stepping").hidden = !hasSource;
    byId("circuit").hidden = !hasCircuit;
    byId("listing").hidden = !program.isListing;
    byId("cut").hidden = !program.isCut;
    byId("file").parentNode.hidden = program.files.length < 2;
    byId("file").replaceChildren(...program.files.map(({name}) => new Option(name || "the program itself")));
    byId("file").selectedIndex = this.file;
    if (hasSource) this.source.show(program, this.file, this.line?.line, this.markedOperator);
    if (hasCircuit) this.circuit.show(program, this.spot ? [this.spot] : this.line?.spots ?? [], this.markedOperator);
  }

  showList(entry, first, shown) {
    if (shown === PAGE) byId("mutants").parentNode.scrollTop = 0;
    const text = this.search.trim().toLowerCase(), spots = this.spot ? [this.spot] : this.line?.spots;
    const here = spots && new Set(spots.map((spot) => spot.id));
    const found = text ? this.mutantsWith((id) => id.toLowerCase().includes(text)) : this.mutantsOf(entry).filter((each) => !here || here.has(each.spot));
    const listed = [...first ? [first] : [], ...found.filter((each) => each !== first && matches(each, this.filter))];
    byId("mutants").replaceChildren();
    for (const mutant of listed.slice(0, shown)) {
      showMutant(byId("mutants"), mutant, text && mutant.entry.label).classList.toggle("chosen", mutant === first);
    }
    const sentences = text ? this.searchCaption(listed.length) : this.caption(listed.length);
    byId("more").textContent = `Show more (${number(shown)} of ${number(listed.length)} are shown)`;
    byId("caption").textContent = sentences.join(" ");
    byId("more").hidden = listed.length <= shown;
    byId("everywhere").hidden = !here;
  }

  caption(listed) {
    const {program, spot, line} = this, counts = (spot ?? line)?.counts ?? program.totals;
    const where = spot ? `at ${nameOfSpot(spot, program)}` : line ? `on line ${line.line}` : "of this program";
    if (!program.isCounted) {
      return [`This page lists ${number(listed)} matching mutants ${where}. The program has ${number(program.size)}, and more of them may match.`, ELSEWHERE];
    }
    const all = countOf(counts), matching = countOf(counts, this.filter), isFiltered = this.filter.status || this.filter.operator;
    const whole = `${number(all)} mutant${all === 1 ? "" : "s"} ${where}`;
    const sentences = [isFiltered ? `${number(matching)} of the ${whole} match${matching === 1 ? "es" : ""}.` : `${whole}.`];
    return listed < matching ? [...sentences, `This page has room for ${number(listed)} of them.`, ELSEWHERE] : sentences;
  }

  searchCaption(listed) {
    const among = this.numListed < this.data.mutants ? `, among the ${number(this.numListed)} of ${number(this.data.mutants)} that this page lists` : "";
    return [`Mutants of all programs with “${this.search.trim()}” in their id${among}: ${number(listed)}.`];
  }

  // The stops of one view, in order, and the index of the one that is chosen or next to it.
  stops(inCircuit) {
    const stops = [...(inCircuit ? this.program.spots : this.program.lines).values()];
    return [stops, stops.indexOf(inCircuit ? this.spot ?? this.line?.spots[0] : this.line)];
  }

  chooseStop(stop, isSmallStep) {
    if (stop) this.choose("id" in stop ? {place: stop.id} : {file: stop.file || null, line: stop.line}, isSmallStep);
  }

  stepByKey(event, inCircuit) {
    const [stops, at] = this.stops(inCircuit), [back, on] = inCircuit ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"];
    const index = {[on]: at + 1, [back]: at - 1, Home: 0, End: stops.length - 1, Enter: Math.max(at, 0)}[event.key];
    if (index === undefined || event.altKey) return;
    event.preventDefault();
    this.chooseStop(stops[index], at >= 0 && !readAddress().mutant);
  }

  stepToSurvivor(direction) {
    const [stops, at] = this.stops(this.program.operations.length > 0);
    const ahead = direction > 0 ? [...stops.slice(at + 1), ...stops.slice(0, at + 1)] : [...stops.slice(Math.max(at, 0)), ...stops.slice(0, Math.max(at, 0))].reverse();
    const stop = ahead.find((each) => countOf(each.counts, {status: "survived", operator: this.markedOperator}));
    this.chooseStop(stop, false);
    if (!stop) setNotice(`No ${this.markedOperator} mutant survived on any line of this program.`);
  }

  reveal({mutant, program, search}) {
    if (mutant || program || search) byId("explorer").scrollIntoView();
    byId("mutants").querySelector(".chosen")?.focus({preventScroll: true});
    byId("mutants").querySelector(".chosen")?.scrollIntoView({block: "nearest"});
  }
}

if (byId("explorer")) new Explorer(JSON.parse(byId("data").textContent));
