"""How a batch is going, and how it went."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from lesionkit.batch.inputs import Listing
from lesionkit.datasets.names import listed

_SHOWN_ERRORS = 10


@dataclass
class Summary:
    """`notices` are known before the first photo; `remarks` gathers photos' names under what befell them."""

    total: int
    passed_over: Counter[str]
    unreadable_folders: list[str]
    notices: list[str] = field(default_factory=list)
    statuses: Counter[str] = field(default_factory=Counter)
    reused: int = 0
    errors: dict[str, str] = field(default_factory=dict)
    remarks: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    closing: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, listing: Listing) -> Summary:
        return cls(len(listing.paths), listing.passed_over, listing.unreadable_folders)

    def afresh(self) -> Summary:
        return Summary(self.total, self.passed_over, self.unreadable_folders, self.notices)

    @property
    def done(self) -> int:
        return self.statuses.total()

    @property
    def all_read(self) -> bool:
        return not (self.errors or self.unreadable_folders)

    def count(self, image: str, status: str, message: str = "", *, reused: bool = False) -> None:
        self.statuses[status] += 1
        self.reused += reused
        if status == "error":
            self.errors[image] = message

    def lines(self) -> list[str]:
        """In plain words, without the notices."""
        statuses = ", ".join(f"{count:,} {status}" for status, count in self.statuses.most_common())
        lines = [f"{counted(self.done, 'photo')}: {statuses}."]
        if self.reused:
            lines.append(f"Unchanged since the last run, and not done again: {self.reused:,}.")
        if self.passed_over:
            lines.append(
                f"Passed over: {', '.join(counted(n, kind) for kind, n in self.passed_over.items())}."
            )
        lines += listed(self.unreadable_folders, "Folders that could not be searched")
        lines += [f"{image}: {message}" for image, message in list(self.errors.items())[:_SHOWN_ERRORS]]
        lines += listed(list(self.errors)[_SHOWN_ERRORS:], "More photos that could not be read")
        for what, images in self.remarks.items():
            lines += listed(images, what)
        return lines + self.closing


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
