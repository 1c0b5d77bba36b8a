"""Reading a change on the page: the one scroll, what counts as seen, groups, images and Markdown."""

import re

from playwright.sync_api import expect

from tests.repo import numbered
from tests.web.steps import EDITED, button, expect_current, file, number, places, write

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{0}"><script>alert(1)</script></svg>\n'


def test_two_thousand_files_are_one_scroll_of_which_few_are_loaded(repo, browse):
    for n in range(2000):
        repo.write(f"p{n // 50:02}/f{n:04}.txt", f"text {n}\n")
    page = browse()
    expect(page.locator(".file")).to_have_count(2000)
    page.keyboard.press("[")
    expect(page.get_by_text("text 1999")).to_be_in_viewport()
    expect(page.locator("#files [aria-current]")).to_be_in_viewport()
    page.mouse.move(700, 400)
    page.mouse.wheel(0, -300)
    expect(page.get_by_text("text 1998")).to_be_in_viewport()
    expect(page.get_by_text("text 0", exact=True)).to_have_count(0)
    assert page.locator(".shown").count() < 60
    page.keyboard.type("/f123")
    expect(page.locator("#files a:not([hidden])")).to_have_count(10)


def test_the_place_holds_through_edits_above_and_other_pages(repo, browse):
    for name in "abc":
        repo.write(f"{name}.txt", "".join(f"{name} {n}\n" for n in range(60)))
    page = browse(path="b.txt")
    line = page.get_by_text("b 30", exact=True)
    line.evaluate("line => line.scrollIntoView({block: 'center'})")
    before = line.bounding_box()["y"]
    repo.write("a.txt", numbered(200))
    expect(page.locator("#files")).to_contain_text("+200")
    page.click("#tabs >> text=Queue")
    page.click("#tabs >> text=Changes")
    expect(file(page).locator(".line.added")).to_have_count(200)
    assert abs(line.bounding_box()["y"] - before) < 2


def test_the_place_holds_in_a_long_hunk_that_is_edited(repo, browse):
    repo.write("a.txt", numbered(200))
    page = browse()
    line = page.get_by_text("line 120", exact=True)
    line.evaluate("line => line.scrollIntoView({block: 'center'})")
    before = line.bounding_box()["y"]
    repo.write("a.txt", numbered(200, l5="one\nmore"))
    expect(file(page).locator(".line.added")).to_have_count(201)
    assert abs(line.bounding_box()["y"] - before) < 2


def test_changed_text_is_found_and_folders_collapse(changed, browse):
    page = browse(viewport={"width": 1280, "height": 400})
    page.click("#files summary")
    expect(page.locator("#files >> text=b.py")).to_be_hidden()
    page.keyboard.type("/THIRD")
    expect(page.locator("#matches mark")).to_have_text(["third"])
    page.click("#matches a")
    expect(page.locator(".line.cursor")).to_contain_text("line 70 third")
    expect(page.locator(".line.cursor")).to_be_in_viewport()
    page.reload()
    page.wait_for_selector("body[data-ready]")
    expect(page.locator("#files >> text=b.py")).to_be_hidden()


def test_a_hunk_that_is_written_back_out_of_sight_is_new_and_unseen(changed, browse):
    changed.write("z.txt", numbered(300))
    page = browse(path="a.txt")
    before = changed.read("a.txt")
    button(file(page).locator(".hunk").first, "Reject").click()
    expect(file(page).locator(".hunk")).to_have_count(2)
    page.click("#files >> text=z.txt")
    expect(file(page).locator(".hunk").last).not_to_be_in_viewport()
    changed.write("a.txt", before)
    expect(file(page).locator(".hunk.fresh")).to_contain_text("first")
    button(page, "Approve").click()
    page.click("#dialog .primary")
    expect(page.locator("#toast")).to_contain_text("not seen")
    assert changed.added("a.txt") == [EDITED["l3"]]
    assert changed.hunks("z.txt")  # its end was never on the screen


