"""What a person does on the page, for its tests."""

import re

import numpy as np
from playwright.sync_api import expect

TABLET = {"viewport": {"width": 820, "height": 1180}, "has_touch": True, "is_mobile": True}
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
TURN = np.linspace(0, 2 * np.pi, 40)


def open_photo(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose photos").click()
    chooser.value.set_files(path)
    expect(fact(page, "Area")).to_be_visible()


def fact(page, name):
    return page.locator("#findings tr", has=page.locator("th", has_text=name)).locator("b")


def number(page, name):
    return float(re.sub(r"[^\d.]", "", fact(page, name).inner_text()))


def answered(page, action):
    """Do something that asks the server, and wait until its answer is shown."""
    with page.expect_response(re.compile("/(page|review)/")):
        action()
    expect(page.locator("#workspace")).to_have_attribute("aria-busy", "false")


def on_screen(page, points):
    a, d, e, f = page.evaluate("() => (({a, d, e, f}) => [a, d, e, f])(viewer.getScreenCTM())")
    return (np.asarray(points, float) * (a, d) + (e, f)).tolist()


def stroke(page, points):
    first, *rest = on_screen(page, points)
    page.mouse.move(*first)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point)
    page.mouse.up()


def drag(page, points):
    answered(page, lambda: stroke(page, points))


def circle(x, y, radius):
    return np.column_stack([x + radius * np.cos(TURN), y + radius * np.sin(TURN)])


def download(page, kind):
    with page.expect_download() as started:
        page.get_by_role("button", name=f"Download the {kind}").click()
    return started.value
