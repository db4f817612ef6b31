// The queue's shortcuts. A held key does not repeat, so that no post is decided unseen.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches?.("textarea, input:not([type=checkbox], [type=radio])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const name = { r: "real", f: "fake", s: "skip", u: "undo", j: "next", k: "previous" }[event.key.toLowerCase()];
  const button = document.getElementById(`queue-${name}`);
  if (button?.offsetParent) button.click();
});

// The heat map shows the picture too, so it is blurred with the rest.
document.addEventListener("click", (event) => {
  event.target.closest?.("#queue-heat-card")?.classList.add("revealed");
  if (event.target.closest?.("#queue-keys button, .post-row")) {
    document.getElementById("queue-heat-card")?.classList.remove("revealed");
  }
});

// On a phone the result is below the inputs, out of sight.
document.addEventListener("click", (event) => {
  const result = event.target.closest?.("#check, #examples button") ? "results" : event.target.closest?.(".post-row bdi") ? "queue-main" : null;
  if (result && matchMedia("(max-width: 700px)").matches) document.getElementById(result).scrollIntoView({ behavior: "smooth" });
});
