"""MEDLINE's languages and their three-letter codes."""

_TABLE = """
afr afrikaans af, alb albanian sq, amh amharic am, ara arabic ar, arm armenian hy, aze azerbaijani az,
ben bengali bn, bos bosnian bs, bul bulgarian bg, cat catalan ca, chi chinese zh, cze czech cs,
dan danish da, dut dutch nl, eng english en, epo esperanto eo, est estonian et, fin finnish fi,
fre french fr, geo georgian ka, ger german de, gla gaelic gd, gre greek el, heb hebrew he, hin hindi hi,
hrv croatian hr, hun hungarian hu, ice icelandic is, ind indonesian id, ita italian it, jpn japanese ja,
kin kinyarwanda rw, kor korean ko, lat latin la, lav latvian lv, lit lithuanian lt, mac macedonian mk,
mal malayalam ml, mao maori mi, may malay ms, mul multilingual, nor norwegian no, per persian fa,
pol polish pl, por portuguese pt, pus pushto ps, rum romanian ro, rus russian ru, san sanskrit sa,
slo slovak sk, slv slovenian slovene sl, spa spanish es, srp serbian sr, swe swedish sv, tha thai th,
tur turkish tr, ukr ukrainian uk, und undetermined, urd urdu ur, vie vietnamese vi, wel welsh cy
"""
_CODES = {name: names[0] for names in map(str.split, _TABLE.split(",")) for name in names}


def language_code(name: str) -> str | None:
    """MEDLINE's code for a language given by its English name, or by a two- or three-letter code."""
    return _CODES.get(name.strip().lower())
