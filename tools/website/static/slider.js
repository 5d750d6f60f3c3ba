// Sliders that show frames drawn at the build. Each tab has a frame for every combination of its
// controls, and the frame is always computed from the values of the input elements.

// Return a function that shows a frame. Until it has loaded, `data-state` hides the previous one.
function createViewer(element, slider) {
  const result = element.querySelector(".result");
  const regions = ["panels", "legends"].flatMap(kind =>
    slider[kind].map(([left, top, width, height]) => {
      const canvas = appendElement(result.querySelector(`.${kind}`), "canvas", { width, height });
      canvas.style.setProperty("--fraction", width / slider.width);
      return { context: canvas.getContext("2d"), left, top };
    }),
  );
  Object.assign(result.querySelector(".panels"), { role: "img", ariaLabel: slider.description });
  let latestLayers = [];

  return async function showFrame(frameIndex) {
    latestLayers.forEach(layer => layer.removeAttribute("src")); // aborts, so a drag builds no queue
    const suffix = slider.translatedFrames.includes(frameIndex) ? `-${slider.language}` : "";
    const names = [`fixed-${slider.language}.png`, `${frameIndex}${suffix}.webp`];
    const layers = (latestLayers = names.map(name => createElement("img", { src: slider.framesUrl + name })));
    result.dataset.state = "loading";
    const outcomes = await Promise.allSettled(layers.map(layer => layer.decode()));
    if (layers !== latestLayers) return;
    if (outcomes.some(outcome => outcome.status === "rejected")) {
      result.dataset.state = "failed";
      return;
    }
    for (const { context, left, top } of regions) {
      layers.forEach(layer => context.drawImage(layer, -left, -top));
    }
    result.querySelector(".caption").textContent = slider.captions[frameIndex];
    result.dataset.state = "ready";
  };
}

// As `parse_number` in helpers/figures/controls.py.
function parseNumber(typedText) {
  const text = typedText
    .replace(/[⁻⁰¹²³⁴-⁹]+/g, "^$&")
    .normalize("NFKC")
    .toLowerCase()
    .trim()
    .replaceAll("。", ".")
    .replaceAll("−", "-")
    .replace(/,(?=000)/g, "")
    .replace(/(?<![\d.-])10(\^|\*\*)/g, "1e")
    .replace(/(?<=\d) *(?=π|pi)/g, "*")
    .replace(/(π|pi)$/, Math.PI);
  return text.split(/[*×]/).reduce((product, factor) => product * Number(factor.trim() || NaN), 1);
}

function findNearestIndex(values, target) {
  const clamped = Math.min(Math.max(target, Math.min(...values)), Math.max(...values));
  const distances = values.map(value => Math.abs(value - clamped));
  return distances.indexOf(Math.min(...distances));
}

function addMenu(row, { texts }) {
  const menu = appendElement(row, "select");
  texts.forEach((text, index) => menu.add(new Option(text, index)));
  return menu;
}

// Add a range input over the indices of `values`, and a text box that shows and sets its value.
function addRange(row, { label, values, texts, initialIndex }, note) {
  const range = appendElement(row, "input", { type: "range", max: values.length - 1 });
  const box = appendElement(row, "input", { type: "text", ariaLabel: label, autocomplete: "off" });
  box.style.setProperty("--length", Math.max(...texts.map(text => text.length)));
  box.value = range.ariaValueText = texts[initialIndex];
  range.oninput = () => {
    box.value = range.ariaValueText = texts[range.value];
  };
  // A touch on the track sets the value at once. If it turns into a scroll, that is undone.
  range.onpointerdown = () => {
    const { value } = range;
    range.onpointercancel = () => {
      range.value = value;
      range.dispatchEvent(new Event("input", { bubbles: true }));
    };
  };
  box.oninput = event => {
    event.stopPropagation(); // typed text takes effect on `change`
    note.textContent = box.value === texts[range.value] ? "" : note.dataset.pending;
  };
  box.onchange = () => {
    const text = box.value;
    const number = parseNumber(text);
    if (!Number.isNaN(number)) range.value = findNearestIndex(values, number);
    range.dispatchEvent(new Event("input", { bubbles: true }));
    if (number !== Number(box.value) && number !== values[range.value]) {
      const template = Number.isNaN(number) ? note.dataset.unreadable : note.dataset.rounded;
      note.textContent = template.replace("{}", () => text);
    }
  };
  return range;
}

// Fill `container` with the controls of `tab`. Return a function that gives their frame's index.
function createControls(container, tab, note) {
  container.replaceChildren();
  const adjustable = tab.controls.filter(control => control.values.length > 1);
  const inputs = adjustable.map(control => {
    const row = appendElement(container, "label");
    appendElement(row, "span", { textContent: control.label });
    const input = control.isNumber ? addRange(row, control, note) : addMenu(row, control);
    // Without this attribute, Back and reload restore the value and send no `input` event.
    input.setAttribute("autocomplete", "off");
    return Object.assign(input, { name: control.name, value: control.initialIndex });
  });
  const fixedValues = appendElement(container, "p", { className: "fixed-values" });
  for (const { name, label, texts } of tab.controls.filter(control => !adjustable.includes(control))) {
    appendElement(fixedValues, "span", { textContent: `${label} = ${texts[0]}` }).dataset.name = name;
  }
  const appendDigit = (offset, input, i) => offset * adjustable[i].values.length + Number(input.value);
  return () => tab.frames[inputs.reduce(appendDigit, 0)];
}

// Add a button to each item of "Try these", the first unfolded list after the slider `element`.
function addTabLinks(element, tabs, selectTab) {
  const lists = [...document.querySelectorAll("article ol:not(details ol)")];
  const list = lists.find(list => element.compareDocumentPosition(list) & Node.DOCUMENT_POSITION_FOLLOWING);
  [...list.children].forEach((item, itemIndex) => {
    const tabIndex = tabs.findIndex(tab => tab.questions.includes(itemIndex + 1));
    if (tabIndex < 0) return; // the item needs the notebook
    const button = item.appendChild(document.getElementById("tab-link").content.firstChild.cloneNode(true));
    button.onclick = () => {
      history.pushState(null, ""); // so that Back returns to the question
      selectTab(tabIndex);
      element.scrollIntoView();
      element.querySelector("[aria-pressed=true]").focus();
    };
  });
}

function setUpSlider(element) {
  const slider = JSON.parse(element.dataset.slider);
  element.append(document.getElementById("slider").content.cloneNode(true));
  const [tabBar, controls, note] = element.querySelectorAll(".tabs, .controls, .input-note");
  const showFrame = createViewer(element, slider);
  let getFrameIndex;

  function refreshFrame() {
    note.textContent = "";
    showFrame(getFrameIndex());
  }

  function selectTab(tabIndex) {
    [...tabBar.children].forEach((button, index) => (button.ariaPressed = index === tabIndex));
    getFrameIndex = createControls(controls, slider.tabs[tabIndex], note);
    refreshFrame();
  }

  slider.tabLabels.forEach((textContent, index) => {
    appendElement(tabBar, "button", { textContent, onclick: () => selectTab(index) });
  });
  controls.oninput = element.querySelector(".failed button").onclick = refreshFrame;
  // Leaving a page aborts its requests, and the back-forward cache restores it without them.
  addEventListener("pageshow", event => event.persisted && refreshFrame());
  selectTab(0);
  if (slider.tabs.length > 1) addTabLinks(element, slider.tabs, selectTab);
  addEnlargeButton(element);
}

document.querySelectorAll(".slider").forEach(setUpSlider);
