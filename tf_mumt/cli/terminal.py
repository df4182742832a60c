"""All that a command prints, but for translations. A name or a text in it cannot command the terminal."""

import sys

from tf_mumt.printable import printable_lines


def show(result: object) -> None:
    sys.stdout.write(f"{printable_lines(str(result))}\n")
    sys.stdout.flush()


def tell(progress: object, end: str = "\n") -> None:
    sys.stderr.write(printable_lines(str(progress)) + end)
    sys.stderr.flush()


def notify(notice: object) -> None:
    tell(f"mumt: {notice}")
