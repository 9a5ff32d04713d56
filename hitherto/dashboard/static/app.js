// The pages work without this. It adds the theme switch, keys, and results as you type.
const root = document.documentElement;
root.dataset.theme = localStorage.theme ?? "";

const address = new URL(location);
for (const once of ["token", "done"]) address.searchParams.delete(once);
history.replaceState(null, "", address);

document.addEventListener("click", ({ target }) => {
  if (target.id !== "theme") return;
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (isTyping && event.key === "Escape") event.target.blur();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key === "/" ? "2" : event.key;
  const link = [...document.querySelectorAll("nav a")].find((a) => a.dataset.key === key);
  if (link) {
    event.preventDefault();
    link.click();
  }
});

let timer, latest;
document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.hasAttribute("data-live")) return;
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const url = (latest = `${form.action}?${new URLSearchParams(new FormData(form))}`);
    const page = new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");
    if (url !== latest) return; // a later answer may have come first
    const shown = page.getElementById("results") ?? page.body;
    document.getElementById("results").replaceChildren(...shown.childNodes);
    history.replaceState(null, "", url);
  }, 150);
});
