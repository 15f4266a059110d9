// It runs before the page is drawn, so that the page never flashes in the other theme.
document.documentElement.classList.add("scripted");
try {
  if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
} catch {
  // Storage is blocked, so the system's theme holds.
}
