"""Finding the table among titles, notes and totals, and never taking a record for one of them."""

import pytest

from engine.base.errors import CoppiceError
from tests.reading.helpers import otherwise, rows_of, said

HEADER = "region,product,units,price\n"
NAMES = ["region", "product", "units", "price"]
RECORDS = [
    ["North", "Tea", 12, 3.5],
    ["South", "Coffee", 7, 4.25],
    ["North", "Coffee", 31, 4.5],
    ["East", "Tea", 5, 3.75],
    ["South", "Cocoa", 18, 2.5],
    ["East", "Coffee", 9, 4.1],
]
LINES = [",".join(map(str, record)) + "\n" for record in RECORDS]
BODY = "".join(LINES)

ABOVE = [
    "Sales report\n",
    "Sales report,,,\n,,,\n",
    "Sales, by region\n\n",
    "Sales report,,,2024\n",
    "ACME Ltd\nSales report\nPrinted 03/04/2025\n\n",
    "Report:,Sales\nRows:,6\nDate:,2025-01-31\n\n",
    "Report,Sales,,\nYear,2024,,\nAuthor,Finance,,\n,,,\n",
    "Station,Kew,Height,6\nFrom,2020,To,2024\n\n",
    "# exported by a logger\n# version 1.2, build 7, units: kg, EUR\n",
    "sep=,\n",
    "\n\n\n",
    ",Item,Sales,\n",
    "1,2,3,4\n",
    "2024\n",
    "".join(f"Remark number {number} on this survey\n" for number in range(25)),
]
BELOW = [
    "Total,,82,22.6\n",
    "\nTotal,,82,\n",
    ",,82,22.6\n",
    ",,82,3.8\n",
    ",Total,82,22.6\n",
    "Grand Total,,82,22.6\nSource: our own till\n",
    "Total,,82,22.6\nAverage,,13.67,3.77\n",
    "Summe,,82,22.6\n",
    "All regions,All products,82,22.6\n",
    "Total,Total,82,22.6\n",
    "\nNotes:\n1. Prices include tax.\n2. Units are boxes, not cups.\n",
    "Source: our own till,,,\n",
    ",,,\n* provisional,,,\n",
    "(6 rows)\n",
    "\n\n,,,\n,,,\n",
    "\x1a",
    "\nPrepared by,Finance\nChecked on,2025-01-31\n",
    "\nTargets\nregion,target,year\nNorth,50,2025\nSouth,40,2025\n",
    "\ncode,meaning\nTea,leaves\nCoffee,beans\n",
]


@pytest.mark.parametrize("text", [above + HEADER + BODY for above in ABOVE] + [HEADER + BODY + end for end in BELOW])
def test_the_table_alone_is_read(read, text):
    table = read(text)
    assert (list(table.frame.columns), rows_of(table)) == (NAMES, RECORDS)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "\n" + BODY,
        HEADER + "------,-------,-----,-----\n" + BODY,
        HEADER + ",,boxes,EUR\n" + BODY,
        HEADER + ",,-,$\n" + BODY,
        HEADER + ",,-,-\n" + BODY,
        HEADER + "#adm1+name,#item,#value,\n" + BODY,
        HEADER + "Response,Response,,\n" + BODY,
        (HEADER + BODY).replace(",", " "),
        (HEADER + BODY).replace(",", "    "),
        HEADER + BODY.replace("Cocoa", "Cocoa\0"),
        HEADER + "".join(LINES[:3]) + "\n,,,\n" + "".join(LINES[3:]),
        HEADER + "".join(LINES[:3]) + HEADER + "".join(LINES[3:]),
        HEADER + "".join(LINES[:3]) + "Subtotal,,50,\n" + "".join(LINES[3:]) + "Subtotal,,32,\nTotal,,82,\n",
        HEADER + "".join(LINES[:3]) + "Subtotal,,50,\n" + "".join(LINES[3:]) + "Subtotal,,32,\n",
        HEADER + "Total,,82,22.6\n" + BODY,
        (HEADER + BODY).replace("\n", "\r\r\n"),
        (HEADER + BODY).replace("\n", ",\n"),
        HEADER + BODY.replace("\n", ",\n"),
        HEADER.replace("\n", ",,,\n") + BODY,
        "".join(",," + line for line in [HEADER, *LINES]),
        (HEADER + BODY).replace(",", " , "),
        "".join("|" + line.replace(",", " | ").replace("\n", "|\n") for line in [HEADER, "---,---,---,---\n", *LINES]),
        HEADER.replace("\n", ",,\n") + LINES[0].replace("\n", ",,check this one\n") + "".join(LINES[1:]),
    ],
)
def test_what_stands_inside_or_beside_it_is_left_out(read, text):
    table = read(text)
    assert (list(table.frame.columns), rows_of(table)) == (NAMES, RECORDS)


