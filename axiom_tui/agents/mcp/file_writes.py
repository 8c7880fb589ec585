"""The files of an `axiom_write` call, as a plan."""

from dataclasses import dataclass
from posixpath import basename
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from axiom_tui.engine.compile import Compiled
from axiom_tui.engine.sources import require_inline_size
from axiom_tui.model.bundle import Bundle, decode_base64
from axiom_tui.model.change import Version, Versions
from axiom_tui.model.digests import ABSENT
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_INLINE_BYTES
from axiom_tui.model.paths import FAULT_TEXT, path_faults, require_writable_paths
from axiom_tui.model.wire import Mode, Omittable, Text, Wire
from axiom_tui.review.drafting import File, compile_draft, draft_of
from axiom_tui.store.tree import Tree


class FileWrite(Wire):
    path: Annotated[Text, Field(description="Relative to the root, with forward slashes.")]
    content: Annotated[Omittable[Text], Field(description="The whole file, up to 256 KiB.")] = None
    encoding: Literal["utf8", "base64"] = "utf8"
    op: Literal["write", "delete"] = "write"
    mode: Annotated[Omittable[Mode], Field(description="By default a file keeps its mode.")] = None

    @model_validator(mode="after")
    def _content_unless_deleting(self) -> Self:
        if (self.content is None) != (self.op == "delete"):
            raise ValueError("a delete has no content, and a write needs it")
        return self


@dataclass(frozen=True)
class WriteRequest:
    files: dict[str, File | None]
    intent: str
    profile: str

    @classmethod
    def of(cls, writes: list[FileWrite], intent: str, profile: str | None) -> Self:
        files: dict[str, File | None] = {}
        for each in writes:
            path = each.path
            if faults := path_faults(path):
                message = f"The path {path[:200]} {FAULT_TEXT[faults[0]]}. Correct it."
                raise AxiomError(faults[0], message, path)
            if path in files:
                raise AxiomError(Code.INVALID_PLAN, f"{path} appears twice. Give it once.", path)
            files[path] = _file_of(each)
        require_writable_paths(files)
        return cls(files, intent, profile or "default")

    def compiled_against(self, tree: Tree) -> Compiled:
        return self._compiled(tree.versions(list(self.files)))

    def made(self, bundle: Bundle) -> bool:
        """Whether this request compiles to the bundle on the files that it was sealed against."""
        images = bundle.manifest.base
        if images.keys() != self.files.keys():
            return False
        base: Versions = {}
        for artifact in bundle.manifest.artifacts:
            image = images[artifact.path]
            base[artifact.path] = None if image == ABSENT else Version(image, int(artifact.mode, 8))
        return self._compiled(base).bundle.manifest_digest == bundle.manifest_digest

    def _compiled(self, base: Versions) -> Compiled:
        name = f"write {basename(min(self.files))}"
        return compile_draft(draft_of(name, self.intent, self.files, base, profile=self.profile))


def _file_of(write: FileWrite) -> File | None:
    if write.content is None:
        return None
    as_text = write.encoding == "utf8"
    try:
        content = write.content.encode() if as_text else decode_base64(write.content)
    except ValueError as error:
        message = f"The content of {write.path} is not valid base64. Encode it again."
        raise AxiomError(Code.INVALID_PLAN, message, write.path) from error
    require_inline_size(write.path, content, MAX_INLINE_BYTES)
    return File(content, None if write.mode is None else write.mode == "0755")
