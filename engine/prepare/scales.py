"""Categories that have an order which everybody knows."""

import math
import re
from collections.abc import Callable, Sequence

from engine.reading.calendar_words import month_number, plain_word, weekday_number

_NEUTRAL = "neutral/neither/undecided/neither {0} nor {1}/neither {1} nor {0}"
_OPPOSITES = (
    *("disagree/agree", "dissatisfied/satisfied", "unsatisfied/satisfied", "unlikely/likely", "unhappy/happy"),
    *("unimportant/important", "negative/positive", "difficult/easy", "unfavorable/favorable", "oppose/support"),
)
_DEGREES = (
    "extremely {0}/completely {0}",
    "strongly {0}/very {0}",
    "{0}",
    "somewhat {0}/moderately {0}",
    "slightly {0}",
)
_SCALES = (
    "none/no, very low/vlow, low/lo, below average, medium/med/mid/middle/moderate/normal/average, above average,"
    " high/hi, very high/vhigh, critical/urgent/extreme",
    "very poor/very bad/terrible, poor/bad, below average, fair, average/ok/okay, above average, good, very good/vgood,"
    " great/better, premium, excellent/best, outstanding/ideal",
    "unacceptable/unacc, acceptable/acc, good, very good/vgood",
    "never, very rarely/almost never, rarely/seldom, occasionally, sometimes, often/frequently, very often/usually,"
    " almost always, always",
    "never, yearly/annually, quarterly, monthly, weekly, daily",
    "not at all, slightly/a little, somewhat, moderately, quite a bit, very/very much/a lot, extremely",
    "none/absent, minimal, mild/minor, moderate, major, severe, very severe/critical",
    "tiny/very small, small, medium/med/mid, large/big, very large/extra large/huge",
    "xxs, xs, s, m, l, xl, xxl/2xl, xxxl/3xl",
    "freezing, cold, cool, mild, warm, hot",
    "child, teen/teenager/youth, young/young adult, adult/middle aged, senior/old/elderly",
    "short, medium, long/tall",
    "very weak, weak, moderate/medium, strong, very strong",
    "beginner/novice, intermediate, advanced, expert",
    "intern, entry/entry level, junior, mid/mid level, senior, lead, executive",
    "bronze, silver, gold, platinum, diamond",
    "first, second, third, fourth, fifth",
    "underweight, normal, overweight, obese",
    "none, primary/elementary, secondary/high school, some college, associate, tertiary/college,"
    " bachelor/bachelors/bachelor's, master/masters/master's, phd/doctor/doctorate",
    "sehr niedrig, niedrig/gering, mittel, hoch, sehr hoch",
    "tres faible, faible/bas, moyen, eleve/haut/fort, tres eleve",
    "muy bajo, bajo/baja/baixo/baixa/basso, medio/media, alto/alta, muy alto",
    "cok dusuk, dusuk, orta, yuksek, cok yuksek",
)
_AMOUNT = r"\d+(?:,\d{3})*(?:\.\d+)?"
_BELOW = re.compile(r"(?:<|≤|under|below|less|fewer|up to)|.*(?:or less|or fewer|and under|or younger)")
_BAND = re.compile(r"\d ?k? ?(?:[-–—,]|to|<=? ?x ?<=?) ?\W?\d|[<>≤≥+]|\b(?:under|over|below|above|less|more|older)\b")


def known_order(labels: Sequence[str]) -> tuple[str, ...]:
    """The labels, lowest first, if all of them are on one scale. Otherwise nothing."""
    words = [re.sub(r"[\s_]+|(?<=[a-z])-(?=[a-z])", " ", plain_word(label)) for label in labels]
    rankers: list[Callable[[str], object]] = [scale.get for scale in _RANKS]
    rankers += [month_number, weekday_number, _numbered]
    if sum(bool(_BAND.search(word)) for word in words) >= len(words) / 2 or "+" in "".join(words):
        rankers.append(_band)
    for ranker in rankers:
        ranks = [ranker(word) for word in words]
        if None not in ranks and len(set(ranks)) == len(ranks):
            return tuple(label for _, label in sorted(zip(ranks, labels, strict=True)))
    return ()


def natural_order(labels: Sequence[str]) -> list[str]:
    """A known scale, or else by alphabet with 9 before 10."""
    if len(labels) <= 50 and (order := known_order(labels)):
        return list(order)

    def key(label: str) -> list[tuple[float, str]]:
        parts = re.split(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)", label.casefold())
        return [(float(part), "") if place % 2 else (0, part) for place, part in enumerate(parts)]

    return sorted(labels, key=key)


def _ranks(steps: Sequence[str]) -> dict[str, int]:
    return {word: rank for rank, step in enumerate(steps) for word in step.split("/")}


def _two_sided(low: str, high: str) -> list[str]:
    below, above = [step.format(low) for step in _DEGREES], [step.format(high) for step in reversed(_DEGREES)]
    return [*below, _NEUTRAL.format(low, high), *above]


_RANKS = [_ranks(scale.split(", ")) for scale in _SCALES] + [_ranks(_two_sided(*two.split("/"))) for two in _OPPOSITES]


def _numbered(word: str) -> int | None:
    """As in "1 - poor", "2nd" or "stage 3"."""
    found = re.fullmatch(
        r"([0-9])(?:st|nd|rd|th)(?: \D+)?|([0-9]) ?[-.:=)] ?\D+|(?:stage|level|grade|tier) ([0-9])", word
    )
    return int("".join(found.groups(""))) if found else None


def _band(word: str) -> tuple[float, float] | None:
    """As in "under 18", "18-24" and "65+"."""
    found = re.findall(rf"((?<![^\s(\[])-)?({_AMOUNT})(k?)", word)
    ends = [float(sign + digits.replace(",", "")) * (1000 if thousand else 1) for sign, digits, thousand in found]
    if len(ends) not in (1, 2):
        return None
    return (-math.inf, ends[0]) if len(ends) == 1 and _BELOW.match(word) else (ends[0], ends[-1])
