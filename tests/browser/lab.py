"""Start JupyterLab on loopback and drive it in Chromium, for the tests and the benchmarks."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
PICTURES = ".jp-OutputArea-output img:not([hidden])"
PIXELS = """async (image) => {
    await image.decode();
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return canvas.getImageData(0, 0, image.naturalWidth, image.naturalHeight).data
        .reduce((a, b) => (31 * a + b) % 1000000007);
}"""
TIMEOUT = 90  # seconds
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # or hidden cells leave the page
    "apputils-extension/notification": {"fetchNews": "false"},  # or a pop-up covers a corner
}


@contextmanager
def server(root, *options):
    """Serve a folder with settings of its own, and yield the server's description."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = Path(scratch)
        for name, setting in SETTINGS.items():
            file = home / "lab" / "user-settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            file.parent.mkdir(parents=True)
            file.write_text(json.dumps(setting), encoding="utf-8")
        folders = dict.fromkeys(
            ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"], scratch
        )
        environment = {key: value for key, value in os.environ.items() if "PYTEST" not in key}
        process = subprocess.Popen(
            [
                *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
                *("--ip=127.0.0.1", f"--ServerApp.root_dir={root}", "--expose-app-in-browser"),
                *options,
                "--LabApp.news_url=None",
                "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
                "--LabApp.extension_manager=readonly",
            ],
            env=environment | folders,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            deadline = time.monotonic() + TIMEOUT
            while not list(home.glob("jpserver-*-open.html")):  # written once it listens
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("JupyterLab did not start")
                time.sleep(0.1)
            yield json.loads(next(home.glob("jpserver-*.json")).read_bytes())
        finally:
            process.terminate()
            process.wait()


@contextmanager
def jupyterlab(root, *options, password=None):
    """Yield a function that opens a notebook under `root`, and returns its page."""
    from playwright.sync_api import sync_playwright

    with server(root, *options) as info, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)

        def open_notebook(path):
            page = browser.new_page(viewport={"width": 1400, "height": 1000})
            page.set_default_timeout(TIMEOUT * 1000)
            workspace = f"lab/workspaces/{time.monotonic_ns()}"  # so that no earlier tab reopens
            page.goto(f"{info['url']}{workspace}/tree/{path}?token={info['token']}")
            if password:
                page.locator("#password_input").fill(password)
                page.keyboard.press("Enter")
            wait_for_kernel(page)
            return page

        yield open_notebook
        browser.close()


def wait_for_kernel(page):
    session = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"
    page.wait_for_function(f"{session}?.kernel?.status === 'idle'")


def wait_for_picture(page, slider):
    """Wait until the page's slider shows the caption of `slider`, and its exact pixels."""
    expected_caption = slider.caption.get_text()
    load = "bytes => Object.assign(new Image(), {src: URL.createObjectURL(new Blob([bytes]))})"
    image = f"({load})(Uint8Array.from({list(slider.image.value)}))"
    expected_pixels = page.evaluate(f"({PIXELS})({image})")
    for _ in range(300):
        caption = page.locator("[data-drawn-state]").text_content()
        pixels = page.locator("img.widget-image").evaluate(PIXELS)
        if (caption, pixels) == (expected_caption, expected_pixels):
            return
        page.wait_for_timeout(100)
    raise AssertionError(f"expected the picture for {expected_caption!r}, got that for {caption!r}")


def save(page):
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")


def run_all(page):
    """Choose Run All Cells from the menu, and wait until the last cell has run."""
    page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator("#jp-mainmenu-run").get_by_text("Run All Cells", exact=True).click()
    last_prompt = page.locator(".jp-CodeCell .jp-InputPrompt").last
    last_prompt.filter(has_text=re.compile(r"\d")).wait_for()
