"""MeSH: headings, their trees, and subheadings."""

from probmesh.vocabulary.loading import load_vocabulary, packaged_vocabulary
from probmesh.vocabulary.table import Vocabulary

__all__ = ["Vocabulary", "load_vocabulary", "packaged_vocabulary"]