def test_images_stand_side_by_side(repo, browse):
    repo.commit({"logo.svg": SVG.format(10)})
    repo.write("logo.svg", SVG.format(20))
    page = browse()
    page.wait_for_function("[...document.images].map(image => image.naturalWidth).join() === '10,20'")
    before, after = (image.bounding_box() for image in page.locator(".images img").all())
    assert before["y"] == after["y"] and before["x"] < after["x"]


def test_markdown_is_rendered_takes_comments_and_loads_nothing(repo, browse):
    table = "| a |\n|--:|\n| 1 |\n"
    repo.write("a.md", f"# Title\n\n![logo](logo.png) [here](/runs)\n<img src=x> *end*\n\n{table}\n```hunk\nx\n```\n")
    page = browse()
    button(page, "Show it rendered").click()
    expect(page.locator(".markdown h1")).to_have_text("Title")
    expect(page.locator(".document")).to_contain_text("<img src=x> end")
    expect(page.locator(".document :is(img, a, script, .hunk)")).to_have_count(0)
    number(page, 3, path="a.md").click()
    write(page, "Vague.")
    expect(page.locator(".document .remark")).to_contain_text("Vague.")
    assert places(repo) == [("a.md", "new", 3, 4, "Vague.")]


def test_a_group_is_read_once_and_its_hunks_are_folded(repo, browse):
    calls = {f"v{n}.py": f"def view{n}():\n    return render_template({n})\n" for n in range(4)}
    repo.commit(calls | {"kept.py": "render_template(9)\n", "w.py": "def pay():\n    return 1\n"})
    for path, text in calls.items():
        repo.write(path, text.replace("render_template", "render_page"))
    repo.write("w.py", "def pay():\n    return 2\n")
    page = browse()
    group = page.locator(".mechanical")
    expect(group.locator(".added mark")).to_have_text(["render_page"])
    expect(group.locator(".notice")).to_contain_text("kept.py:1")
    expect(file(page, "v1.py")).to_contain_text("Only mechanical changes")
    page.click("text=Show all 4 places")
    expect(group.locator("details .added")).to_have_count(4)
    page.click("text=Show all 4 places")
    page.keyboard.type("nn")
    expect(page.locator(".hunk.current > header code")).to_have_text("pay")
    page.keyboard.type("pa")
    expect(group).to_have_count(0)
    expect(page.locator(".hunk.current")).to_contain_text("return 2")
    assert repo.added() == ["    return 2"]


def test_moved_code_shows_only_what_differs_and_leads_to_its_other_end(repo, browse):
    moved = "def total(cart):\n" + "".join(f"    part{n} = cart.price({n}) * {n + 7}\n" for n in range(12))
    repo.commit({"a.py": f"import os\n\n\n{moved}", "b.py": "import sys\n"})
    repo.write("a.py", "import os\n")
    repo.write("b.py", "import sys\n\n\n" + moved.replace("* 12", "* 99"))
    page = browse(path="b.py")
    arrived = file(page, "b.py")
    expect(arrived.locator(".moved mark")).to_have_text(["12", "99"])
    arrived.locator(".moved .added i").click()
    write(page, "Why 99?")
    assert places(repo) == [("b.py", "new", 10, 10, "Why 99?")]
    expect(arrived.locator(".remark")).to_contain_text("Why 99?")
    expect(arrived).not_to_contain_text("part3")
    arrived.get_by_role("link", name=re.compile("moved here from a.py:4")).click()
    expect(file(page, "a.py").locator(".moved.cursor")).to_contain_text("moved to b.py:4")
    button(arrived, "Show its lines").click()
    expect(arrived).to_contain_text("part3")


