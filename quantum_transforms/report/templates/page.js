"use strict";
// What both reports share. All that a reader chooses is in the address, and data only becomes text.

const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");

function element(parent, tag, text = "", className = "") {
  const node = Object.assign(document.createElement(tag), {textContent: text, className});
  parent.append(node);
  return node;
}

// A path or a test's name may break between its parts, and is still copied as it was.
function breakable(node, text) {
  node.replaceChildren(...text.split(/(?<=\/|::)/).flatMap((part) => [part, document.createElement("wbr")]));
  return node;
}

function readAddress() {
  // An id may have a plus sign, which a form would take for a space.
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")));
}

function addressOf(choices) {
  const readable = (value) => encodeURIComponent(value).replaceAll("%2F", "/").replaceAll("%3A", ":");
  const made = Object.entries(choices).filter(([, value]) => value || value === 0);
  return `#${made.map(([name, value]) => `${name}=${readable(value)}`).join("&")}`;
}

// `show` makes the page match the address. `reveal` scrolls to what a link has led to.
// Returns a function that goes to other choices; a small step leaves no entry in the history.
function followAddress(show, reveal) {
  function arrive() {
    const choices = readAddress();
    show(choices);
    if (byId(choices.section)) byId(choices.section).scrollIntoView();
    else reveal(choices);
  }
  addEventListener("hashchange", arrive);
  document.addEventListener("click", (event) => {
    const target = event.target.closest("a[href^='#']")?.getAttribute("href");
    if (!target || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const address = target.includes("=") ? target : addressOf({...readAddress(), section: target.slice(1)});
    if (address !== location.hash) history.pushState(null, "", address);
    arrive();
  });
  arrive();
  return (choices, {isSmallStep = false} = {}) => {
    history[isSmallStep ? "replaceState" : "pushState"](null, "", addressOf({...choices, section: null}));
    show(readAddress());
  };
}

// A value that the list lacks counts as no choice.
function setPicker(id, value) {
  const picker = byId(id);
  picker.value = value ?? "";
  if (picker.selectedIndex < 0) picker.selectedIndex = 0;
  return picker.value;
}

function setNotice(text) {
  Object.assign(byId("notice"), {textContent: text, hidden: !text});
}

document.addEventListener("click", async ({target}) => {
  if (!target.matches("button.copy")) return;
  const code = target.closest(".copyable").querySelector("pre");
  try {
    await navigator.clipboard.writeText(code.textContent);
    target.nextElementSibling.textContent = "Copied.";
  } catch {
    // A page from a plain HTTP server gets no clipboard.
    code.closest("details")?.setAttribute("open", "");
    getSelection().selectAllChildren(code);
    target.nextElementSibling.textContent = "It is selected: press Ctrl-C.";
  }
});
