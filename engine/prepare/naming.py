"""What a column's name says about it."""

import re

from engine.reading.calendar_words import plain_word

_ENTITIES = (
    "customer|cust|client|patient|pat|person|subject|subj|participant|respondent|user|member|employee|emp|student|pupil"
    "|child|household|hh|family|account|acct|order|invoice|policy|loan|claim|contract|firm|company|borrower|applicant"
    "|donor|player|visitor|session|device|machine|vehicle|driver|animal|individual|case|kunde|kunden|cliente"
)
_SPELLED_OUT = {
    "cust": "customer",
    "pat": "patient",
    "subj": "subject",
    "emp": "employee",
    "hh": "household",
    "acct": "account",
}
_PLURALS = {
    "person": "people",
    "child": "children",
    "kunde": "customers",
    "kunden": "customers",
    "cliente": "customers",
}
_ENTITY = re.compile(rf"(?:(?:id|no) )?({_ENTITIES}) ?(?:id|uid|uuid|key|no|nr|nbr|num|number|nummer|code|ref|name|#)?")
_KEY = re.compile(r"(?:.* )?(?:id|uid|uuid|guid|identifier)|id .*|[psc]id")
_TIME = re.compile(r"\b(?:year|yr|jahr|annee|ano|anno|yil|date|time|period|month|yearmonth|yyyymm|yyyymmdd)\b")
_POSTCODE = re.compile(
    r"(?:.* )?(?:zip|zipcode|postcode|plz|postleitzahl|(?:zip|post|postal|area|pin) code|code postal)"
)
_PLACE = re.compile(r"\b(?:city|town|county|state|region|district|country|neighbou?rhood|borough|province|suburb)\b")
_ORIGIN = re.compile(r"birth|born|\bdob\b|built|\bblt\b|remod|renovat|founded|establish|vintage|geburt|naissance")


def words_of(name: str) -> str:
    """In lower case and without accents, one space apart: "CustomerID" gives "customer id"."""
    return " ".join(re.findall(r"[^\W_]+|#", plain_word(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def entities_named(name: str) -> str:
    """ "customers" for `customer_id`. Empty unless the name is that of someone or something that rows are about."""
    found = _ENTITY.fullmatch(words_of(name))
    if not found:
        return ""
    noun = _SPELLED_OUT.get(found[1], found[1])
    return _PLURALS.get(noun) or re.sub(r"y$", "ie", noun) + "s"


def names_a_key(name: str) -> bool:
    return bool(_KEY.fullmatch(words_of(name)))


def names_a_time(name: str) -> bool:
    return bool(_TIME.search(words_of(name)))


def names_an_origin(name: str) -> bool:
    """A date of birth or a year of building says how old something is, and not when its row was recorded."""
    return bool(_ORIGIN.search(words_of(name)))


def names_a_postcode(name: str) -> bool:
    return bool(_POSTCODE.fullmatch(words_of(name)))


def names_a_place(name: str) -> bool:
    return names_a_postcode(name) or bool(_PLACE.search(words_of(name)))
