"""The widget in JupyterLab, and the report, in a real Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from urllib.parse import urlsplit

import nbformat
import psutil
import pytest
from helpers import articles, write_jsonl

import taojin
from taojin.analysis.review.labels import Labels

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
FLAGS = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
PATIENCE = 45  # seconds, for a busy machine
PHONE = "13812345678"
SETTINGS = {
    "@jupyter-widgets/jupyterlab-manager/plugin": {"saveState": True},
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture
def page():
    """A page that notes its requests and errors. A request for another machine is noted and never sent."""
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=[f"--{flag}" for flag in FLAGS.split()])
        page = browser.new_page(viewport={"width": 1200, "height": 1000})
        page.set_default_timeout(PATIENCE * 1000)
        playwright.expect.set_options(timeout=PATIENCE * 1000)
        page.urls, page.errors = [], []
        page.route(is_remote, lambda route: route.abort())
        page.on("request", lambda request: page.urls.append(request.url))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        yield page
        browser.close()


def is_remote(url):
    return urlsplit(url).hostname not in (None, "127.0.0.1")


def until(found):
    deadline = time.monotonic() + PATIENCE
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook in a JupyterLab of our own."""
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_SETTINGS_DIR", "IPYTHONDIR")
    home, token = tmp_path / "home", secrets.token_hex()
    for name, values in SETTINGS.items():
        (home / name).parent.mkdir(parents=True)
        (home / f"{name}.jupyterlab-settings").write_text(json.dumps(values))
    options = "--no-browser --allow-root --ip=127.0.0.1 --port=0 --LabApp.extension_manager=readonly"
    quiet = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [sys.executable, "-m", "jupyterlab", *options.split(), *quiet]
    environment = os.environ | dict.fromkeys(homes, str(home)) | {"JUPYTER_TOKEN": token}
    with (tmp_path / "lab.log").open("w") as log:
        server = subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=log, stderr=log)

    def address(notebook):
        about = until(lambda: "".join(path.read_text() for path in home.glob("jpserver-*.json")))
        return f"http://127.0.0.1:{json.loads(about)['port']}/doc/tree/{notebook}?token={token}"

    yield address
    for process in [*psutil.Process(server.pid).children(recursive=True), server]:
        process.kill()
    server.wait()


def test_marking_by_keyboard(lab, page, tmp_path):
    texts = [f"<img src=x onerror=alert(1)>电话{PHONE}。{text}" for text in articles()[:4]]
    source = write_jsonl(tmp_path / "in.jsonl", [{"text": text} for text in texts])
    taojin.clean(source, tmp_path / "run", only="safety", workers=1)
    code = [f'import taojin\ntaojin.review("run", by="li", personal={kind}).widget()' for kind in (False, True)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, code)), metadata=kernel)
    nbformat.write(notebook, saved := tmp_path / "a.ipynb")

    page.goto(lab("a.ipynb"))
    page.get_by_role("button", name="| Idle").wait_for()
    page.locator(".jp-Cell .cm-content").first.click()
    page.keyboard.press("Shift+Enter")
    widget = page.locator(".taojin-review").first
    playwright.expect(widget).to_contain_text("0 of 4 marked · item 1")
    playwright.expect(widget).to_contain_text("<img src=x onerror=alert(1)>电话<PHONE>")
    widget.locator(".pane").click()
    steps = [("d", 1, 2), ("d", 2, 3), ("u", 1, 2), ("Shift+K", 2, 3), ("ArrowRight", 2, 4), ("ArrowLeft", 2, 3)]
    for key, marked, item in steps:
        page.keyboard.press(key)
        playwright.expect(widget).to_contain_text(f"{marked} of 4 marked · item {item}")
        assert len(Labels(tmp_path / "labels").standing) == marked
    for key in "xbbm":  # JupyterLab's cut, insert, and turn into Markdown
        page.keyboard.press(key)
    assert [people["li"].label for people in Labels(tmp_path / "labels").standing.values()] == ["drop", "keep"]

    page.locator(".jp-Cell .cm-content").last.click()
    page.keyboard.press("Control+Enter")
    private = page.locator(".taojin-review").nth(1)
    playwright.expect(private.locator("mark").first).to_have_text(PHONE)
    private.get_by_role("button", name="Personal 个人信息").click()
    playwright.expect(private).to_contain_text("1 of 4 marked")
    page.screenshot(path=tmp_path / "widget.png")
    page.keyboard.press("Control+s")
    until(lambda: page.wait_for_timeout(50) or "widget-state" in saved.read_text())
    assert [cell.source for cell in nbformat.read(saved, 4).cells] == code
    for path in (saved, tmp_path / "lab.log", tmp_path / "labels/li.jsonl"):
        assert PHONE not in path.read_text()
    assert not list(filter(is_remote, page.urls))


def test_the_report_opens_offline(page, sample_run, tmp_path):
    page.context.set_offline(True)
    page.goto(report := sample_run.folder.report.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    page.screenshot(path=tmp_path / "report.png")
    assert f"{sample_run.counts.kept:,}" in page.inner_text("body")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert [url for url in page.urls if not url.startswith("data:")] == [report]
    assert page.errors == []
