"""A student's first minutes, in JupyterLab in a real browser."""

import json
import secrets
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from tests.browser import open_browser
from tests.platforms import ENVIRONMENT, read, tagged, unzip

PATIENCE = 180  # seconds; the machine may be busy
SETTINGS = {
    # Keep every cell in the page, and ask nothing of the internet.
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false"},
}


@pytest.fixture
def browser():
    with open_browser() as opened:
        yield opened


@pytest.fixture
def lab(browser, release, tmp_path):
    """The address of the handout, in a JupyterLab started in the unzipped release."""
    folder, home = unzip(release / "student/hw1.zip", tmp_path) / "hw1", tmp_path / "home"
    for name, values in SETTINGS.items():
        path = home / f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    token = secrets.token_hex()
    places = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR"], str(home))
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    options += ["--LabApp.extension_manager=readonly", f"--IdentityProvider.token={token}"]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT | places) as server:
        try:
            deadline = time.monotonic() + PATIENCE
            while not list(home.glob("jpserver-*.html")):  # written after the .json
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            url = json.loads(next(home.glob("jpserver-*.json")).read_text())["url"]
            yield f"{url}lab/tree/hw1.ipynb?token={token}"
        finally:
            server.terminate()


def test_a_student_answers_checks_and_hands_in(browser, lab, hw1, tmp_path):
    notebook, first = read(tmp_path / "hw1/hw1.ipynb"), hw1.exercises[0]
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(lab)
    page.get_by_text("| Idle").wait_for()

    def run(cell, typed=None):
        shown = page.locator(".jp-Notebook .jp-Cell").nth(notebook.cells.index(cell))
        shown.locator(".cm-content").click()
        if typed:
            page.keyboard.press("ControlOrMeta+A")
            page.keyboard.insert_text(typed)
        page.keyboard.press("Control+Enter")
        return shown.locator(".jp-OutputArea")

    def sees(output, text):
        expect(output).to_contain_text(text, timeout=PATIENCE * 1000)

    stub, check = tagged(notebook, "exercise")[0], tagged(notebook, "check")[0]
    for cell in tagged(notebook, "setup") + tagged(notebook, "given"):
        if notebook.cells.index(cell) < notebook.cells.index(stub):
            run(cell)
    run(stub)
    sees(run(check), f"{first.name}: not attempted")
    run(stub, first.answer_cell())
    sees(run(check), f"{first.name}: passed")
    page.screenshot(path=tmp_path / "check.png")

    with page.expect_response(
        lambda response: response.request.method == "PUT" and "api/contents" in response.url
    ):
        page.keyboard.press("ControlOrMeta+S")
    sees(run(notebook.cells[-1]), f"1 of {len(hw1.exercises)} exercises pass")
    page.screenshot(path=tmp_path / "hand_in.png")
    assert (tmp_path / "hw1/hw1-submission.zip").is_file()
