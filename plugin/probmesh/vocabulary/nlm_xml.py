"""Reads NLM's descriptor XML, such as desc2026.gz."""

import hashlib
import re
from pathlib import Path

from lxml import etree

from probmesh.errors import InputError
from probmesh.files import cached_bytes, open_decompressed, reading
from probmesh.vocabulary.archive import FORMAT_VERSION, Descriptor, pack
from probmesh.vocabulary.table import Vocabulary
from probmesh.xml_stream import stream_elements, text_of

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d")


def read_descriptor_file(path: Path) -> Vocabulary:
    """Parsing takes seconds, so the result is cached by the file's name and content."""
    with reading(path), path.open("rb") as raw:
        digest = hashlib.file_digest(raw, lambda: hashlib.sha256(path.name.encode())).hexdigest()
    return Vocabulary(cached_bytes(f"descriptors-{FORMAT_VERSION}-{digest}.zip", lambda: _parse(path)))


def _parse(path: Path) -> bytes:
    descriptors: dict[str, Descriptor] = {}
    dtd = ""
    with reading(path), path.open("rb") as raw:
        for record in stream_elements(open_decompressed(raw), "DescriptorRecord"):
            dtd = dtd or record.getroottree().docinfo.system_url or ""  # type: ignore[attr-defined]
            descriptor = _descriptor(record)
            descriptors[descriptor.id] = descriptor
        if not descriptors:
            raise InputError("it holds no DescriptorRecord, so it is not NLM's descriptor XML")
    year = _YEAR.search(f"{dtd} {path.name}")
    return pack(descriptors.values(), year=int(year[0]) if year else None, source=path.name)


def _descriptor(record: etree._Element) -> Descriptor:
    def texts(path: str) -> list[str]:
        return [text_of(element) for element in record.iterfind(path)]

    identifier, name = text_of(record.find("DescriptorUI")), text_of(record.find("DescriptorName/String"))
    if not re.fullmatch(r"D\d+", identifier) or not name:
        raise InputError(
            f"line {record.sourceline}: a descriptor needs a name and an identifier like D002968"
        )
    return Descriptor(
        identifier,
        name,
        tuple(term for term in texts("ConceptList/Concept/TermList/Term/String") if term != name),
        tuple(texts("TreeNumberList/TreeNumber")),
        tuple(texts("AllowableQualifiersList/AllowableQualifier/QualifierReferredTo/QualifierUI")),
        tuple(texts("PharmacologicalActionList/PharmacologicalAction/DescriptorReferredTo/DescriptorUI")),
    )
