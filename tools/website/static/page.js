// What every page has: the language switch, the download button and figures that can be enlarged.

function createElement(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

function appendElement(parent, tag, properties) {
  return parent.appendChild(createElement(tag, properties));
}

// Return the fragment of the last section that starts above the top quarter of the viewport.
function getSectionFragment() {
  const anchors = [...document.querySelectorAll("section section > span[id^='section-']")];
  const anchor = anchors.findLast(anchor => anchor.getBoundingClientRect().top < innerHeight / 4);
  return anchor ? `#${anchor.id}` : "";
}

function setUpLanguageSwitch() {
  // The theme shows its sidebar on a wide screen, and its header on a narrow one.
  const sidebarLink = document.querySelector(".language");
  const headerLink = sidebarLink.cloneNode(true);
  document.querySelector(".header-right").prepend(headerLink);
  const pageUrl = sidebarLink.href;
  function updateLinks() {
    sidebarLink.href = headerLink.href = pageUrl + location.search + getSectionFragment();
  }
  addEventListener("scroll", updateLinks);
  updateLinks();
}

// The script that the download button loads calls this.
function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  createElement("a", { href, download: name }).click();
}

function setUpDownload(button) {
  const errorMessage = button.nextElementSibling;
  button.onclick = () => {
    errorMessage.hidden = button.disabled = true;
    const script = appendElement(document.head, "script", { src: button.dataset.script });
    script.onload = script.onerror = event => {
      errorMessage.hidden = event.type === "load";
      button.disabled = false;
    };
  };
}

let figureCount = 0;

// An enlarged figure is a history entry, so Back closes it, and Forward or a reload shows it again.
function addEnlargeButton(figure) {
  const figureIndex = figureCount++;
  const button = document.getElementById("enlarge").content.firstChild.cloneNode(true);
  const isEnlarged = () => history.state?.figureIndex === figureIndex;
  let isClosing; // history.back() is asynchronous, and a second call would leave the page

  function renderState() {
    isClosing = false;
    figure.classList.toggle("enlarged", isEnlarged());
    button.textContent = isEnlarged() ? button.dataset.close : button.dataset.enlarge;
  }

  function toggleEnlarged() {
    if (!isEnlarged()) {
      history.pushState({ figureIndex }, "");
      renderState();
    } else if (!isClosing) {
      isClosing = true;
      history.back();
    }
  }

  figure.append(button);
  figure.addEventListener("click", event => event.target.closest("img, .enlarge") && toggleEnlarged());
  addEventListener("keydown", event => event.key === "Escape" && isEnlarged() && toggleEnlarged());
  addEventListener("popstate", renderState);
  renderState();
}

document.querySelectorAll("article img").forEach(image => {
  const figure = createElement("div", { className: "picture" });
  image.replaceWith(figure);
  figure.append(image);
  addEnlargeButton(figure);
});
document.querySelectorAll(".cell_output pre").forEach(output => {
  output.classList.toggle("sentences", /.{100}/.test(output.textContent) || !/  /.test(output.textContent));
});
document.querySelectorAll(".download button").forEach(setUpDownload);
setUpLanguageSwitch();
