"""The files of a new run, each with what it is taken for."""

from dataclasses import replace
from pathlib import Path

from tui import backend
from tui.backend import Guess, MumtError, Settings


class FileSet:
    def __init__(self) -> None:
        self.guesses: list[Guess] = []
        self.wanted: list[str] = []  # the languages that the user named; with none, all count

    @property
    def languages(self) -> list[str]:
        return self.wanted or list(
            dict.fromkeys(tag for each in self.guesses if each.kind for tag in each.languages)
        )

    def add(self, found: list[Guess]) -> None:
        """A folder's files that are listed already keep their corrections; one file may be added again."""
        listed = {guess.path for guess in self.guesses} if len(found) > 1 else set()
        self.guesses += [guess for guess in found if guess.path not in listed]

    def correct(self, index: int, new: Guess, partner: int | None = None) -> None:
        """`partner` is a file that translates it line by line; it brings the rest of its own set."""
        left = [at for at in self.set_of(index) if at != index]
        joined = [] if partner is None else sorted({*self.set_of(partner), index})
        self.guesses[index] = replace(new, partners=())
        if left and left[0] not in joined:
            self._align(left, new if new.kind in (None, "text") and len(left) == 1 else self.guesses[left[0]])
        self._align(joined, new)

    def set_of(self, index: int) -> list[int]:
        one = self.guesses[index]
        return [at for at, other in enumerate(self.guesses) if at == index or one.is_aligned_with(other)]

    def _align(self, members: list[int], like: Guess) -> None:
        paths = {at: self.guesses[at].path for at in members}
        for at in members:
            partners = tuple(path for other, path in paths.items() if other != at)
            self.guesses[at] = replace(self.guesses[at], kind=like.kind, partners=partners)

    def unnamed_beside(self, index: int) -> list[int]:
        """The other files of text in its folder whose language is unknown."""
        folder = self.guesses[index].path.parent
        return [
            at
            for at, each in enumerate(self.guesses)
            if at != index and each.path.parent == folder and each.kind == "text"
            if not (each.languages or each.choices)
        ]

    def data(self) -> Settings:
        return backend.data_settings(self._in_wanted_languages())

    def states(self) -> list[tuple[bool, str]]:
        """For each file that is not used: whether the user must see to it, and why."""
        kept = self._in_wanted_languages()
        used = {id(side) for entry in backend.entries(kept) for side in entry.sides}
        return [(False, "") if id(own) in used else self._unused(at) for at, own in enumerate(kept)]

    def _unused(self, index: int) -> tuple[bool, str]:
        guess = self.guesses[index]
        tags = [tag for at in self.set_of(index) for tag in self.guesses[at].languages]
        if not guess.kind:
            return False, ""
        if not guess.languages:
            return True, "name its language" + "s" * bool(guess.choices)
        if unwanted := [tag for tag in tags if tag not in self.languages]:
            return False, f"{' '.join(unwanted)} is not wanted"
        if len(set(tags)) < len(tags):
            return True, "same language twice"
        if guess.partners:
            return False, "waits for its partner"
        return True, "name another language" if guess.choices else "choose its translation"

    def blamed(self, error: MumtError) -> int | None:
        """The file that an error is about."""
        kept, counts = self._in_wanted_languages(), dict[str, int]()
        sides: list[Guess] = []
        for entry in backend.entries(kept):
            counts[entry.setting] = number = counts.get(entry.setting, -1) + 1
            setting = f"{error.setting}."
            if setting.startswith(f"{entry.setting}.{number}.") or setting == f"{entry.setting}.":
                sides += entry.sides
        named = [side for side in sides or kept if error.file and _covers(side.path, Path(error.file))]
        culprit = next(iter(named or sides), None)
        return next((at for at, own in enumerate(kept) if own is culprit), None)

    def _in_wanted_languages(self) -> list[Guess]:
        wanted = self.languages
        return [
            replace(
                guess,
                languages=tuple(tag for tag in guess.languages if tag in wanted),
                columns={tag: column for tag, column in guess.columns.items() if tag in wanted},
            )
            for guess in self.guesses
        ]


def _covers(path: Path, file: Path) -> bool:
    """Whether a file, a folder or a glob stands for this file."""
    return file.is_relative_to(path) or file.match(str(path))
