// Brings the evidence panels to life: it fills placeholders as they open, follows links between
// panels and saves downloads. The engine renders every piece of HTML, and escapes it.

/** @typedef {{name: string, type: string, data: Uint8Array}} Part */
/** @typedef {(reference: string) => Promise<Part>} Fragment */

/**
 * Hands a file to the browser's downloads.
 * @param {Part} part
 */
export function saveFile({ name, type, data }) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (data)], { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * @param {ParentNode | null | undefined} parent
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
function find(parent, selector) {
  return parent?.querySelector(selector) ?? null;
}

/** @param {unknown} error */
function problem(error) {
  const note = document.createElement("p");
  note.className = "hv-note hv-fail";
  note.setAttribute("role", "alert");
  note.textContent = `This could not be loaded: ${error instanceof Error ? error.message : error}`;
  return note;
}

/**
 * Scrolls a tree, and nothing around it, to its selected row.
 * @param {ParentNode} part
 */
function centre(part) {
  const row = find(part, ".hv-tree [data-hv-target]");
  const tree = row?.closest(".hv-tree");
  if (!row || !tree) return;
  tree.scrollTop += row.getBoundingClientRect().top - tree.getBoundingClientRect().top - tree.clientHeight / 2;
}

/**
 * Copies a command. Outside a secure context there is no clipboard to write to, so it is left selected.
 * @param {HTMLElement} button
 */
async function copy(button) {
  const code = find(button.parentElement, "pre");
  if (!code) return;
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(code);
    button.textContent = "Selected: press Ctrl+C or ⌘C";
  }
}

/**
 * Serves the panels and the links to them under root, now and after any change of its HTML.
 * Call refresh after each such change.
 * @param {Element | ShadowRoot} root
 * @param {Fragment} fragment resolves a reference against the result that is on screen
 * @returns {{refresh: () => void}}
 */
export function attachViews(root, fragment) {
  /** The panels that the reader has opened or closed. @type {Map<string, boolean>} */
  const chosen = new Map();
  /** The last request for each element, so that a slow answer never replaces a newer one. */
  const latest = new WeakMap();

  /**
   * @param {HTMLElement} element
   * @param {string} reference
   * @returns {Promise<boolean>} whether the element now shows it
   */
  async function fill(element, reference) {
    const request = Symbol(reference);
    latest.set(element, request);
    element.removeAttribute("data-hv-load");
    element.setAttribute("aria-busy", "true");
    const part = await fragment(reference).catch(problem);
    if (latest.get(element) !== request) return false;
    element.removeAttribute("aria-busy");
    if (part instanceof Element) {
      element.replaceChildren(part);
      element.dataset.hvLoad = reference; // opening it again tries again
      return false;
    }
    element.innerHTML = new TextDecoder().decode(part.data);
    centre(element);
    return element.isConnected;
  }

  /** @param {HTMLDetailsElement} details */
  function load(details) {
    const placeholder = find(details, ":scope > [data-hv-load]");
    if (details.open && placeholder) fill(placeholder, placeholder.dataset.hvLoad ?? "");
  }

  /**
   * Shows a reference in a panel, and moves the focus to what it selects.
   * @param {string | undefined} id
   * @param {string} reference
   * @param {string} focus a selector
   */
  async function show(id, reference, focus = "[data-hv-target]") {
    const panel = find(root, `[data-hv-panel="${id}"]`);
    const part = find(panel, ":scope > .hv-part");
    if (!(panel instanceof HTMLDetailsElement) || !part) return;
    const filled = fill(part, reference);
    panel.open = true;
    if (!(await filled)) return;
    const target = find(part, focus) ?? find(panel, "summary");
    (find(part, ".hv-inspector") ?? target?.parentElement)?.scrollIntoView({ block: "nearest" });
    target?.focus({ preventScroll: true });
  }

  /** @param {HTMLElement} control a row of a tree, or a button that turns the hex view's page */
  async function showHex(control) {
    const inspector = control.closest(".hv-inspector");
    const pane = find(inspector, ".hv-hex");
    if (!pane) return;
    const turning = pane.contains(control);
    if (!turning) {
      find(inspector, "[data-hv-target]")?.removeAttribute("data-hv-target");
      control.setAttribute("data-hv-target", "");
    }
    if (!(await fill(pane, control.dataset.hvHex ?? "")) || !turning) return;
    const buttons = [...pane.querySelectorAll("button")].filter((button) => !button.disabled);
    (buttons.find((button) => button.textContent === control.textContent) ?? buttons[0])?.focus();
  }

  /** @param {HTMLElement} byte */
  function pick(byte) {
    const row = /** @type {HTMLElement} */ (byte.closest("[data-hv-offset]"));
    const offset = Number(row.dataset.hvOffset) + [...(byte.parentElement?.children ?? [])].indexOf(byte);
    show("bytes", `${row.parentElement?.dataset.hvPick}/${offset}/1`);
  }

  root.addEventListener("click", (event) => {
    const selector = "[data-hv-show], [data-hv-hex], [data-hv-save], [data-hv-copy], [data-hv-offset] i";
    const control = event.target instanceof Element ? event.target.closest(selector) : null;
    if (!(control instanceof HTMLElement)) return;
    const { hvShow, hvIn, hvHex, hvSave, hvCopy } = control.dataset;
    if (hvShow) show(hvIn, hvShow);
    else if (hvHex) showHex(control);
    else if (hvSave) fragment(hvSave).then(saveFile, (error) => control.after(problem(error)));
    else if (hvCopy !== undefined) copy(control);
    else pick(control);
  });

  root.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLSelectElement && target.dataset.hvIn) show(target.dataset.hvIn, target.value, "select");
  });

  // toggle does not bubble, so it is caught on its way down.
  root.addEventListener(
    "toggle",
    ({ target }) => {
      if (!(target instanceof HTMLDetailsElement)) return;
      if (target.dataset.hvPanel && target.isConnected) chosen.set(target.dataset.hvPanel, target.open);
      load(target);
    },
    true,
  );

  return {
    refresh() {
      for (const panel of root.querySelectorAll("details[data-hv-panel]")) {
        if (!(panel instanceof HTMLDetailsElement)) continue;
        panel.open = chosen.get(panel.dataset.hvPanel ?? "") ?? panel.open;
        load(panel);
      }
    },
  };
}
