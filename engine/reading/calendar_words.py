"""The names of months and weekdays."""

import unicodedata
from functools import cache, lru_cache

_MONTHS = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "jänner feber mrz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "januari februari mrt april maj juni juli augusti september oktober november desember",
    "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
    "styczeń luty marzec kwiecień maj czerwiec lipiec sierpień wrzesień październik listopad grudzień",
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia",
    "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    "ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου"
    " ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου νοεμβρίου δεκεμβρίου",
)
_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday",
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "lunes martes miércoles jueves viernes sábado domingo",
    "segunda terça quarta quinta sexta sábado domingo",
    "lunedì martedì mercoledì giovedì venerdì sabato domenica",
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
    "pazartesi salı çarşamba perşembe cuma cumartesi pazar",
)


@lru_cache(4096)
def plain_word(word: str) -> str:
    """In lower case and without accents."""
    letters = unicodedata.normalize("NFKD", word.casefold().replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def month_number(word: str) -> int | None:
    return _numbers(_MONTHS).get(plain_word(word))


def weekday_number(word: str) -> int | None:
    return _numbers(_WEEKDAYS).get(plain_word(word))


@cache
def _numbers(languages: tuple[str, ...]) -> dict[str, int]:
    """Each name, and each shortening of it that no other name shares."""
    meanings: dict[str, set[int]] = {}
    whole = {}
    for language in languages:
        for number, name in enumerate(plain_word(language).split(), 1):
            whole[name] = number
            for length in (3, 4, 5):
                meanings.setdefault(name[:length], set()).add(number)
    return {short: min(numbers) for short, numbers in meanings.items() if len(numbers) == 1} | whole
