"""Text as categories, with the spellings of one thing brought together."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.views import Flags, Indices
from engine.reading import markers
from engine.reading.cells import Distinct, as_flags, matches, replaced
from engine.reading.receipt import OtherReading, Remark, examples, excerpt

TRUE = "true|wahr|vrai|verdadero|verdadeiro|vero|waar|sant|sand|tosi|prawda|pravda|igaz|doğru|истина"
FALSE = "false|falsch|faux|falso|onwaar|falskt|usann|falsk|epätosi|fałsz|nepravda|hamis|yanlış|yanliş|ложь"
"""As spreadsheets in each language write them."""
YES, NO = f"{TRUE}|yes|y", f"{FALSE}|no|n"
_REGIONS = r"EU|EMEA|AP(?:AC|J)?|LATAM|AF|AS|OC|SA|US|GB|ZA|(?:South|Latin) America|Europe|Asia"
"""Beside these, NA is North America or Namibia."""
_MOST_LEVELS = 50_000
"""A column with more stays plain text: pandas checks a list of categories without releasing the GIL."""
TOTAL_WORDS = (
    r"(?:grand |sub-? ?|overall )?totals?|sum|total général|total general|total geral|totale|totaal|totalt|totaux"
    r"|gesamt(?:summe|ergebnis)?|insgesamt|(?:zwischen)?summe|ergebnis|somme|suma|summa|soma|razem|ogółem|celkem"
    r"|összesen|yhteensä|i alt|(?:genel )?toplam|итого|всего|σύνολο|合計|合计|总计|總計|総計|小計|합계"
)


def spelling_keys(texts: pa.Array) -> pa.Array:
    """Equal for texts that differ only in letter case, spacing, letter width, or a full stop at the end."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.replace_substring(pc.utf8_lower(pc.utf8_normalize(texts, "NFKC")), "ς", "σ")
    spaced = replaced(pc.utf8_lower(texts), r"\s+", " ")
    has_stop = pc.any(pc.ends_with(spaced, ".")).as_py()  # a pattern with \pL takes milliseconds to compile
    return replaced(spaced, r"(\pL\pL)\.$", r"\1") if has_stop else spaced


def gaps_among_answers(column: Distinct) -> list[str]:
    """Such as NA beside nothing but yes and no, where it can only mean no value."""
    if len(column.texts) > 20 or not column.marked.any():
        return []
    usual = matches(column.texts, markers.USUALLY)
    others = column.texts.filter(~usual & ~column.empty & ~matches(column.texts, markers.ALWAYS))
    are_answers = len(others) > 0 and matches(others, f"(?i:{YES}|{NO}|male|female)").all()
    return [text for text in column.commonest(usual) if are_answers and text[0].isalpha()]


def missing_in_text(column: Distinct, gone: Flags, used_for_gaps: Collection[str]) -> tuple[Flags, list[Remark]]:
    """NA is missing throughout a file that writes its gaps so, but not beside EU and APAC."""
    places = np.flatnonzero(column.marked & ~gone)
    missing, usual = np.zeros((2, len(gone)), bool)
    missing[places], usual[places] = (
        matches(column.texts.take(places), it) for it in (markers.ALWAYS, markers.USUALLY)
    )
    others = column.texts.filter(~missing & ~usual & ~gone) if usual.any() else column.texts
    remarks = []
    for text in column.commonest(usual):
        if text in used_for_gaps and not matches(others, _REGIONS if text == "NA" else r"\++").any():
            missing |= as_flags(pc.equal(column.texts, text))
        else:
            kept = f"{excerpt(text)} is kept as a category; if it means no value, make it a marker"
            other = OtherReading("Read as missing", "missing", (text,))
            remarks.append(Remark(kept, doubt=text in used_for_gaps, other=other))
    return missing, remarks


def read_categories(column: Distinct, missing: Flags, merges: bool) -> tuple[pd.Series, list[Remark]]:
    places = np.flatnonzero(~missing)
    texts, counts = column.texts.take(places) if missing.any() else column.texts, column.counts[places]
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFC")
    remarks = [Remark("spaces around the text are dropped")] if column.padded else []
    # In a column of keys, two that differ in letter case are two keys.
    if merges and len(texts) <= max(100, min(counts.sum() // 2, _MOST_LEVELS)):
        if 0 < len(texts) < 20 and matches(texts, f"(?i:{TRUE}|{FALSE})").all():
            truth = np.zeros(len(missing), bool)
            truth[places] = matches(texts, f"(?i:{TRUE})")
            flags = pd.arrays.BooleanArray(truth[column.codes], missing[column.codes])
            return pd.Series(flags if missing.any() else truth[column.codes]), remarks
        texts, merged = _merge_spellings(texts, counts)
        remarks += merged
    if len(texts) <= _MOST_LEVELS and (totals := texts.filter(matches(texts, f"(?i:{TOTAL_WORDS}):?")).to_pylist()):
        remarks.append(Remark(f"{excerpt(totals[0])} may mark rows of totals; if so, filter them out", doubt=True))
    return spread_texts(texts, places, column), remarks


def spread_texts(texts: pa.Array, places: Indices, column: Distinct) -> pd.Series:
    """The column with `texts` for the distinct cells at `places`, and the others missing."""
    codes = np.full(len(column.texts), -1, np.int32)
    if len(texts) > _MOST_LEVELS:
        if len(texts) < len(column.codes):
            codes[places] = np.arange(len(places))
            rows = codes[column.codes]
            texts = texts.take(pa.array(rows, mask=rows < 0))
        return pd.Series(pd.array(texts, dtype="str"), copy=False)
    levels = pc.unique(texts).sort()
    codes[places] = pc.index_in(texts, levels).to_numpy()
    dtype = pd.CategoricalDtype(pd.Index(pd.array(levels, dtype="str")))
    rows = codes.astype(np.min_scalar_type(-len(levels) - 2)).take(column.codes)
    return pd.Series(pd.Categorical.from_codes(rows, dtype=dtype, validate=False), copy=False)


def _merge_spellings(texts: pa.Array, counts: Indices) -> tuple[pa.Array, list[Remark]]:
    """Each text becomes the commonest of its spellings."""
    keys = spelling_keys(texts)
    if len(keys) < 20 and matches(keys, f"{YES}|{NO}").all():
        keys = pa.array(matches(keys, YES))
    groups = keys.dictionary_encode().indices.to_numpy()
    is_one_code = len(groups) > 2 and groups.max() == 0 and matches(texts, r"\pL\pL").all()  # as AA, Aa and aa are
    if len(groups) == 0 or groups.max() == len(groups) - 1 or is_one_code:
        return texts, []
    spellings = texts.dictionary_encode().indices.to_numpy()
    order = np.lexsort((pc.rank(texts).to_numpy(), -np.bincount(spellings, counts)[spellings], groups))
    leaders = order[np.unique(groups[order], return_index=True)[1]]
    merged = texts.take(leaders[groups])
    changed = pc.not_equal(merged, texts)
    if not pc.any(changed).as_py():
        return texts, []
    before = examples(pc.unique(texts.filter(changed)).to_pylist())
    after = examples(pc.unique(merged.filter(changed)).to_pylist())
    other = OtherReading("Keep them apart", "keep_case", True)
    return merged, [Remark(f"{before} merged with {after}; to undo that, keep spellings apart", True, other=other)]
