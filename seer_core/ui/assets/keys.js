// The queue's shortcuts. A held key does not repeat, so that no post is decided unseen.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches?.("textarea, input:not([type=checkbox], [type=radio])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const keys = { r: "real", f: "fake", s: "skip", u: "undo", j: "next", k: "previous", y: "overrule", n: "yield" };
  const name = keys[event.key.toLowerCase()];
  const button = document.querySelector(`#queue-${name}, #queue-current [data-action="${name}"]`);
  if (button?.offsetParent) button.click();
});
// Not through Gradio's events, which do not promise to keep their order.
document.addEventListener("click", (event) => {
  const button = event.target.closest?.("#queue-keys button");
  if (button) seer.send({ tab: "queue", action: button.id.replace("queue-", "") });
});
