document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, select, textarea");
  if (event.key === "/" && !typing && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    document.getElementById("site-search").select();
  }
});

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const announceTheme = () => document.dispatchEvent(new Event("themechange"));
systemIsDark.addEventListener("change", announceTheme);

document.querySelector("[data-toggle-theme]").addEventListener("click", () => {
  const page = document.documentElement.dataset;
  const isDark = page.theme === "dark" || (page.theme === "system" && systemIsDark.matches);
  page.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", page.theme);
  announceTheme();
});

// Leaves empty filters out of the address, so that it stays short enough to share.
document.querySelector("form.filters")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) {
    if (value === "") formData.delete(name);
  }
});
