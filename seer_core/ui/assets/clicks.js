// The heat map shows the picture too, so it is blurred with the rest.
document.addEventListener("click", (event) => {
  event.target.closest?.("#queue-heat-card")?.classList.add("revealed");
  if (event.target.closest?.("#queue-keys button, #queue-current .conflict button, .post-row")) {
    document.getElementById("queue-heat-card")?.classList.remove("revealed");
  }
});

// On a phone the result is below the inputs, out of sight.
document.addEventListener("click", (event) => {
  const result = event.target.closest?.("#check, #examples button") ? "results" : event.target.closest?.(".post-row bdi") ? "queue-main" : null;
  if (result && matchMedia("(max-width: 700px)").matches) document.getElementById(result).scrollIntoView({ behavior: "smooth" });
});

// A figure that was drawn, or whose window was resized, on a hidden tab has the wrong width.
document.addEventListener("click", (event) => {
  if (event.target.closest?.('[role="tab"]')) setTimeout(() => dispatchEvent(new Event("resize")), 100);
});