def test_the_receipt_quotes_what_was_left_out(read):
    table = read("Sales report\n" + HEADER + BODY + "Total,,82,22.6\nSource: our own till\n")
    assert said(table.notes, "row 1", "Sales report")
    assert said(table.doubts, "row 9", "totals")
    assert said(table.notes, "row 10", "Source: our own till")


@pytest.mark.parametrize(
    "record",
    ["West,,,\n", "West,Tea,,\n", ",,4,\n", "Total,Tea,3,2.5\n", "Max,Tea,3,2.5\n", "West,Tea,n/a,n/a\n", "West,Tea\n"],
)
@pytest.mark.parametrize("is_first", [True, False])
def test_an_odd_record_is_still_a_record(read, record, is_first):
    table = read(HEADER + (record + BODY if is_first else BODY + record))
    assert list(table.frame.columns) == NAMES
    assert len(table.frame) == 7


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        (BODY, ["Column 1", "Column 2", "Column 3", "Column 4"], 6),
        ("Sales report\n\n" + BODY, ["Column 1", "Column 2", "Column 3", "Column 4"], 6),
        ("lot #1,x,x,\n1,2,3,4\n5,6,7,9\n", ["lot #1", "x", "x (2)", "Column 4"], 2),
        (",a,,a\n1,p,1.1,q\n2,r,2.1,s\n", ["Column 1", "a", "Column 3", "a (2)"], 2),
        (",name,town\n0,Ann,Rome\n1,Bo,Oslo\n2,Cy,Rome\n", ["Column 1", "name", "town"], 3),
        ("land,2019,2020,2021\nPeru,1.5,2.5,7\nChad,3.5,1.5,2\nMali,2,8,3\n", ["land", "2019", "2020", "2021"], 3),
        ("land,2010,2020\nPeru,1950,2300\nChad,1200,5400\n", ["land", "2010", "2020"], 2),
        ("0,1,2\n5.1,3.5,1.4\n4.9,3.0,1.4\n", ["0", "1", "2"], 2),
        ("shop,2024-01-01,2024-02-01\nA,5,6\nB,7,3\nC,2,9\n", ["shop", "2024-01-01", "2024-02-01"], 3),
        (
            ",2023,,2024,\nshop,in,out,in,out\nA,1,2,3,5\nB,5,6,7,2\nC,9,1,1,3\n",
            ["shop", "2023 in", "2023 out", "2024 in", "2024 out"],
            3,
        ),
        (
            "shop,Sales,,Costs,\n,Q1,Q2,Q1,Q2\nA,1,2,3,5\nB,5,6,7,2\n",
            ["shop", "Sales Q1", "Sales Q2", "Costs Q1", "Costs Q2"],
            2,
        ),
        ("Q1,Q2\nHow old are you?,Do you smoke?\n34,Yes\n51,No\n28,No\n", ["Q1", "Q2"], 3),
        (
            'Day,Q1\nDay,Your age?\n"{""ImportId"":""day""}","{""ImportId"":""QID1""}"\n2024-03-01,41\n',
            ["Day", "Q1"],
            1,
        ),
        ("id,plan,renews\n,Antwort,Auswahl\n" + "7,Basic,Yes\n12,Plus,No\n" * 5, ["id", "plan", "renews"], 10),
        ("id,plan,renews\n,Gold,Yes\n" + "7,Basic,Yes\n12,Plus,No\n" * 5, ["id", "plan", "renews"], 11),
        ("ink,paper\n#abc,#fff\n#def,#eee\n#fab,#ddd\n", ["ink", "paper"], 3),
        ("net weight\n12 kg\n7 kg\n9 kg\n", ["net weight"], 3),
        ("full name\nAnn Lee\nBo Chan\n", ["full name"], 2),
        ('"net\nweight",kind\n1,a\n2,b\n', ["net weight", "kind"], 2),
        ('"a","b"\n"r1",1,2\n"r2",3,5\n', ["Column 1", "a", "b"], 2),
        ("colour,size\nred,big\nblue,small\nred,small\n", ["colour", "size"], 3),
        ("Pets we saw\n\ncolour,size\nred,big\nblue,small\n", ["colour", "size"], 2),
        ("red,big,yes\nblue,small,no\nred,small,yes\nblue,big,no\n", ["Column 1", "Column 2", "Column 3"], 4),
        ("name\nAnn Lee\nBo Chan\nCy Dow\n", ["name"], 3),
        ("height\n1.5\n1.7\n", ["height"], 2),
        (
            "fruit,east,west,all\nApples,10,20,30\nPears,5,,5\nPlums,7,1,8\nFigs,3,1,4\n",
            ["fruit", "east", "west", "all"],
            4,
        ),
        ("a,b,c\n1,2,3\n7,8,1\n4,5,1\n9,2,2\n", ["a", "b", "c"], 4),
        ("sample,400,410,420,430\nA,0.1,0.2,0.15,0.3\nB,0.2,0.1,0.35,0.3\n", ["sample", "400", "410", "420", "430"], 2),
        ("id,Own,,age\n,Car,Bike,\n1,Car,,30\n2,Car,Bike,41\n", ["id", "Own Car", "Own Bike", "age"], 2),
        ("logger,7,v2\nhour,volts,heat\n1,12.5,3\n2,12.4,2.5\n", ["hour", "volts", "heat"], 2),
        ("n,t,age\nAnn,X,3\nBo,Y,4\n\nCy,Z,lost\n" + "Di,X,5\nEd,Y,6\n" * 9, ["n", "t", "age"], 21),
        ("a,b\n1,2\n", ["a", "b"], 1),
        ("a,b\n,\nNA,NA\n1,2\n3,7\n", ["a", "b"], 3),
        ("x,y,n\n1,yes,4\n2,no,6\n", ["x", "y", "n"], 2),
        ("Na,K,NA\n1,2,4\n3,9,2\n", ["Na", "K", "NA"], 2),
        ("a,b,c\n1,1,2\n2,3,1\n3,4,3\n", ["a", "b", "c"], 3),
        ("id,a,b,c,d,e\n1,x,,,,\n2,,,y,,\n3,x,,,,z\n4,,,,,\n", ["id", *"abcde"], 4),
        ("age,town\nunknown,Rome\n" + "".join(f"{age},Oslo\n" for age in range(20, 40)), ["age", "town"], 21),
        ("age,town\nrefused,Rome\n" + "".join(f"{age},T{age}\n" for age in range(20, 40)), ["age", "town"], 21),
    ],
)
def test_headers(read, text, names, n_rows):
    frame = read(text).frame
    assert (list(frame.columns), len(frame)) == (names, n_rows)


