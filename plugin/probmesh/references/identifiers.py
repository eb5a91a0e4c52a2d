"""PMIDs and DOIs, as people and programs write them."""

import re
import unicodedata
from urllib.parse import unquote

from probmesh.errors import InputError

DOI = re.compile(r"10\.\d+(?:\.\d+)*/\S*[^\s.,;\"']")
PMID = re.compile(r"(?:pmid[: ]*|https?://\S*pubmed\S*/)?([0-9]{1,9})(?:\.0)?/?", re.I)


def doi_in(text: str) -> str:
    doi = DOI.search(unquote(text) if "://" in text else text)
    return doi[0] if doi else ""


def pmid_of(text: str) -> str:
    pmid = PMID.fullmatch(text.strip())
    return pmid[1].lstrip("0") if pmid else ""


def unformatted(cell: str) -> str:
    """An identifier that a spreadsheet may have shown as a number. Empty for a placeholder."""
    cell = unicodedata.normalize("NFKC", cell).strip().removeprefix("'")
    if scientific := re.fullmatch(r"(\d)[.,](\d+)E\+(\d\d?)", cell, re.I):
        if len(scientific[2]) != int(scientific[3]):
            raise InputError(f"a spreadsheet has rounded a PMID to {cell}: format that column as text")
        return scientific[1] + scientific[2]
    if re.fullmatch(r"\d{1,3}(?:[ ,.']\d{3})+", cell):
        return re.sub(r"\D", "", cell)
    return "" if re.fullmatch(r"\W*|#?n/?a|nan|none|null|0", cell, re.I) else cell
