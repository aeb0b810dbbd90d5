"""The kind of each column, and its values."""

import csv
import io

import pytest

from engine.data.schema import Column, Kind, Schema
from engine.reading.files import read_for_schema
from tests.reading.helpers import otherwise, rows_of, said, values

N = None


@pytest.fixture
def column(read):
    """Reads cells as the second column of a file, and gives its values and the table."""

    def read_column(cells, separator=",", **options):
        text = io.StringIO()
        rows = [["key", "value"], *([f"k{place}", cell] for place, cell in enumerate(cells))]
        csv.writer(text, delimiter=separator).writerows(rows)
        table = read(text.getvalue(), **options)
        return values(table.frame["value"]), table

    return read_column


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["28,7", "0,435"], [28.7, 0.435]),
        ([" 67,311,748 ", "12"], [67311748, 12]),
        (["1.234,50 €", "7,00 €"], [1234.5, 7]),
        (["(120)", "45", "$(3.50)", "-$2", "($1,000.25)"], [-120, 45, -3.5, -2, -1000.25]),
        (["12%", "12.3 %", "-5%"], [0.12, 0.123, -0.05]),
        (["1 234,5", "1\u00a0000", "12\u202f345,25"], [1234.5, 1000, 12345.25]),
        (["1'234.50", "12’000.00"], [1234.5, 12000]),
        (["12,34,567.5", "1,000"], [1234567.5, 1000]),
        (["1.234.567", "2.500"], [1234567, 2500]),
        (["−5", "120-", "+3"], [-5, -120, 3]),
        (["1,5E+03", "2,25e-2"], [1500, 0.0225]),
        ([".5", "5.", "-.25"], [0.5, 5, -0.25]),
        (["12 kg", "7.5kg"], [12, 7.5]),
        (["１２", "３"], [12, 3]),
        (["'12", "'7.5"], [12, 7.5]),
        (["$ 1,200.00", "$ -   ", "$ 5.00"], [1200, 0, 5]),
        (["$1.5M", "$200K", "$950"], [1500000, 200000, 950]),
        (["1.5", "inf", "-Inf"], [1.5, float("inf"), float("-inf")]),
        (["1", "NA", "-", "?", "#N/A", "#DIV/0!", "null", ".", " ", "2"], [1, N, N, N, N, N, N, N, N, 2]),
        (["16777216", "16777217", "0.000000001"], [16777216, 16777217, 1e-9]),
        (["00123", "10115"], ["00123", "10115"]),
        (['="007"', '="012"'], ["007", "012"]),
        (["1234567890123456789", "1234567890123456788"], ["1234567890123456789", "1234567890123456788"]),
        (["+441234567890", "+491234567890"], ["+441234567890", "+491234567890"]),
        (["1", "2", "3+", "1"], ["1", "2", "3+", "1"]),
        (["50-", "55-"], ["50-", "55-"]),
        (["1,2", "3", "1,2,5", "2", "4", "1"], ["1,2", "3", "1,2,5", "2", "4", "1"]),
        (["yes", "NA", "no"], ["yes", N, "no"]),
        (["12.3 p", "1,234*", "890[1]", "12 (a)"], [12.3, 1234, 890, 12]),
        (["1111 p", "1450 ep", ": c", "12 bd"], [1111, 1450, N, 12]),
        (["5.5", "<5", "> 200", "7.25"], [5.5, 5, 200, 7.25]),
        (["<=50K", ">50K"], ["<=50K", ">50K"]),
        (["1", "2", "3", ">3"], ["1", "2", "3", ">3"]),
        (["35.00 CR", "12.50 DR", "1,200.00 CR"], [35, -12.5, 1200]),
        (["35.00 CR", "12.50"], [-35, 12.5]),
        (["1", "1,2", "2", "2,3", "3", "1,3"], ["1", "1,2", "2", "2,3", "3", "1,3"]),
        (["1", "1,5", "2", "2,5", "5"], [1, 1.5, 2, 2.5, 5]),
        (["1", "1,3", "1,7", "2", "3", "3,3"], [1, 1.3, 1.7, 2, 3, 3.3]),
        (["1.1", "1.10", "1.2", "2"], ["1.1", "1.10", "1.2", "2"]),
        (["1.1", "1.10", "2.05"], [1.1, 1.1, 2.05]),
        (["1.5", "1.50", "2"], [1.5, 1.5, 2]),
        (["12E3", "1E5", "2041"], ["12E3", "1E5", "2041"]),
        (["1E5", "2E3", "1e-05"], [100_000, 2000, 0.00001]),
        (
            ["2024/03/01 1:15:09 PM GMT+1", "2024/03/02 2:15:09 AM GMT+1"],
            ["2024-03-01 13:15:09", "2024-03-02 02:15:09"],
        ),
        (["07/10/83", "05/25/49", "01/02/61"], ["1983-07-10", "1949-05-25", "1961-01-02"]),
        (["07/10/98", "05/25/49", "01/02/21"], ["1998-07-10", "2049-05-25", "2021-01-02"]),
        (["1-5", "6-10", "10-20"], ["1-5", "6-10", "10-20"]),
        (["1.2.3", "1.10.4", "2.0.11"], ["1.2.3", "1.10.4", "2.0.11"]),
        (["10.0.0.1", "192.168.100.200"], ["10.0.0.1", "192.168.100.200"]),
        (["5 kg", "300 g"], ["5 kg", "300 g"]),
        (["EU", "NA", "APAC"], ["EU", "NA", "APAC"]),
        (["None", "Basic"], ["None", "Basic"]),
        (["Yes", "yes", "YES ", "No", "Yes"], ["Yes", "Yes", "Yes", "No", "Yes"]),
        (["TRUE", "false", ""], [True, False, N]),
        (["WAHR", "FALSCH"], [True, False]),
        (["AA", "Aa", "aa", "Aa", "AA", "aa"], ["AA", "Aa", "aa", "Aa", "AA", "aa"]),
        (["2025-04-03", "2025-12-31 23:59:01"], ["2025-04-03", "2025-12-31 23:59:01"]),
        (["03/04/2025", "13/04/2025"], ["2025-04-03", "2025-04-13"]),
        (["3/4/2025 1:05 PM", "4/13/2025 12:00 AM"], ["2025-03-04 13:05:00", "2025-04-13"]),
        (["03.04.25", "31.12.99"], ["2025-04-03", "1999-12-31"]),
        (["3-Apr-25", "14-Dec-24"], ["2025-04-03", "2024-12-14"]),
        (["Thursday, April 3, 2025", "Sept. 1st, 2024"], ["2025-04-03", "2024-09-01"]),
        (["3. März 2025", "1 août 2024", "5 de enero de 2020"], ["2025-03-03", "2024-08-01", "2020-01-05"]),
        (["2025年4月3日", "2025/12/1"], ["2025-04-03", "2025-12-01"]),
        (["2025-04-03T10:00:00Z", "2025-04-03T11:30:00.5Z"], ["2025-04-03 10:00:00", "2025-04-03 11:30:00.500000"]),
        (["03APR2025", "14DEC2024"], ["2025-04-03", "2024-12-14"]),
        (["Jan-24", "Feb-24", "Mar-24", "Jan-25"], ["2024-01-01", "2024-02-01", "2024-03-01", "2025-01-01"]),
        (["01/2024", "02/2024", "11/2024"], ["2024-01-01", "2024-02-01", "2024-11-01"]),
        (["2010-11", "2011-12", "2012-13"], ["2010-11", "2011-12", "2012-13"]),
    ],
)
def test_values(column, cells, expected):
    assert column(cells)[0] == expected


