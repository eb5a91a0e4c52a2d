"""MeSH's 76 subheadings (qualifiers) and their hierarchy, which NLM's descriptor file does not hold."""

from dataclasses import dataclass

from probmesh.vocabulary.names import name_key


@dataclass(frozen=True, slots=True)
class Qualifier:
    id: str
    abbreviation: str
    name: str
    tree_numbers: tuple[str, ...]


_ALL = (
    Qualifier("Q000002", "ab", "abnormalities", ("Y02.030.010",)),
    Qualifier("Q000008", "ad", "administration & dosage", ("Y07.010", "Y10.010")),
    Qualifier("Q000009", "ae", "adverse effects", ("Y07.020", "Y10.020")),
    Qualifier("Q000819", "ag", "agonists", ("Y03.010", "Y07.030")),
    Qualifier("Q000031", "aa", "analogs & derivatives", ("Y03.020",)),
    Qualifier("Q000032", "an", "analysis", ("Y01",)),
    Qualifier("Q000033", "ah", "anatomy & histology", ("Y02",)),
    Qualifier("Q000037", "ai", "antagonists & inhibitors", ("Y03.030", "Y07.040")),
    Qualifier("Q000096", "bi", "biosynthesis", ("Y08.040.010",)),
    Qualifier("Q000097", "bl", "blood", ("Y01.010", "Y08.040.020")),
    Qualifier("Q000098", "bs", "blood supply", ("Y02.010",)),
    Qualifier("Q000134", "cf", "cerebrospinal fluid", ("Y01.020", "Y08.040.030")),
    Qualifier("Q000138", "cs", "chemical synthesis", ("Y03.040",)),
    Qualifier("Q000139", "ci", "chemically induced", ("Y05.010",)),
    Qualifier("Q000737", "ch", "chemistry", ("Y03",)),
    Qualifier("Q000145", "cl", "classification", ("Y19",)),
    Qualifier("Q000150", "co", "complications", ("Y05.020",)),
    Qualifier("Q000151", "cn", "congenital", ("Y05.030",)),
    Qualifier("Q000166", "cy", "cytology", ("Y02.020",)),
    Qualifier("Q000172", "df", "deficiency", ("Y08.040.040",)),
    Qualifier("Q000175", "di", "diagnosis", ("Y04",)),
    Qualifier("Q000000981", "dg", "diagnostic imaging", ("Y04.010",)),
    Qualifier("Q000178", "dh", "diet therapy", ("Y11.010",)),
    Qualifier("Q000187", "de", "drug effects", ("Y21",)),
    Qualifier("Q000188", "dt", "drug therapy", ("Y11.020",)),
    Qualifier("Q000191", "ec", "economics", ("Y06.010",)),
    Qualifier("Q000193", "ed", "education", ("Y23",)),
    Qualifier("Q000196", "em", "embryology", ("Y02.030", "Y05.040")),
    Qualifier("Q000201", "en", "enzymology", ("Y08.040.050",)),
    Qualifier("Q000453", "ep", "epidemiology", ("Y09.010",)),
    Qualifier("Q000941", "es", "ethics", ("Y25",)),
    Qualifier("Q000208", "eh", "ethnology", ("Y09.010.010",)),
    Qualifier("Q000209", "et", "etiology", ("Y05",)),
    Qualifier("Q000235", "ge", "genetics", ("Y05.050", "Y08.010")),
    Qualifier("Q000254", "gd", "growth & development", ("Y08.020",)),
    Qualifier("Q000266", "hi", "history", ("Y27",)),
    Qualifier("Q000276", "im", "immunology", ("Y05.060", "Y08.030")),
    Qualifier("Q000293", "in", "injuries", ("Y29",)),
    Qualifier("Q000294", "ir", "innervation", ("Y02.040",)),
    Qualifier("Q000295", "is", "instrumentation", ("Y31",)),
    Qualifier("Q000302", "ip", "isolation & purification", ("Y01.030",)),
    Qualifier("Q000331", "lj", "legislation & jurisprudence", ("Y06.020",)),
    Qualifier("Q000378", "me", "metabolism", ("Y08.040",)),
    Qualifier("Q000379", "mt", "methods", ("Y33",)),
    Qualifier("Q000382", "mi", "microbiology", ("Y05.070",)),
    Qualifier("Q000401", "mo", "mortality", ("Y09.010.020",)),
    Qualifier("Q000451", "nu", "nursing", ("Y11.030",)),
    Qualifier("Q000458", "og", "organization & administration", ("Y06",)),
    Qualifier("Q000469", "ps", "parasitology", ("Y05.080",)),
    Qualifier("Q000472", "py", "pathogenicity", ("Y35",)),
    Qualifier("Q000473", "pa", "pathology", ("Y02.050",)),
    Qualifier("Q000493", "pk", "pharmacokinetics", ("Y07.070", "Y08.040.060")),
    Qualifier("Q000494", "pd", "pharmacology", ("Y07",)),
    Qualifier("Q000502", "ph", "physiology", ("Y08",)),
    Qualifier("Q000503", "pp", "physiopathology", ("Y08.050",)),
    Qualifier("Q000506", "po", "poisoning", ("Y07.020.010", "Y10.040")),
    Qualifier("Q000517", "pc", "prevention & control", ("Y11.040",)),
    Qualifier("Q000523", "px", "psychology", ("Y37",)),
    Qualifier("Q000528", "re", "radiation effects", ("Y39",)),
    Qualifier("Q000532", "rt", "radiotherapy", ("Y11.050",)),
    Qualifier("Q000534", "rh", "rehabilitation", ("Y11.060",)),
    Qualifier("Q000556", "sc", "secondary", ("Y05.020.010",)),
    Qualifier("Q000592", "st", "standards", ("Y06.040",)),
    Qualifier("Q000706", "sn", "statistics & numerical data", ("Y09",)),
    Qualifier("Q000600", "sd", "supply & distribution", ("Y06.050", "Y09.020")),
    Qualifier("Q000601", "su", "surgery", ("Y11.070",)),
    Qualifier("Q000627", "tu", "therapeutic use", ("Y10",)),
    Qualifier("Q000628", "th", "therapy", ("Y11",)),
    Qualifier("Q000633", "to", "toxicity", ("Y07.020.020",)),
    Qualifier("Q000635", "tm", "transmission", ("Y05.090",)),
    Qualifier("Q000637", "tr", "transplantation", ("Y11.070.010",)),
    Qualifier("Q000639", "td", "trends", ("Y06.060",)),
    Qualifier("Q000648", "ul", "ultrastructure", ("Y02.020.020",)),
    Qualifier("Q000652", "ur", "urine", ("Y01.040", "Y08.040.070")),
    Qualifier("Q000662", "ve", "veterinary", ("Y41",)),
    Qualifier("Q000821", "vi", "virology", ("Y05.070.010",)),
)
QUALIFIERS = {qualifier.id: qualifier for qualifier in _ALL}

# NLM merged these into others and changed its citations to match; older strategies still name them.
_RETIRED = {
    "dg": ("ra", "radiography", "ri", "radionuclide imaging", "us", "ultrasonography"),
    "ae": ("ct", "contraindications"),
    "me": ("se", "secretion"),
    "sn": ("ut", "utilization"),
    "og": ("ma", "manpower"),
}
_BY_NAME = {name_key(name): q for q in _ALL for name in (q.id, q.abbreviation, q.name)}
_SUCCESSORS = {old: _BY_NAME[new] for new, olds in _RETIRED.items() for old in olds}


def find_qualifier(name: str) -> Qualifier | None:
    """Look a subheading up by name, two-letter code or identifier."""
    return _BY_NAME.get(name_key(name))


def find_successor(name: str) -> Qualifier | None:
    """The subheading that took over from a retired one."""
    return _SUCCESSORS.get(name_key(name))


def qualifier_subtree(root: Qualifier) -> list[Qualifier]:
    """A subheading and all that are narrower."""
    return [q for q in _ALL if any(number.startswith(root.tree_numbers) for number in q.tree_numbers)]
