/** The control of an option whose value is made from several files, or from a folder. */
import { fileSets } from "./described.js";
import { one } from "./dom.js";
import { dropped, matches } from "./dropped.js";

/** @import { App } from "./app.js" */

/**
 * Has a chosen or dropped folder fill the field's own file input, which is what a run reads.
 * @param {App} app
 * @param {HTMLElement} field
 */
export function setUpFileSet(app, field) {
  const input = one(field, "[name]", HTMLInputElement);
  const picker = one(field, "[webkitdirectory]", HTMLInputElement);
  const hint = one(field, ".hint");
  const usualHint = hint.textContent;

  /** @param {{name: string, data: BlobPart}[]} given */
  const fill = (given) => {
    const files = given.filter(({ name }) => !name.includes("/") || matches(name, fileSets[input.name]));
    const useless = given.length > 0 && files.length === 0;
    hint.textContent = useless ? "That folder has none of the files that hostcheck reads." : usualHint;
    if (useless) return;
    const list = new DataTransfer();
    for (const { name, data } of files) list.items.add(new File([data], name));
    input.files = list.files;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  };

  one(field, "[data-folder]").addEventListener("click", () => picker.click());
  one(field, "[data-empty]").addEventListener("click", () => fill([]));
  picker.addEventListener("change", () => {
    fill([...(picker.files ?? [])].map((file) => ({ name: file.webkitRelativePath, data: file })));
    picker.value = "";
  });
  field.addEventListener("dragover", (event) => event.preventDefault());
  field.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault(); // which keeps it from the Files tab
    one(app.root, ".app").classList.remove("dragging");
    dropped(event.dataTransfer).then(fill, (error) => app.output.complain(error));
  });
}
