"""The files of a results folder that follow from its store."""

from lesionkit.models.card import Card
from lesionkit.study.folder import ResultsFolder


def write_folder_report(folder: ResultsFolder, card: Card | None) -> None:
    from lesionkit.report.write import Entry, write_report

    entries = (Entry(stored.image, stored.result, stored.figure, stored.review) for stored in folder)
    write_report(folder.path, entries, card, folder.record)
