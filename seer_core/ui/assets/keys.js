// The queue's shortcuts. A held key does not repeat, so that no post is decided unseen.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches?.("textarea, input:not([type=checkbox], [type=radio])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const name = { r: "real", f: "fake", s: "skip", u: "undo", j: "next", k: "previous" }[event.key.toLowerCase()];
  const button = document.getElementById(`queue-${name}`);
  if (button?.offsetParent) button.click();
});
