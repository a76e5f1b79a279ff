// The Copy button beside a command, on every page.
"use strict";

document.addEventListener("click", async ({ target }) => {
  const button = target.closest(".command button");
  if (!button) return;
  const command = button.parentElement.querySelector("pre");
  // A page that is served over plain HTTP has no clipboard. The selection is then there for Ctrl-C.
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  button.addEventListener("blur", () => { button.textContent = "Copy"; }, { once: true });
});
