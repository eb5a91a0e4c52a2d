"""Damage that would change a search is mended, reported or refused: it never passes unseen."""

import pytest

from probmesh import StrategyError
from probmesh.strategy.reading import read_strategy


@pytest.mark.parametrize(
    ("damaged", "clean"),
    [
        ("#1 asthma[tiab] (n=1234)", "asthma[tiab]"),
        ("asthma[tiab] (1500 results)", "asthma[tiab]"),
        ("asthma[tiab] Results: 12 567", "asthma[tiab]"),
        ("asthma[tiab] Sort by: Author", "asthma[tiab]"),
        ("#1 a[ti]\n#2 b[ti]\n#3 #1 OR #2 15000", "a[ti] OR b[ti]"),
        ("#1 Search a[ti]\n#2 Search b[ti]\n#3 #1 OR #2\n#4 #3 AND c[ti]", "a[ti] OR b[ti] AND c[ti]"),
        ("1 wheez$ 1234\n2 cough$ 567\n3 1 or 2 1500", "(wheez$ or cough$).mp."),
        ("1. Asthma/ (120)\n2. interleukin 6\n3. 1 and 2 (12)", "Asthma/ and interleukin 6.mp."),
        ("1. (t2dm or type\n2 diabetes).tw.\n2. 1 and Child/", "(t2dm or type 2 diabetes).tw. and Child/"),
        ("broncho\u00ad\nspasm.tw.", "bronchospasm.tw."),
        ('1 Asthma/\n2 limit 1 to "child (0 to 18 years)"', "1 Asthma/\n2 limit 1 to all child"),
        ("1 Asthma/\n2 limit 1 to ed=20200101-20200231", "1 Asthma/\n2 limit 1 to ed=20200101-20200229"),
        ("a[ti] AND hasabstract[text]", "a[ti] AND hasabstract"),
        ("1     asthma[tiab] (12)", "asthma[tiab]"),
        ("11 22[pmid]", "11[pmid] OR 22[pmid]"),
    ],
)
def test_mended(vocabulary, damaged, clean):
    strategy = read_strategy(damaged, vocabulary)
    assert strategy.node == read_strategy(clean, vocabulary).node
    assert not [warning for warning in strategy.warnings if "Ovid or PubMed" not in warning]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("asthma[tiab] (population)", "no operator before"),
        ("asthma[tiab] ORwheez*[tiab]", "no operator before"),
        ("watch and wait[tiab]", "put a phrase in quotes"),
        ("#1 Population: asthma[tiab]", "taken for a label"),
        ("#1\tPopulation\tasthma[tiab]", "taken for a label"),
        ("#1 Search filter*[ti]\n#2 #1 AND a[ti]", "a word to search for"),
        ("1.5 tesla.tw.", "part of the search"),
        ('"heart attack"*.tw.', "joined to the word before"),
        ("(random $ or placebo).tw.", "joined to the word before"),
        ("(wheez$ or\n12\ncough$).tw.", "read as its continuation: 12"),
        ("(cardio-\nvascular).tw.", "hyphen"),
        ("#1 a[tiab] 1234\n#2 wheezing 567\n#3 #1 OR #2", "the number at its end was searched for"),
        ("(heart* N3 attack).tw.", "proximity operator is adj"),
        ("201910.em.", "read as a month"),
    ],
)
def test_reported(vocabulary, text, warning):
    assert warning in "\n".join(read_strategy(text, vocabulary).warnings)


@pytest.mark.parametrize(
    "line",
    [
        *(
            "controlled trial.pt,",
            "controlled trial pt.",
            "controlled trial,pt.",
            "placebo.ab;",
            "wheez$ tw.",
        ),
        *("wheez$.ti,abs.", "wheez$:tw", "(heart$adj3 attack).tw.", "(heart adj/3 attack).tw."),
        *(
            "(wheez$ | cough$).tw.",
            "(wheez$, cough$).tw.",
            "wheez$.tw. use ppez",
            'limit 1 to "child (3 to 9 years)"',
        ),
    ],
)
def test_refused_in_ovid(vocabulary, line):
    with pytest.raises(StrategyError, match="line 2"):
        read_strategy(f"1. exp Asthma/\n2. {line}\n3. 1 or 2", vocabulary)


@pytest.mark.parametrize("text", ['"asthma[tiab] OR "wheeze[tiab] OR a[ti]', "a[ti] limited to English"])
def test_refused_in_pubmed(vocabulary, text):
    with pytest.raises(StrategyError, match="line 1"):
        read_strategy(text, vocabulary)
