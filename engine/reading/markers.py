"""The ways in which people and programs write that a cell has no value."""

_EXCEL_ERRORS = (
    r"#(?:N/A|N/D|N/B|NV|Н/Д|YOK|NA|DIV/0|ДЕЛ/0|SAYI/0|DEEL/0|VALUE|WERT|VALEUR|VALOR|VALORE|WAARDE|ЗНАЧ|DEĞER"
    r"|REF|BEZUG|RIF|NAME|NOM|NOMBRE|NUM|ZAHL|NULL|SPILL|CALC|ERROR)[!?]?|#[¡¿]\S+[!?]|Err:\d{3}"
)
ALWAYS = rf"{_EXCEL_ERRORS}|\?|NULL|null|NaN|nan|NaT|<NA>|\\N|\(null\)"
"""No category is called this."""
USUALLY = r"NA|(?i:n/a|n\.a\.?)|[-–—]+|\.+"
"""Missing in a column of text if the same file uses it so among numbers, and it does not look like its neighbours."""
AMONG_VALUES = (
    rf"{ALWAYS}|[-–—*.?_#:/…]+|(?i:n\.?/?[ad]\.?|nan|null|none|nil|missing|unknown|blank|\(blank\)|empty|undefined"
    r"|no data|not available|not applicable|not known|k\.\s?a\.?|s/[do]|н/д|0000-00-00(?: 00:00:00)?)"
    r"|: ?[a-z]{1,3}"
)
"""Missing in a column of numbers or dates."""