def test_the_header_row_and_the_totals_can_be_overruled(read):
    text = HEADER + BODY + "Total,,82,22.6\n"
    assert len(read(text, keep_rows=True).frame) == 7
    assert list(read(text, header_row=2).frame.columns) == ["North", "Tea", "12", "3.5"]
    assert rows_of(read(HEADER + BODY, header_row=0))[0][:2] == ["region", "product"]
    with pytest.raises(CoppiceError, match="row 50 is empty"):
        read(text, header_row=50)


def test_a_row_taken_for_more_header_can_be_read_as_data(read):
    assert len(otherwise(read(HEADER + ",,-,-\n" + BODY), "more header").frame) == 7


def test_a_databases_null_is_missing_where_backslashes_escape(read):
    table = read("name,amount,grp\n" + '"a \\"b\\", c",\\N,\\N\n"C:\\\\N",1,"N"\n' * 5)
    assert rows_of(table)[:2] == [['a "b", c', None, None], ["C:\\N", 1, "N"]]


def test_rows_of_the_wrong_length_are_kept_and_named(read):
    table = read(HEADER + BODY + "West,Tea,3\n" + "West,Tea,green,4,2.5\n" + BODY)
    assert len(table.frame) == 14
    assert rows_of(table)[6][:4] == ["West", "Tea", 3, None]
    assert said(table.doubts, "Too few", "row 8")
    assert said(table.doubts, "Too many", "row 9")


def test_a_quote_that_is_never_closed_loses_no_rows_silently(read):
    with pytest.raises(CoppiceError, match="row 2,402 is not closed"):
        read(HEADER + BODY * 400 + 'West,"Tea,3,2.5\n' + BODY * 10 + 'West,"Tea, green",3,2.5\n' * 30)


@pytest.mark.parametrize(
    ("text", "cause"), [("", "empty"), ("\n \n", "empty"), (",,\n,,\n", "empty"), (HEADER, "no rows")]
)
def test_no_table(read, text, cause):
    with pytest.raises(CoppiceError, match=cause):
        read(text)


def test_a_doubtful_separator_is_questioned(read):
    text = "net\tsize\n" + "362 461,27\tgrößer\n191 225,17\tit's\n544 538,55\t#N/A\n"
    table = read(text)
    assert table.decided["separator"] == "tab" or said(table.doubts, "tabs", "choose that separator")
    assert rows_of(read(text, separator="tab"))[0] == [362461.27, "größer"]
    assert rows_of(otherwise(read("a  b\np  q\nr  s\n"), "spaces", "choose that separator"))[0] == ["p", "q"]
    assert rows_of(otherwise(read("home address\n1 Kew\n7 Soho\n"), "Spaces are taken")) == [["1 Kew"], ["7 Soho"]]
    assert read("a,b\nx;y,1\nz;w,2\n").doubts == ()


def test_a_cell_of_several_lines_that_only_resembles_rows_is_kept(read):
    table = read('name,address\nAnn,"1 High St,\nKew,\nLondon,\nUK"\nBo,"Oslo"\n')
    assert rows_of(table) == [["Ann", "1 High St,\nKew,\nLondon,\nUK"], ["Bo", "Oslo"]]
    assert said(table.doubts, "row 2", "quotation mark")