def test_selected_lines_take_a_verdict(repo, browse):
    repo.write("a.txt", numbered(6))
    page = browse()
    number(page, 1).drag_to(number(page, 2))
    button(page, "Accept these lines").click()
    expect(page.locator(".hunk .added")).to_have_count(4)
    page.keyboard.type("njJx")
    expect(page.locator("#toast")).to_contain_text("Rejected")
    assert repo.read("a.txt") == "line 1\nline 2\nline 3\nline 6\n"


def test_with_everything_on_a_comment_stands_under_its_removed_line(changed, browse):
    changed.write("a.txt", "added\n" * 30 + changed.read("a.txt"))
    changed.run("accept", *(hunk["id"] for hunk in changed.hunks("a.txt")[:-1]))
    page = browse(path="a.txt")
    button(page, "Everything").click()
    for line in (40, 70):  # one accepted, one not
        number(page, line, ".removed").click()
        write(page, f"About {line}")
        above = page.locator(f".row:has(+ .remarks:has-text('About {line}'))")
        expect(above.locator(".removed code")).to_have_text(f"line {line}")


def test_a_link_finds_its_comment_in_a_split_diff(changed, browse):
    changed.comment("a.txt:70")
    page = browse(viewport={"width": 1280, "height": 400})
    button(page, "Split").click()
    page.click("#tabs >> text=Comments")
    page.click("a.place")
    expect(page.locator(".split .remark.cursor")).to_be_in_viewport()
    expect_current(page, "a.txt")


def test_a_draft_follows_a_rename_and_is_saved_after_a_restart_and_an_edit(changed, browse, serve):
    page = browse()
    with page.expect_response(re.compile("keep_text")):
        number(page, 40).click()
    page.keyboard.type("Keep me")
    changed.git("mv", "a.txt", "renamed.txt")
    expect(file(page, "renamed.txt").locator(".diff .composer textarea")).to_have_value("Keep me")
    page.served.stop()
    changed.write("renamed.txt", "one\n" + changed.read("renamed.txt"))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(serve("--no-open", "--port", str(page.served.port)).url)
    button(page, "Add to queue").click()
    expect(page.locator(".remark")).to_be_visible()
    assert places(changed) == [("renamed.txt", "new", 41, 41, "Keep me")]


def test_nothing_is_seen_in_a_hidden_tab(changed, serve, browser):
    served = serve()
    with browser.new_page() as page:
        page.add_init_script("Object.defineProperty(document, 'hidden', {value: true})")
        page.goto(served.url)
        page.wait_for_selector("body[data-ready] .hunk")
        page.wait_for_timeout(1000)
    assert "4 hunks that I have not seen" in served.get("/part/approve")


# Each piece of text whose contrast is under WCAG's 4.5, against all the backgrounds behind it.
FAINT_TEXT = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (colours) => {
    for (canvas.fillStyle of colours) canvas.fillRect(0, 0, 1, 1);
    const pixel = [...canvas.getImageData(0, 0, 1, 1).data];
    const [red, green, blue] = pixel.map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const behind = (it) => (it ? [...behind(it.parentElement), getComputedStyle(it).backgroundColor] : []);
  const hasText = (it) => it.checkVisibility() && [...it.childNodes].some((node) => node.data?.trim());
  return [...document.querySelectorAll("body *")].filter(hasText).flatMap((element) => {
    const ratio = luminance(behind(element)) / luminance([...behind(element), getComputedStyle(element).color]);
    return Math.max(ratio, 1 / ratio) < 4.5 ? [`${element.className} ${element.textContent} ${ratio}`] : [];
  });
}"""


def test_all_text_has_enough_contrast(repo, browse):
    repo.commit({"a.py": "import os\n\nclass A: x = 1  # one\ndef f(): return 'a'\n"})
    repo.write("a.py", "import os\n\nclass B: x = 2  # two\ndef g(): yield eval('b')\n")
    repo.comment("a.py:3")
    page = browse()
    page.keyboard.type("nJ")
    expect(page.locator(".selected").first).to_be_visible()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(FAINT_TEXT) == []
