// Runs in the browser once for each displayed Slider. `this` is the element before its notice.
const slider = this.closest(".widget-vbox");

// JupyterLab takes a plain key on a menu or a handle for a notebook command: an arrow leaves the
// cell, and a digit turns it into a heading.
slider.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.shiftKey) event.stopPropagation();
});

// A text box stops every key, so Ctrl+S would open the browser's dialog instead of saving.
function forwardSaveKey(event) {
  if (event.target.matches("input") && (event.ctrlKey || event.metaKey) && event.code === "KeyS") {
    event.preventDefault();
    event.currentTarget.dispatchEvent(new KeyboardEvent("keydown", event));
  }
}
slider.addEventListener("keydown", forwardSaveKey, { capture: true });

// The kernel sends the controls' state with each picture. If the controls differ from it, and no
// new picture has come for a whole interval, the kernel is busy or has ended.
let pendingState = null;
setInterval(() => {
  if (!slider.isConnected) return; // JupyterLab detaches a cell that is out of view
  const drawnState = slider.querySelector("[data-drawn-state]")?.dataset.drawnState;
  const controls = slider.querySelectorAll(".noUi-handle, input, select");
  const state = [...controls].map((control) => control.value ?? `${+control.ariaValueNow}`);
  const isCurrent = JSON.stringify(state) === drawnState;
  const isStale = !isCurrent && drawnState === pendingState;
  pendingState = isCurrent ? null : drawnState;
  this.nextElementSibling.hidden = !isStale;
  for (const result of slider.querySelectorAll(".widget-image, :has(> [data-drawn-state])")) {
    result.style.opacity = isStale ? 0.15 : 1;
  }
}, 400);