def test_decimal_commas_between_semicolons(read):
    assert read("a;b\n28,7;0,435\n").frame.to_numpy().tolist() == [[28.7, 0.435]]


def test_what_reads_two_ways_names_the_choice_and_can_be_overruled(column):
    numbers, table = column(["1,234", "5,678"])
    assert numbers == [1234, 5678]
    assert said(table.doubts, '"1,234"', "1234", "1.234")
    assert column(["1,234", "5,678"], decimal="comma")[0] == [1.234, 5.678]
    dates, table = column(["03/04/2025", "05/06/2025"])
    assert dates == ["2025-04-03", "2025-06-05"]
    assert said(table.doubts, "3 April 2025", "4 March")
    assert column(["03/04/2025", "05/06/2025"], date_order="mdy")[0] == ["2025-03-04", "2025-05-06"]


def test_other_columns_settle_what_one_leaves_open(read):
    frame = read("a;b;c;d\n1.234;0,5;03/04/2025;04/13/2025\n2.500;1,25;05/06/2025;04/14/2025\n").frame
    assert values(frame["a"]) == [1234, 2500]
    assert values(frame["c"]) == ["2025-03-04", "2025-05-06"]


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["950", "1.200", "12.500", "87", "3.000"], ";", [950, 1200, 12500, 87, 3000]),
        (["950", "1,200", "12,500", "87", "3,000"], ";", [950, 1200, 12500, 87, 3000]),
        (["1.234", "2.718", "3.141"], ",", [1.234, 2.718, 3.141]),
        (["1,234", "2,718", "3,141"], ";", [1.234, 2.718, 3.141]),
    ],
)
def test_three_digits_after_a_mark(column, cells, separator, expected):
    assert column(cells, separator)[0] == expected


