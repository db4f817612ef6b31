// Ctrl+V anywhere on the page. Gradio's own paste button needs a clipboard permission that
// Firefox and the Spaces frame refuse; a paste event needs none.
document.addEventListener("paste", async (event) => {
  if (!document.querySelector("#check")?.offsetParent) return;
  const image = [...event.clipboardData.files].find((file) => file.type.startsWith("image/"));
  const text = event.clipboardData.getData("text/plain");
  const typing = event.target.matches?.("textarea, input");

  // Office programs copy text together with a picture of it; in a text box the text is meant.
  if (image && !(typing && text)) {
    event.preventDefault();
    document.querySelector('#image button[aria-label="Remove Image"]')?.click();
    await new Promise((resolve) => setTimeout(resolve, 50));
    const files = new DataTransfer();
    files.items.add(image);
    const input = document.querySelector('#image input[type="file"]');
    input.files = files.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  } else if (text && !typing) {
    event.preventDefault();
    const box = document.querySelector("#text textarea");
    box.focus();
    box.select();
    // Unlike setting the value, this can be undone with Ctrl+Z.
    document.execCommand("insertText", false, text);
  }
});
