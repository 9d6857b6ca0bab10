"""ISIC 2018's seven diagnoses, which count invasive squamous cell carcinoma as AKIEC."""

from collections.abc import Mapping

SEVEN = ("mel", "nv", "bcc", "akiec", "bkl", "df", "vasc")


def scc_as_akiec(shares: Mapping[str, float]) -> dict[str, float]:
    """Probabilities or priors by diagnosis, with that of `scc`, if any, added to that of `akiec`."""
    merged = dict(shares)
    if "scc" in merged:
        merged["akiec"] = merged.get("akiec", 0.0) + merged.pop("scc")
    return merged