def test_stray_words_among_numbers_become_missing_and_are_listed(column):
    numbers, table = column([*map(str, range(30)), "closed", "see note"])
    assert numbers == [*range(30), N, N]
    assert said(table.doubts, "2 cells", '"closed"', '"see note"')


@pytest.mark.parametrize(
    ("late", "expected"), [("2.5", 2.5), ("1,250", 1250), ("word", N), ("0x1F", N), ("2024-01-01", N)]
)
def test_a_late_cell_is_read_like_an_early_one(column, late, expected):
    assert column([*map(str, range(5000)), late])[0][-2:] == [4999, expected]


def test_a_column_empty_for_5000_rows_keeps_its_later_values(column):
    assert column([""] * 5000 + ["late", "later"])[0][-3:] == [N, "late", "later"]
    assert column([*map(str, range(1000, 6000)), "0123"])[0][-2:] == ["5999", "0123"]


def test_na_is_missing_in_text_only_where_the_file_writes_gaps_so(read):
    frame = read("mass,sex,region\n1,male,EU\nNA,NA,NA\n3,female,APAC\n").frame
    assert values(frame["sex"]) == ["male", N, "female"]
    assert values(frame["region"]) == ["EU", "NA", "APAC"]


def test_na_is_read_one_way_in_a_file(read):
    assert rows_of(read("feet,garage,grade\n60,Attached,TA\nNA,NA,NA\n70,Detached,Gd\n"))[1] == [N, N, N]
    assert rows_of(read("paid,plan\nyes,Basic\nN/A,N/A\nno,Plus\n"))[1] == [N, N]
    table = read("mass,region\n1,EU\nNA,NA\n3,APAC\n")
    assert rows_of(otherwise(table, '"NA" is kept'))[1] == [N, N]


@pytest.mark.parametrize(
    ("cells", "words", "expected"),
    [
        (["1,234", "5,678"], "decimal mark", [1.234, 5.678]),
        (["03/04/2025", "05/06/2025"], "date order", ["2025-03-04", "2025-05-06"]),
        (["1.1", "1.10"], "versions", [1.1, 1.1]),
        (["1", "1,2", "2", "2,3"], "list of answers", [1, 1.2, 2, 2.3]),
        (["35.00 CR", "12.50 DR"], "negative", [-35, 12.5]),
        (["07/10/83", "05/25/49"], "1949", ["1983-07-10", "2049-05-25"]),
        (["Yes", "yes", "Yes", "No"], "merged", ["Yes", "yes", "Yes", "No"]),
    ],
)
def test_a_doubt_offers_the_other_reading(column, cells, words, expected):
    table = otherwise(column(cells)[1], words)
    assert values(table.frame["value"]) == expected
    assert not said(table.doubts, words)


