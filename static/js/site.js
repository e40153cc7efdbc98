document.addEventListener("keydown", (event) => {
  const typing = event.target.closest("input, select, textarea");
  if (event.key === "/" && !typing && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    document.getElementById("site-search").select();
  }
});

const closeMenus = (except) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (menu.contains(except)) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
};
document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());
for (const move of ["click", "focusin"]) document.addEventListener(move, ({ target }) => closeMenus(target));

// A term's meaning appears under it, and goes with Escape, a click elsewhere or the focus.
const meaning = document.getElementById("meaning");
document.addEventListener("focusin", () => meaning.togglePopover(false));
document.addEventListener("click", ({ target }) => {
  if (!target.matches(".term")) return;
  meaning.togglePopover(true);
  meaning.textContent = target.title;
  const { left, bottom } = target.getBoundingClientRect();
  meaning.style.left = `${Math.min(left, document.documentElement.clientWidth - meaning.offsetWidth - 8)}px`;
  meaning.style.top = `${scrollY + bottom + 6}px`;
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

document.querySelector("[data-choose-all]")?.addEventListener("change", ({ target }) => {
  for (const box of target.form.querySelectorAll("[name=chosen]")) box.checked = target.checked;
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// htmx's own `successful` will not do: it is also unset for a redirect, and for a request that a newer one replaced.
const outOfTouch = document.getElementById("out-of-touch");
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => (outOfTouch.hidden = detail.xhr.status < 400));
for (const failure of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, () => (outOfTouch.hidden = false));
}

// Half-typed text outlasts the other forms on its page, until its own is sent.
for (const field of document.querySelectorAll("[data-keep-draft]")) {
  const key = `draft ${location.pathname} ${field.name}`;
  field.value ||= sessionStorage.getItem(key) ?? "";
  field.addEventListener("input", () => sessionStorage.setItem(key, field.value));
  field.form.addEventListener("submit", () => sessionStorage.removeItem(key));
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const field = document.getElementById(button.dataset.copy);
    field.select(); // over plain HTTP there is no clipboard, and the selection has to do
    await navigator.clipboard?.writeText(field.value);
    if (navigator.clipboard) button.textContent = "Copied";
  });
}

// The stylesheet shows the panel that the address names. This marks its tab.
const panelTabs = [...document.querySelectorAll("[data-panels] a")];
const markPanelTab = () => {
  const chosen = panelTabs.find((tab) => tab.hash === location.hash) ?? panelTabs[0];
  for (const tab of panelTabs) tab.ariaCurrent = tab === chosen ? "page" : "false";
};
addEventListener("hashchange", markPanelTab);
markPanelTab();
