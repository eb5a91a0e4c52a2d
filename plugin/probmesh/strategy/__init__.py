"""From the text of an Ovid or PubMed strategy to a formula."""
