// Conveniences only: every page works without this file.

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.matches("form") && target.querySelector("progress");
  if (bar && detail.lengthComputable) {
    bar.hidden = false;
    bar.value = detail.loaded / detail.total;
  }
});

// An upload's error page is worth showing; a poll's is not.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.boosted) detail.shouldSwap = true;
});

document.addEventListener("htmx:sendError", ({ target }) => {
  if (target.matches("form")) alert("The upload did not get through. Please try again.");
});

// A browser that is refused in mid-upload shows a network error, not the reason.
document.addEventListener("change", ({ target }) => {
  const most = Number(target.dataset.mostBytes);
  if (!most) return;
  const tooLarge = target.files[0]?.size > most;
  target.setCustomValidity(tooLarge ? `This file is over the limit of ${most.toLocaleString()} bytes.` : "");
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
