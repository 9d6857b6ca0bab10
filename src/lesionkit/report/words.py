"""One result in a few plain lines."""

from lesionkit.analysis.result import WARNINGS, Result
from lesionkit.diagnose.diagnosis import NAMES, Diagnosis
from lesionkit.measure.measurements import Measurements
from lesionkit.report.render import colour_name, percent, quantity

_SHOWN_DIAGNOSES = 3
_SUSPICIOUS = {
    True: "yes",
    False: "no; this does not exclude cancer, and a lesion that changes must still be seen",
    None: "not judged, as this classifier has no threshold; a low figure does not exclude cancer",
}


def describe(image: str, result: Result) -> list[str]:
    facts: dict[str, str] = {}
    if result.measurements:
        facts |= _measured(result.measurements)
    if result.scale and result.measurements:
        facts["Scale"] = f"{result.scale.mm_per_pixel:.4g} mm per pixel ({result.scale.source})"
    if ruler := result.ruler:
        ticks = f"{len(ruler.ticks)} ticks, {'' if ruler.sure else 'perhaps '}{ruler.spacing_mm:g} mm apart"
        facts["Ruler"] = f"{ticks}: {ruler.mm_per_pixel:.4g} mm per pixel" + ", not used" * (
            result.scale != ruler.scale or not ruler.sure
        )
    if result.photo_kind and result.measurements:
        facts["Photo"] = result.photo_kind
    if result.outline_confidence is not None:
        facts["Outline"] = f"confidence {result.outline_confidence:.2f}"
    if result.status == "ok":
        facts |= _diagnosed(result.diagnosis)
    return [
        f"{image}: {result.status}" + (f". {result.message}" if result.message else ""),
        *(f"  {name:<12}{fact}" for name, fact in facts.items()),
        *(f"  {'Warning':<12}{WARNINGS.get(code, code)}" for code in result.warnings),
        *([f"  {'Advice':<12}{result.advice}"] if result.advice else []),
    ]


def _measured(m: Measurements) -> dict[str, str]:
    if m.diameter_mm is None or m.area_mm2 is None:
        size = f"{quantity(m.diameter_px)} px across, area {quantity(m.area_px)} px (no scale)"
    else:
        size = f"{quantity(m.diameter_mm)} mm across, area {quantity(m.area_mm2)} mm²"
    facts = {
        "Size": "at least " * m.cut_off + size,
        "Asymmetry": f"{m.asymmetry} of 2",
        "Border": f"{m.border} of 8",
    }
    if m.colors:
        facts["Colours"] = ", ".join(map(colour_name, m.colors))
    if m.stolz_score is not None:
        facts["Stolz score"] = f"{m.stolz_score:.1f}"
    return facts


def _diagnosed(diagnosis: Diagnosis | None) -> dict[str, str]:
    if diagnosis is None:
        return {"Melanoma": "probability withheld"}
    facts = {"Melanoma": f"probability {percent(diagnosis.melanoma_probability)}"}
    if diagnosis.probabilities:
        likeliest = sorted(diagnosis.probabilities.items(), key=lambda item: -item[1])[:_SHOWN_DIAGNOSES]
        facts["Likeliest"] = ", ".join(f"{NAMES[name]} {percent(share)}" for name, share in likeliest)
    facts["Suspicious"] = _SUSPICIOUS[diagnosis.suspicious]
    return facts
