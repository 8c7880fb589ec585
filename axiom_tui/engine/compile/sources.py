"""From an artifact's source to the bytes that it stands for."""

from axiom_tui.engine.compile.patches.apply import apply_patch
from axiom_tui.model.bundle import decode_base64
from axiom_tui.model.digests import ABSENT, digest_of, hex_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_BASE64_BYTES, MAX_INLINE_BYTES
from axiom_tui.model.plan import (
    CasSource,
    InlineSource,
    PatchSource,
    RefSource,
    Source,
    TemplateSource,
)
from axiom_tui.store.bundles import missing_content
from axiom_tui.store.store import Store


def resolve(path: str, source: Source, store: Store | None) -> bytes:
    match source:
        case InlineSource():
            return _inline(path, source)
        case CasSource() | RefSource():
            content = store.bundles.read_cas(hex_of(source.digest), path) if store else None
            if content is None:
                raise missing_content(path, by_reference=source.type == "ref")
            return content
        case TemplateSource():
            message = f"{path} needs the emitter {source.emitter}, and there are no emitters here."
            raise AxiomError(Code.EMITTER_UNKNOWN, f"{message} Give its content inline.", path)
        case PatchSource():
            text = _text_to_patch(path, source.pre_image, store)
            content = apply_patch(text, source.format, source.body, path).encode()
            require_inline_size(path, content, MAX_INLINE_BYTES)
            return content


def _text_to_patch(path: str, expected: str, store: Store | None) -> str:
    if store is None and expected != ABSENT:
        message = f"The patch for {path} needs the file that it changes. Compile it with a root."
        raise AxiomError(Code.PATCH_PREIMAGE, message, path)
    content = store.tree.read(path) if store else None
    actual = ABSENT if content is None else digest_of(content)
    if actual != expected:
        message = (
            f"{path} is not the file that its patch was made for: its preImage is {actual} now. "
            "Read it again and make the patch anew."
        )
        raise AxiomError(Code.PATCH_PREIMAGE, message, path, expected=expected, actual=actual)
    try:
        # AXIOM drops a BOM here, and keeping it would give another digest.
        return (content or b"").decode("utf-8-sig")
    except UnicodeDecodeError as error:
        message = f"{path} is not UTF-8, so it cannot be patched. Give its whole content."
        raise AxiomError(Code.PATCH_PREIMAGE, message, path) from error


def _inline(path: str, source: InlineSource) -> bytes:
    as_text = source.encoding == "utf8"
    try:
        content = source.content.encode() if as_text else decode_base64(source.content)
    except ValueError as error:
        message = f"The content of {path} is not valid {source.encoding}."
        raise AxiomError(Code.INVALID_PLAN, message, path) from error
    require_inline_size(path, content, MAX_INLINE_BYTES if as_text else MAX_BASE64_BYTES)
    return content


def require_inline_size(path: str, content: bytes, limit: int) -> None:
    if len(content) > limit:
        message = f"{path} is over the inline limit of {limit // 1024} KiB. Use a cas source."
        raise AxiomError(Code.BLOB_TOO_LARGE, message, path, bytes=len(content), limit=limit)
