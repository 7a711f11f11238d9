// The desk's keys and conveniences. Saving is an ordinary form, and the server does all the checking.
const root = document.querySelector("nav").dataset.root;
const form = document.getElementById("mark");
const dialog = document.getElementById("line-comment");

const STATES = {
  current: "Reports are up to date",
  updating: "Updating the reports…",
  waiting: "Reports follow when the run ends",
  failed: "Reports are not up to date",
};

async function showState() {
  const problem = document.getElementById("problem");
  try {
    const reply = await (await fetch(`${root}/state`)).json();
    document.getElementById("state").textContent = STATES[reply.state];
    problem.hidden = reply.state !== "failed";
    problem.textContent = `Your decisions are saved, but the reports could not be updated. ${reply.problem}`;
    setTimeout(showState, reply.state === "current" ? 5000 : 700);
  } catch {
    problem.hidden = false;
    problem.textContent = "The desk has stopped. Start grade review again, and open its new link.";
  }
}
document.getElementById("state").textContent = STATES[document.getElementById("state").dataset.state];
setTimeout(showState, 500);

// A second Enter, before the next page has come, must not save twice.
let leaving = false;
addEventListener("pageshow", () => (leaving = false));
addEventListener("submit", (event) => {
  if (event.submitter?.formMethod === "dialog") return;
  if (leaving) event.preventDefault();
  leaving = true;
});

// A mark has no letters, so they serve as keys even while its field has the focus.
addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.isComposing || dialog?.open) return;
  if (form && target === form.comment) {
    if (key === "Escape") focusScore();
    if (key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      form.requestSubmit();
    }
    return;
  }
  const typing = target.matches("input:not([type=checkbox], [name=score])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !/^[a-z]$/.test(key)) return;
  if (key === "l" && dialog) {
    event.preventDefault();
    return walkLines();
  }
  const control = document.querySelector(`[data-key="${key}"]`);
  if (!control) return;
  event.preventDefault();
  control.matches("textarea") ? control.focus() : control.click();
});

function focusScore() {
  form.score.focus({ preventScroll: true });
  form.score.select();
}

const members = [...document.querySelectorAll("#mark [name=member]")];
const ticked = () => members.filter((member) => member.type === "hidden" || member.checked);

if (form) {
  // What has been typed survives a look at another student's code.
  const draft = form.dataset.draft;
  const keepDraft = () => sessionStorage.setItem(draft, JSON.stringify([form.score.value, form.comment.value]));
  if (sessionStorage.getItem(draft)) [form.score.value, form.comment.value] = JSON.parse(sessionStorage.getItem(draft));
  const count = () => document.getElementById("count")?.replaceChildren(ticked().length);
  form.addEventListener("input", ({ target }) => (target.name === "member" ? count() : keepDraft()));
  form.addEventListener("submit", () => sessionStorage.removeItem(draft));
  form.addEventListener("click", ({ target }) => {
    const choice = target.closest("button[type=button]")?.dataset;
    if (!choice) return;
    if (choice.tick) {
      for (const member of members) member.checked = choice.tick === "all" || member.value.startsWith(form.student.value);
      count();
    } else {
      if ("score" in choice) form.score.value = choice.score;
      if ("comment" in choice) form.comment.value = choice.comment;
      keepDraft();
    }
    focusScore();
  });
  focusScore();
}

const lineButtons = [...document.querySelectorAll("[data-line]")];

// Puts the focus on the first line with a remark. The arrow keys then move it, and Enter comments.
function walkLines() {
  const first = lineButtons.find((button) => button.dataset.shared) ?? lineButtons[0];
  first?.closest("details")?.setAttribute("open", "");
  first?.focus();
}

lineButtons.forEach((button, at) => {
  button.onkeydown = (event) => {
    if (event.key === "Escape" && form) focusScore();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    lineButtons[at + step]?.focus();
  };
  button.onclick = () => {
    const fields = dialog.querySelector("form");
    fields.listing.value = button.dataset.listing;
    fields.line.value = fields.querySelector("output").value = button.dataset.line;
    fields.everyone.disabled = document.getElementById("everyone").hidden = !button.dataset.shared || members.length < 2;
    dialog.showModal();
  };
});

dialog?.querySelector("form").addEventListener("formdata", ({ formData }) => {
  for (const member of ticked()) formData.append("member", member.value);
});