def test_nobody_is_born_in_the_future(read):
    assert rows_of(read("DOB,due\n05/25/49,05/25/49\n09/19/05,09/19/05\n"))[0] == ["1949-05-25", "2049-05-25"]


def test_new_rows_are_read_as_the_training_table_was(read, write):
    learnt = read("since,amount,version\n07/10/83,5.00 CR,1.3\n05/25/49,2.50 DR,1.1\n01/02/61,1.00 DR,1.10\n")
    version = Column("version", Kind.CATEGORY, ("1.1", "1.10", "1.3"))
    schema = Schema((Column("since", Kind.DATE), Column("amount", Kind.NUMBER)), version)
    new = read_for_schema(write("since,amount,version\n05/25/48,7.00 CR,1.30\n", "new.csv"), schema, like=learnt)
    assert rows_of(new) == [["1948-05-25", 7, "1.30"]]


def test_merged_spellings_are_noted_and_can_be_kept_apart(column):
    cells = ["Yes", "yes", "YES ", "Yes", "No"]
    assert said(column(cells)[1].doubts, '"yes"', '"YES"', "merged")
    assert column(cells, keep_case=True)[0] == ["Yes", "yes", "YES", "Yes", "No"]


def test_markers_and_columns_kept_as_typed(column):
    assert column(["1", "-999", "-999.0", "2"], missing=("-999",))[0] == [1, N, N, 2]
    assert column(["a", "Unknown"], missing=("unknown",))[0] == ["a", N]
    assert column(["1.10", "1.1", "?"], as_text=("value",))[0] == ["1.10", "1.1", "?"]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1254", "şehir;sınıf\nİstanbul;düşük\nİzmir;yüksek\nMuğla;değişken\n"),
        ("cp1253", "πόλη;κλάση\nΑθήνα;χαμηλή\nΠάτρα;υψηλή\n"),
        ("cp1251", "город;класс\nМосква;низкий\nКазань;высокий\n"),
        ("cp1250", "miasto;klasa\nŁódź;średnia\nGdańsk;wyższa\n"),
        ("cp1252", "Stadt;Größe\nMünchen;groß\nKöln;mäßig\n"),
        ("cp874", "จังหวัด;ระดับ\nกรุงเทพมหานคร;สูง\nเชียงใหม่;ต่ำ\n"),
        ("cp932", "都市;分類\n東京;たかい\n大阪;ひくい\n"),
        ("utf-16", "a;b\n東京;é\nx;y\n"),
        ("utf-8-sig", "a;b\n東京;é\nx;y\n"),
    ],
)
def test_letters(read, encoding, text):
    frame = read(text.encode(encoding)).frame
    assert [list(frame.columns), *frame.to_numpy().tolist()] == [line.split(";") for line in text.splitlines()]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_one_accent_at_the_end_of_a_long_file(read, encoding):
    text = "word,n\n" + "plain words and more of them,1\n" * 100_000 + "café,2\n"
    assert read(text.encode(encoding)).frame["word"].iloc[-1] == "café"


def test_letters_that_start_late_decide_the_code_page(read):
    text = "a,b\n" + "Ankara,1\n" * 5000 + "Şanlıurfa ığdır,2\nMuğla düşük sınıf,3\n"
    assert read(text.encode("cp1254")).frame["a"].iloc[-1] == "Muğla düşük sınıf"


def test_a_guessed_encoding_shows_its_letters_and_can_be_overruled(read):
    data = "a,b\nsınıf,1\nx,2\n".encode("cp1254")
    assert said(read(data).doubts, "encoding is a guess")
    assert read(data, encoding="cp1254").frame["a"][0] == "sınıf"


def test_numbers_under_a_dates_name_are_dates(read):
    table = read("OrderDate,due_date,update,date count\n45360,20240131,45360,3\n45361.5,20241201,45361,4\n")
    assert rows_of(table) == [["2024-03-09", "2024-01-31", 45360, 3], ["2024-03-10 12:00:00", "2024-12-01", 45361, 4]]
    assert said(table.doubts, "OrderDate", "read as dates")
