// The pages work without this. It adds the theme switch, keys, copying, and results as you type.
const root = document.documentElement;
const all = (selector) => [...document.querySelectorAll(selector)];
const on = (type, listener) => document.addEventListener(type, listener, true);
root.dataset.theme = localStorage.theme ?? "";

const address = new URL(location);
for (const once of ["token", "done"]) address.searchParams.delete(once);
history.replaceState(null, "", address);

// The server's answer, or nothing if it has stopped or has a new token, which is then said.
async function ask(url) {
  const answer = await fetch(url).catch(() => null);
  const isUp = Boolean(answer) && answer.status !== 401;
  document.getElementById("offline").hidden = isUp;
  return isUp && new DOMParser().parseFromString(await answer.text(), "text/html");
}

// Give an element the contents that it has on another page. An error page has only its message.
function refresh(element, page) {
  const [fresh, chosen] = [page.getElementById(element.id), element.value];
  const problem = page.querySelector("[role=alert]:not([hidden])") ?? page.body;
  if (fresh || !element.matches("select")) element.replaceChildren(...(fresh?.childNodes ?? [problem]));
  if (element.matches("select")) element.value = chosen;
}

on("DOMContentLoaded", async () => {
  for (const box of all("[data-draft]")) box.value = sessionStorage[box.dataset.draft] ?? box.value;
  for (const element of all("[data-from]")) {
    const page = await ask(element.dataset.from);
    if (page) refresh(element, page);
  }
});

on("click", async (event) => {
  const { target } = event;
  if (target.id === "theme") {
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
  } else if (target.id === "all") {
    for (const box of all("[name=ref]")) box.checked = target.checked;
  } else if (target.matches(".editor > summary")) {
    event.preventDefault(); // it is opened here, so that the very next key goes into the box
    target.parentElement.open = true;
    const box = target.parentElement.querySelector("textarea");
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
  } else if (target.dataset.copy) {
    await navigator.clipboard.writeText(target.dataset.copy);
    target.textContent = "Copied";
  }
});

on("reset", ({ target }) => {
  const editor = target.closest(".editor");
  editor.open = false;
  editor.querySelector("summary").focus();
});

// Posting to a server that has stopped would lose what was typed.
on("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post" || !form.querySelector("textarea")) return;
  event.preventDefault();
  form.dataset.action ??= form.action;
  form.action = submitter?.getAttribute("formaction") ?? form.dataset.action;
  if (await ask("/static/icon.svg")) form.submit();
});

on("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping && event.key === "Escape") {
    event.preventDefault(); // or it would empty a search box
    event.target.blur();
  }
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || all(".editor[open]")[0]) return;
  const key = event.key === "/" ? "2" : event.key;
  const [query] = key === "2" ? all(".query") : [];
  const link = all("nav a").find((a) => a.dataset.key === key);
  if (!link) return;
  event.preventDefault();
  query ? query.focus() : link.click();
});

let timer, latest;
on("input", ({ target }) => {
  const { form } = target;
  if (target.dataset.draft) sessionStorage[target.dataset.draft] = target.value;
  if (!form?.hasAttribute("data-live")) return;
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const url = (latest = `${form.action}?${new URLSearchParams(new FormData(form))}`);
    const page = await ask(url);
    if (!page || url !== latest) return; // a later answer may have come first
    for (const element of all("[data-fresh]")) refresh(element, page);
    history.replaceState(null, "", url);
  }, 150);
});
