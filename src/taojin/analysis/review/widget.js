const BUTTONS = [
  ["keep", "Keep", "K"],
  ["drop", "Drop", "D"],
  ["undo", "Undo", "U"],
  ["back", "Back", "←"],
  ["skip", "Skip", "→"],
];
const KEYS = { k: "keep", d: "drop", u: "undo", arrowleft: "back", arrowright: "skip" };
const SCROLLS = { arrowdown: 80, arrowup: -80, " ": 300 };
const PATIENCE_MS = 3000;

// Corpus text is only ever set as textContent.
function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function render({ model, el }) {
  const root = add(el, "div", "taojin-review");
  root.tabIndex = 0;
  const top = add(root, "div", "top");
  const [bar, count] = [add(top, "progress"), add(top, "span", "count")];
  add(top, "span", "hint", "Click here to use the keyboard");
  const [prompt, panes, buttons] = [add(root, "p", "prompt"), add(root, "div", "panes"), add(root, "div", "buttons")];
  const note = add(root, "p", "note");
  note.setAttribute("role", "status");
  let at = null; // null while an answer is awaited, so that no key marks an item that is not yet on screen
  let timer;

  function ask(action) {
    if (at === null && action !== "show") return;
    model.send({ action, at });
    at = null;
    timer = setTimeout(() => (note.textContent = "Waiting for the kernel. If it was restarted, run this cell again."), PATIENCE_MS);
  }

  function show(card) {
    clearTimeout(timer);
    at = card.at;
    Object.assign(bar, { max: card.total || 1, value: card.marked });
    count.textContent = `${card.marked} of ${card.total} marked` + (at < card.total ? ` · item ${at + 1}` : "");
    prompt.textContent = card.prompt;
    note.textContent = card.note;
    panes.replaceChildren();
    for (const parts of card.panes) {
      const pane = add(panes, "div", "pane");
      for (const [text, highlighted] of parts) add(pane, highlighted ? "mark" : "span", "", text);
    }
    card.choices?.forEach((label, place) => (buttons.children[place].firstChild.textContent = label));
    for (const button of buttons.children) button.classList.toggle("chosen", button.name === card.mark);
  }

  for (const [action, label, key] of BUTTONS) {
    const button = Object.assign(add(buttons, "button", "", label), { name: action, tabIndex: -1 });
    add(button, "kbd", "", key);
    button.onclick = () => {
      root.focus();
      ask(action);
    };
  }
  function press(event) {
    if (!root.contains(event.target)) return;
    if (event.key === "Escape") return root.closest(".jp-Cell")?.focus();
    if (event.ctrlKey || event.metaKey || event.altKey || event.key === "Tab") return;
    event.stopPropagation();
    event.preventDefault();
    // Under an input method or another alphabet, the key's place says what its letter cannot.
    const key = (/^([ -~]|Arrow\w+)$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
    if (key in SCROLLS) for (const pane of panes.children) pane.scrollBy(0, SCROLLS[key]);
    else if (key in KEYS && !event.repeat) ask(KEYS[key]);
  }
  // Caught on its way down, before JupyterLab sees it: there, D D deletes the cell. Ctrl+S and the like go on.
  window.addEventListener("keydown", press, true);
  model.on("msg:custom", show);
  ask("show");
  return () => {
    window.removeEventListener("keydown", press, true);
    model.off("msg:custom", show);
  };
}

export default { render };
