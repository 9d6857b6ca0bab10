"""What a review changed in a results folder that is to be scored."""

from pathlib import Path

from lesionkit.analysis.result import Result
from lesionkit.errors import InputError
from lesionkit.study.folder import ResultsFolder, is_results_folder
from lesionkit.study.mask_files import may_replace
from lesionkit.study.records import mask_of
from lesionkit.study.stale import MARK, PICTURES, TABLE, stale_views


def before_review(folder: Path, corrections: bool, notes: list[str]) -> dict[str, Result]:
    """The method's own results, by photo, to score in place of what a person decided or edited.

    With `corrections` there are none, since the folder's table and masks are then scored as they are.
    """
    if not is_results_folder(folder):
        return {}
    reviewed = {
        stored.image: stored.original
        for stored in ResultsFolder(folder)
        if stored.decided or not may_replace(folder, folder / mask_of(stored.stem))
    }
    if corrections and {TABLE, PICTURES} & set(stale_views(folder)):
        raise InputError(f"{folder} does not show all of its corrections yet. See {folder / MARK}.")
    if reviewed:
        scored = (
            "as a person left them, so these are not the method's figures. An excluded photo is a miss."
            if corrections
            else "by the method's own results. --corrections scores a person's decisions instead."
        )
        notes.append(f"The reviewed photos of {folder} ({len(reviewed):,}) are scored {scored}")
    return {} if corrections else reviewed
