"""The page's main path in Firefox, by touch: open a photo, draw its outline, measure it, and go back."""

import numpy as np
from firefox import firefox
from page_steps import circle

ANSWERED = '#workspace[aria-busy="false"]'


def test_the_main_path_by_touch(url, sample_file, tmp_path):
    def on_screen(points):
        a, d, e, f = tab.value("(({a, d, e, f}) => [a, d, e, f])(viewer.getScreenCTM())")
        return np.multiply(points, (a, d)) + np.array([e, f])

    (profile := tmp_path / "profile").mkdir()
    with firefox(profile, url, 820, 1180) as tab:
        assert "Take a photo" in tab.shown('[data-view="photos"] .drop')
        tab.choose(".drop input[capture]", sample_file)
        assert "Melanoma probability" in tab.shown("#verdict .headline")

        tab.tap('#tools label:has([value="draw"])')
        tab.shown('#viewer[data-tool="draw"]')
        tab.touch(*on_screen(circle(300, 250, 100)))
        assert "set by a person" in tab.shown(f"{ANSWERED}:has(#undo:enabled) #findings")

        tab.tap('#tools label:has([value="ruler"])')
        tab.shown('#viewer[data-tool="ruler"]')
        for point in on_screen([(100, 100), (500, 100)]):
            tab.touch(point)
        tab.tap("#ruler-dialog input")
        tab.type("8")
        tab.tap("#ruler-dialog .primary")
        assert "4.0 mm" in tab.shown(f"{ANSWERED}:has(#viewer-marks .ruler-end) #findings")
        tab.screenshot("firefox")

        # The second tap falls where the dialog's button is about to be.
        tab.value("document.getElementById('ruler-dialog').showModal()")
        place = tab.middle("#ruler-dialog [formnovalidate]")
        tab.value("document.getElementById('ruler-dialog').close()")
        tab.touch(on_screen([(60, 60)])[0])
        tab.touch(place)
        tab.tap("#ruler-dialog input")
        tab.tap("#ruler-dialog [formnovalidate]")

        tab.tap('[data-tab="compare"]')
        tab.shown("#compare")
        tab.value("history.back()")
        assert "4.0 mm" in tab.shown("#findings")
