"""An invented vocabulary and a generator of citations indexed with it by known rules."""

import json
import random
from pathlib import Path

from probmesh.vocabulary import Vocabulary
from probmesh.vocabulary.archive import Descriptor, pack

HUMANS, ANIMALS, TRIAL, RANDOMIZED_TRIAL, LETTER = "D006801", "D000818", "D016430", "D016449", "D016422"
DRUG_THERAPY, SURGERY, THERAPEUTIC_USE = "Q000188", "Q000601", "Q000627"
FEVERS = "D900000"

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]
_WORDS = ["".join(random.Random(seed).sample(_SYLLABLES, 3)) + "k" for seed in range(400)]
DISEASES = {f"D91{number:04}": f"{_WORDS[number]} fever" for number in range(20)}
# There are so many drugs that most are rare, and the last few never occur.
DRUGS = {f"D92{number:04}": _WORDS[20 + number] for number in range(280)}
UNSEEN_DRUGS = list(DRUGS)[-10:]
_FILLER = _WORDS[300:]

DESCRIPTORS = [
    Descriptor(ANIMALS, "Animals", (), ("B01",)),
    Descriptor(HUMANS, "Humans", (), ("B01.100",)),
    Descriptor(TRIAL, "Clinical Trial", (), ("V03.175",)),
    Descriptor(RANDOMIZED_TRIAL, "Randomized Controlled Trial", (), ("V03.175.500",)),
    Descriptor(LETTER, "Letter", (), ("V02.500",)),
    Descriptor(FEVERS, "Fever", ("Pyrexia",), ("C01",), (DRUG_THERAPY, SURGERY)),
    *(Descriptor(h, name, (), (f"C01.{h[-3:]}",), (DRUG_THERAPY, SURGERY)) for h, name in DISEASES.items()),
    *(Descriptor(h, name, (), (f"D02.{h[-3:]}",), (THERAPEUTIC_USE,)) for h, name in DRUGS.items()),
]


def vocabulary_of(descriptors):
    return Vocabulary(pack(descriptors, year=2001, source="invented.xml"))


VOCABULARY = vocabulary_of(DESCRIPTORS)


def descriptor_xml(descriptors):
    def record(d):
        trees = "".join(f"<TreeNumber>{number}</TreeNumber>" for number in d.tree_numbers)
        terms = "".join(f"<Term><String>{term}</String></Term>" for term in (d.name, *d.entry_terms))
        qualifiers = "".join(
            f"<AllowableQualifier><QualifierReferredTo><QualifierUI>{q}</QualifierUI>"
            "</QualifierReferredTo></AllowableQualifier>"
            for q in d.qualifiers
        )
        return (
            f"<DescriptorRecord><DescriptorUI>{d.id}</DescriptorUI>"
            f"<DescriptorName><String>{d.name}</String></DescriptorName>"
            f"<AllowableQualifiersList>{qualifiers}</AllowableQualifiersList>"
            f"<TreeNumberList>{trees}</TreeNumberList>"
            f"<ConceptList><Concept><TermList>{terms}</TermList></Concept></ConceptList></DescriptorRecord>"
        )

    return f"<DescriptorRecordSet>{''.join(map(record, descriptors))}</DescriptorRecordSet>"


def citation(number):
    """The disease is major and the drug is not. Half the records lack stars, subheadings and types."""
    draw = random.Random(number)
    disease, drug = draw.choice(list(DISEASES)), draw.choice(list(DRUGS)[: -len(UNSEEN_DRUGS)])
    in_people, operated, randomized = (draw.random() < chance for chance in (0.6, 0.4, 0.3))
    sentences = [
        f"We studied {'patients' if in_people else 'ferrets'}",
        "Resection was performed" if operated else "Tablets were given",
        "Allocation was random" if randomized else "Notes were reviewed",
        " ".join(draw.sample(_FILLER, 6)).capitalize(),
    ]
    record = {
        "pmid": str(number),
        "title": f"{DRUGS[drug]} in {DISEASES[disease]}",
        "abstract": ". ".join(sentences) + ".",
        "mesh": [{"id": disease}, {"id": drug}, {"id": HUMANS if in_people else ANIMALS}],
    }
    if number % 2:
        record["publication_types"] = ["Journal Article", *["Randomized Controlled Trial"] * randomized]
        qualifiers = ([SURGERY if operated else DRUG_THERAPY], [THERAPEUTIC_USE], [])
        for heading, own in zip(record["mesh"], qualifiers, strict=True):
            heading["major"] = heading["id"] == disease
            heading["qualifiers"] = [{"id": qualifier, "major": False} for qualifier in own]
    return record


def write_citations(path: Path, records) -> str:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)
