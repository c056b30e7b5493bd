"""The real command, driven through a real browser."""

import shutil
from contextlib import contextmanager

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import scorecard
from benchmarks.data import TARGET, book
from tests.export.programs import require

FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync"
)
expect.set_options(timeout=30_000)


@pytest.fixture
def editing(process):
    """Opens a config's editor. No script may fail, and nothing may be asked of another server."""
    chromium = require(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")

    @contextmanager
    def opened(config):
        with process("edit", config, "--no-browser") as server, sync_playwright() as playwright:
            try:
                address = next(line.split()[-1] for line in server.stdout if "http://" in line)
                assert {each.laddr.ip for each in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}
                browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS.split())
                page, errors, asked = browser.new_page(viewport={"width": 1366, "height": 768}), [], []
                page.on("pageerror", lambda error: errors.append(error))
                page.on("request", lambda request: asked.append(request.url))
                page.goto(address)
                yield page
                assert not errors and all(url.startswith(address.partition("?")[0]) for url in asked)
            finally:
                server.terminate()

    return opened


def said(page, words):
    expect(page.get_by_role("status")).to_contain_text(words)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def open_screen(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def open_feature(page, name):
    page.locator("aside a", has_text=name).click()
    expect(page.locator(".work h2")).to_have_text(name)


def drag(page, handle, pixels):
    box = handle.bounding_box()
    page.mouse.move(box["x"] + 6, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + 6 + pixels, box["y"] + 8, steps=3)
    page.mouse.up()


def cuts(page):
    return [float(text) for text in page.get_by_role("slider").all_inner_texts()]


def test_an_analyst_edits_saves_and_runs(config, editing, command, tmp_path):
    config.write_text(config.read_text().replace("features:\n", "features:\n  income: {cuts: [2000, 4000]}\n"))
    with editing(config) as page:
        open_feature(page, "income")
        drag(page, page.get_by_role("slider", name="Cut 1"), 90)
        said(page, "moved the cut at 2000 to")
        expect(page.locator("#figures .up, #figures .down").first).to_be_visible()
        page.get_by_role("slider", name="Cut 2").press("ArrowRight")
        said(page, "moved the cut at 4000 to")
        moved = cuts(page)
        assert 2000 < moved[0] < 4000 < moved[1]
        page.locator(".strip").click(position={"x": 80, "y": 10})
        said(page, "added a cut at")
        page.get_by_role("slider", name="Cut 1").press("Delete")
        said(page, "removed the cut at")
        page.get_by_label("Add a cut at").fill("1000000")
        page.keyboard.press("Enter")
        said(page, "No training row is in 1000000 or more")
        page.keyboard.press("Control+z")
        said(page, "removed the cut at")
        page.reload()
        said(page, "removed the cut at")
        assert cuts(page) == moved
        page.get_by_role("button", name="Redo").click()
        said(page, "added a cut at 1000000")
        page.get_by_role("button", name="Remove cut 3").click()
        said(page, "removed the cut at 1000000")
        page.get_by_label("Place Missing").select_option(label="Worst points")
        said(page, "placed the missing bin")
        page.get_by_label("Reason").fill("A blank must not pay")

        open_feature(page, "debt")
        page.get_by_label("Place Special -1").select_option(label="With Missing")
        said(page, "placed the special bin -1")
        expect(page.get_by_label("Place Special -1")).to_have_value("With Missing")
        page.get_by_label("Trend").select_option(label="Risk rises")
        said(page, "set the trend to ascending")
        page.get_by_role("button", name="By period").click()
        expect(page.locator("#periods")).to_contain_text("2023-12")

        open_feature(page, "region")
        page.locator(".chip", has_text="west").drag_to(page.locator(".under"))
        said(page, "moved west to a bin of its own")
        page.locator(".chip", has_text="south").drag_to(page.locator(".chip", has_text="west"))
        said(page, "moved south to another bin")
        page.locator(".chip", has_text="south").press("ArrowDown")
        said(page, "moved south to a bin of its own")
        page.get_by_role("button", name="Swap…").click()
        page.get_by_role("button", name="Swap in noise").click()
        said(page, "Swapped region for noise")
        page.get_by_role("button", name="Drop", exact=True).click()
        said(page, "Dropped noise")
        open_screen(page, "Candidates")
        page.get_by_role("button", name="Add region").click()
        said(page, "Added region")
        open_screen(page, "Cut-off")
        line = page.get_by_role("slider", name="Cut-off")
        start = int(line.inner_text())
        drag(page, line, -60)
        said(page, f"Moved the cut-off from {start} to")
        dragged = int(line.inner_text())
        line.press("ArrowLeft")
        said(page, f"Moved the cut-off from {dragged} to {dragged - 1}")
        page.keyboard.press("Control+s")
        page.get_by_role("dialog").get_by_label("debt").fill("Risk must rise with debt")
        page.get_by_role("button", name="Save the config").click()
        said(page, "Saved")
        open_screen(page, "Card")
        expect(page.locator(".cards .panel")).to_have_count(3)
        shown = {
            panel.get_by_role("link").inner_text(): [
                int(cell.split()[-1]) for cell in panel.locator(".points").all_inner_texts()
            ]
            for panel in page.locator(".cards .panel").all()
        }
    assert command("run", config).exit_code == 0
    card = scorecard.load(tmp_path / "out" / "latest")
    assert shown == {
        item.name: [points for points, unused in zip(item.points, item.falls_back, strict=True) if not unused]
        for item in card.characteristics
    }
    assert card.cutoff == dragged - 1 < start - 1
    for words in ("why: A blank must not pay", "why: Risk must rise with debt", "# no bureau record"):
        assert words in config.read_text()


def test_a_wide_table_is_searched_and_sorted_and_its_names_stay_text(config_for, editing):
    name, level = "<i>town</i> & <img src=x>", "<b>A</b>"
    frame = book(600, 130).rename(columns={TARGET: "bad"})
    frame[name] = frame["bad"].where(frame.index % 3 == 0, frame.index % 2).map({0: level, 1: "</td>&amp;"})
    with editing(config_for(frame)) as page:
        open_screen(page, "Candidates")
        rows = page.locator("#candidates tbody tr")
        expect(rows).to_have_count(100)
        page.get_by_role("button", name="IV train").click()
        page.get_by_role("button", name="Show more").click()
        ivs = [float(text) for text in rows.locator("td:nth-child(3)").all_inner_texts()]
        assert len(ivs) == 131 and ivs == sorted(ivs, reverse=True)
        page.get_by_label("Search").fill("TOWN")
        expect(rows).to_have_count(1)
        rows.get_by_role("link").click()
        expect(page.locator(".work h2")).to_have_text(name)
        assert sorted(page.locator("#fine .xtick").all_text_contents()) == ["</td>&amp;", level]
        expect(page.locator("#bins")).to_contain_text(level)
        assert page.locator("img, #bins b, h2 i").count() == 0


@pytest.fixture
def regions(config):
    """Each region in a bin of its own."""
    groups = "features:\n  region: {frozen: true, groups: [[north], [south], [east], [west]]}\n"
    config.write_text(config.read_text().replace("features:\n", groups + "  income: {frozen: true}\n"))
    return config


def groups(page):
    return [cell.locator(".chip").all_inner_texts() for cell in page.locator(".chips").all()]


def test_the_keyboard_keeps_its_place_and_makes_only_the_edits_meant(regions, editing):
    with editing(regions) as page:
        open_feature(page, "region")
        first, second, third, fourth = groups(page)
        page.get_by_label("Merge bin 1").focus()
        for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):  # open the list, pass one bin, take the next
            page.keyboard.press(key)
        said(page, "merged two bins")
        assert sorted(map(sorted, groups(page))) == sorted([sorted(first + third), second, fourth])

        open_screen(page, "Candidates")
        page.get_by_role("button", name="Add noise").press("Enter")
        expect(page.get_by_role("button", name="Drop noise")).to_be_focused()

        open_screen(page, "Cut-off")
        line = page.get_by_role("slider", name="Cut-off")
        start = int(line.inner_text())
        line.press("ArrowLeft")
        page.keyboard.press("Control+s")
        expect(page.get_by_role("dialog")).to_contain_text(f"cutoff: {start - 1}")


def test_an_edit_made_during_a_refit_goes_to_the_bin_that_was_on_screen(regions, editing):
    with editing(regions) as page:
        open_feature(page, "region")
        first, second, third, fourth = groups(page)
        held = []
        page.route("**/api/edit?*", lambda route: held.append(route), times=1)
        page.locator(".chip", has_text=first[0]).press("ArrowDown")
        page.locator(".chip", has_text=fourth[0]).press("ArrowUp")
        held[0].continue_()
        said(page, f"moved {fourth[0]}")
        assert sorted(map(sorted, groups(page))) == sorted([sorted(first + second), sorted(third + fourth)])
