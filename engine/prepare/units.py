"""A guess at what one row of a table is, for titles that say "loans" in place of "rows"."""

from collections.abc import Sequence

from engine.prepare.naming import entities_named, words_of

_NOUNS = (
    *("account", "applicant", "application", "booking", "borrower", "car", "claim", "client", "customer", "donor"),
    *("employee", "flight", "guest", "home", "house", "household", "invoice", "lead", "loan", "member", "order"),
    *("participant", "passenger", "patient", "penguin", "player", "product", "pupil", "respondent", "sale"),
    *("shipment", "student", "subscriber", "ticket", "transaction", "user", "vehicle", "visit", "visitor", "voter"),
)
_PLURALS = {
    **{noun: f"{noun}s" for noun in _NOUNS},
    "person": "people",
    "company": "companies",
    "policy": "policies",
    "property": "properties",
}
_EVENTS = {
    *("applications", "bookings", "claims", "flights", "invoices", "orders"),
    *("sales", "shipments", "tickets", "transactions", "visits"),
}
_BY_WORD = {**_PLURALS, **{plural: plural for plural in _PLURALS.values()}}
_BY_TOPIC = {"churn": "customers", "churned": "customers", "lending": "loans", "survey": "respondents"}
_ABOUT_A_JOB = {"job", "overtime", "department", "salary"}
_BEDROOMS, _BATHROOMS = {"beds", "bedroom", "bedrooms"}, {"bath", "baths", "bathroom", "bathrooms"}
_ABOUT_A_PERSON = {"gender", "marital", "married", "education", "ethnicity", "employed", "citizen"}


def guess_unit(
    table_name: str, columns: Sequence[str], left_out: Sequence[str], target: str, group: str | None = None
) -> str:
    """In the plural. Empty without good evidence, since a wrong word on a slide is worse than "rows".

    `group` names someone who has several rows. Those rows are not people then, though they may be their orders.
    """
    everything = {word for column in columns for word in words_of(column).split()}
    title, about = words_of(table_name).split(), words_of(target).split()
    guesses = [
        *map(entities_named, left_out[:1]),  # a row's own ID comes first, and is left out of the model
        *(_BY_WORD.get(word) for word in reversed(title)),
        "employees" if "attrition" in (*about, *title) and everything & _ABOUT_A_JOB else None,
        *(_BY_TOPIC.get(word) for word in (*about, *title)),
        "loans" if about[:1] == ["loan"] and len(about) > 1 else None,
        "homes" if everything & _BEDROOMS and everything & _BATHROOMS else None,
        "people" if "age" in everything and everything & _ABOUT_A_PERSON else None,
    ]
    if group is not None:
        guesses = [it for it in guesses if it in _EVENTS and it != entities_named(group)]
    return next(filter(None, guesses), "")
