"""What every patch format is read into."""

from dataclasses import dataclass, field

from axiom_tui.model.errors import AxiomError, Code


@dataclass
class Hunk:
    number: int
    patch_line: int
    """Where it starts in the patch. Both count from 1."""
    noun: str = "hunk"
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """Those that `take` was given, each with its sign."""
    near: int | None = None
    """Among several matches, the one nearest to this index wins."""
    below: str | None = None
    """A line of the file, below which matching starts."""
    at_end: bool = False

    def __str__(self) -> str:
        return f"{self.noun} {self.number} (patch line {self.patch_line})"

    def take(self, line: str) -> None:
        """Add a line that starts with a space, `-` or `+`. An empty line is context."""
        self.lines.append(line or " ")
        if not line.startswith("+"):
            self.old.append(line[1:])
        if not line.startswith("-"):
            self.new.append(line[1:])

    def misfit(self, reason: str) -> AxiomError:
        return AxiomError(
            Code.PATCH_NO_MATCH, f"{self} {reason}", hunk=self.number, patchLine=self.patch_line
        )


def split_lines(text: str) -> list[str]:
    """Only LF ends a line: CR is content."""
    return text.removesuffix("\n").split("\n") if text else []


def is_hunk_line(line: str) -> bool:
    return line[:1] in ("", " ", "-", "+")


def bad_line(patch_line: int, reason: str) -> AxiomError:
    return AxiomError(Code.PATCH_FORMAT, f"patch line {patch_line} {reason}", patchLine=patch_line)


def bad_hunk(hunk: Hunk, reason: str) -> AxiomError:
    return AxiomError(
        Code.PATCH_FORMAT, f"{hunk} {reason}", hunk=hunk.number, patchLine=hunk.patch_line
    )
