"""From an artifact's source to the bytes that it stands for."""

from axiom_tui.model.bundle import decode_base64
from axiom_tui.model.digests import hex_of
from axiom_tui.model.errors import AxiomError, Code
from axiom_tui.model.limits import MAX_BASE64_BYTES, MAX_INLINE_BYTES
from axiom_tui.model.plan import CasSource, InlineSource, RefSource, Source, TemplateSource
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
    raise AxiomError(Code.UNSUPPORTED_OP, f"{path} is a patch. Give its content inline.", path)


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
