/** The theme button of the site's pages. It runs before the first paint, so that a chosen theme never flashes. */
const KEY = "hostcheck.theme.1";
const system = matchMedia("(prefers-color-scheme: dark)");
const { dataset } = document.documentElement;

const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
const label = () => document.getElementById("theme")?.setAttribute("aria-pressed", String(isDark()));

try {
  const theme = localStorage.getItem(KEY);
  if (theme) dataset.theme = theme;
} catch {
  // Where storage is forbidden, the choice lasts as long as the page.
}

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element) || !event.target.closest("#theme")) return;
  dataset.theme = isDark() ? "light" : "dark";
  label();
  try {
    // A choice that agrees with the system goes back to following it.
    if (isDark() === system.matches) localStorage.removeItem(KEY);
    else localStorage.setItem(KEY, dataset.theme);
  } catch {
    // As above.
  }
});
document.addEventListener("DOMContentLoaded", label);
system.addEventListener("change", label);
