"""The Temporal UI, in headless Chromium. Set STRIXUP_SCREENSHOT to keep a picture for the docs."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from engines import cluster, finished
from harness import eventually

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture
def page():
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[LOOPBACK_ONLY]
        )
        tab = browser.new_page(viewport={"width": 1400, "height": 1000})
        tab.set_default_timeout(90_000)
        yield tab
        browser.close()


def metadata(page):
    """The UI renders each piece of Markdown in a frame of its own."""
    page.wait_for_timeout(200)
    return " ".join(frame.locator("body").inner_text() for frame in page.frames[1:])


def test_a_parked_run_says_why_is_resumed_from_the_ui_and_reads_as_step_node_and_change(
    new_lab, strixup, page, tmp_path
):
    lab = new_lab("--no-serving")
    lab.nodes[1]("sudo mkdir -p /etc/default/grub.d/zz-strixup.cfg")
    file = cluster(lab, tmp_path, "attic", "modules: [kernel]\n")
    parked = strixup.json("apply", file, "--yes", expect=3)
    finding = parked["outstanding"][0]

    page.goto(parked["ui"])
    page.get_by_role("tab", name="User Metadata").click()
    for words in ("apply attic", "Parked.", finding["problem"], finding["remedy"]):
        eventually(lambda words=words: words in metadata(page), what=f"the UI to say {words!r}")

    lab.nodes[1]("sudo rmdir /etc/default/grub.d/zz-strixup.cfg")
    page.get_by_role("button", name="More Actions").click()
    page.get_by_role("menuitem", name="Send a Signal").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Select a signal").click()
    page.get_by_role("option", name="resume").click()
    dialog.get_by_role("button", name="Submit").click()
    eventually(lambda: strixup("status", file, expect=None).returncode == 0, what="the signal")
    assert finished(strixup, file)["state"] == "done"

    # The run's second child has made the changes that were left.
    page.goto(parked["ui"].partition("/workflows/")[0] + "/workflows")
    page.get_by_role("link", name="attic/1-apply/2-steps").click()
    page.get_by_role("tab", name="Timeline").click()
    labels = page.locator("svg text")
    for call in ("kernel.arguments.*node2: Write /etc/default/grub.d", "node.*node1: reboot"):
        expect(labels.filter(has_text=re.compile(call, re.DOTALL)).first).to_be_attached()
    if picture := os.environ.get("STRIXUP_SCREENSHOT"):
        page.set_viewport_size({"width": 1400, "height": 1200})
        page.screenshot(path=picture)

    strixup("history", file, "--report", tmp_path / "run.html")
    page.goto((tmp_path / "run.html").as_uri())
    expect(page.locator(".chart .reboot")).to_have_count(2)
