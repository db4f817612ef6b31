element.addEventListener("click", (event) => {
  const blurred = event.target.closest(".blurring img:not(.revealed)");
  if (blurred) return blurred.classList.add("revealed");
  const target = event.target.closest("[data-action]");
  if (target) seer.send({ tab: element.closest("#queue-tab") ? "queue" : "check", ...target.dataset });
});
element.addEventListener("keydown", (event) => {
  if (!event.target.matches("mark[data-action]")) return;
  const words = [...element.querySelectorAll("mark[data-action]")];
  const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (step) words[words.indexOf(event.target) + step]?.focus();
  else if (event.key === "Enter" || event.key === " ") event.target.click();
  else return;
  event.preventDefault();
});
watch("value", () => {
  const row = element.querySelector('.post-row[aria-current="true"]');
  if (!row || element.dataset.followed === row.dataset.number) return;
  element.dataset.followed = row.dataset.number;
  const list = row.parentElement, top = row.getBoundingClientRect().top - list.getBoundingClientRect().top;
  list.scrollTop += Math.min(0, top) + Math.max(0, top + row.offsetHeight - list.clientHeight);
});
