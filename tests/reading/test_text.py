"""Text as people save and type it."""

import io
import json

import pytest

import metrofit
from tests.reading.files import X, Y, lists, read, rows

B = rows()


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        (B, (None, None)),
        (rows("{x} {y}\r"), (None, None)),
        (rows("{x}: {y}\n"), (None, None)),
        ("# at 10:30\nt: h\n" + rows("{x}:\t{y}\n", ","), ("t", "h")),
        (rows("{n}: {x} {y}\n"), (None, None)),
        ("#1 2 3\n#name t h\n" + rows("s{n} {x} {y}\n"), ("t", "h")),
        ("t,0,1,2,3,4\n#1,1.1,2.9,5.2,6.8,9.1\n", ("t", "#1")),
        (rows("#{n},{x},{y}\n"), (None, None)),
        ("Rate,1000\n\nname,t,h\n" + rows("#{n},{x},{y}\n"), ("t", "h")),
        ("name,t,h\n#old,7,7\n" + rows("s{n},{x},{y}\n").replace("s1", "#1"), ("t", "h")),
        ("#1 of 2 runs\n" + rows("s{n} {x} {y}\n").replace("s2", "#2"), (None, None)),
        (f"t,h\n#7,7\n{B}" + "#8,8\n" * 9, ("t", "h")),
        (rows("{x} {y}\n", ","), (None, None)),
        (rows("{x},\t{y}\t\n"), (None, None)),
        (rows("{x}\t\t{y}\n"), (None, None)),
        (rows("{x} {y}  # checked twice\n"), (None, None)),
        (rows('"{x}", "{y}"\n', ","), (None, None)),
        ("t;h\r\r\n" + rows("{x};{y}\r\r\n", ",") + "\x1a", ("t", "h")),
        ("sep=;\nt;h;\n" + rows("{x};{y};\n") + ";;\n;;\n", ("t", "h")),
        ("| t | h |\n|---|--:|\n" + rows("| {x} | {y} |\n"), ("t", "h")),
        (f"```csv\n{B}```\n", (None, None)),
        (f"My run,\n,\n{B}", (None, None)),
        (f"Run 4, Monday\nRate,1000\nDate,2021-03-04\n\nt,h\n{B}", ("t", "h")),
        (f"t,h\n(s),[m]\n{B}", ("t (s)", "h (m)")),
        (f"t,h\n-,-\n{B}", ("t", "h")),
        ("t,0,1,2,3,4\nh,1.1,2.9,5.2,6.8,9.1\n", ("t", "h")),
        ("0 1 2 3 4\n1.1 2.9 5.2 6.8 9.1\n", (None, None)),
        (f"Inputs,Outputs\ntime,height\n{B}", ("time", "height")),
        (f"# made today\n# t, h\n{B}# the end\n", ("t", "h")),
        (f"t,h\n# t, in seconds\n{B}", ("t", "h")),
        (f"dose,2021\n{B}", ("dose", "2021")),
        (f"t,h\n{B}Total,25.1\n\nSource: the lab\n", ("t", "h")),
        ("name,t,h\n" + rows("s{n},{x},{y}\n") + "Total,10,25.1\n", ("t", "h")),
        ("t,h,note\n" + rows('{x},{y},"one,\ntwo"\n'), ("t", "h")),
        ("t,h,note\n" + rows("{x},{y}\n"), ("t", "h")),
        ("t,h\n" + rows("{x} s,{y}%\n"), ("t (s)", "h (%)")),
        ("Time (s) Height (m)\n" + rows("{x} {y}\n"), ("Time (s)", "Height (m)")),
        (
            "Site   Wet days   Top depth\n" + rows("New York   {x}   {y}\n"),
            ("Wet days", "Top depth"),
        ),
        ('"t" "h"\n' + rows('"{n}" {x} {y}\n'), ("t", "h")),
        ("T=20,0,1,2,3,4\nT=30,1.1,2.9,5.2,6.8,9.1\n", ("T=20", "T=30")),
        ("t,0,1,2,3,4\nT=30,1.1,2.9,5.2,6.8,9.1\n", ("t", "T=30")),
        ("t = 0, 1, 2, 3, 4\nh = 1.1, 2.9, 5.2, 6.8, 9.1\n", ("t", "h")),
        ("t = [0 1 2 3 4];\nh = [1.1 2.9 5.2 6.8 9.1];\n", ("t", "h")),
        ("t: 0,1,2,3,4\nh: 1.1,2.9,5.2,6.8,9.1\n", ("t", "h")),
        ("Samples\t5\t\nX0\t0\t\nt\th\tComment\n" + rows("{x}\t{y}\n"), ("t", "h")),
        (f"TOA5,Site,CR1000\nt,h\ns,Deg C\n,Avg\n{B}", ("t (s)", "h (Deg C)")),
        pytest.param("note\n" * 997 + f"t,h\n{B}", ("t", "h"), id="long notes"),
        (",0,1\n" + rows("{x},{x},{y}\n"), ("0", "1")),
    ],
)
def test_a_table_is_found_however_it_is_laid_out(content, labels):
    points = read(content)
    assert (lists(points), points.skipped) == ((X, Y), [])
    assert (points.x_label, points.y_label) == labels


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *[(each, "Höhe (µm)") for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")],
        ("cp1252", "Température (°C)"),
        ("cp1251", "Температура воздуха"),
    ],
)
def test_usual_encodings_are_read(encoding, name):
    points = read((f"t;{name}\r\n" + rows("{x};{y}\r\n", ",")).encode(encoding))
    assert (lists(points), points.y_label) == ((X, Y), name)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12,345"], [1234.5, 12345]),
        (["1.234,5", "12.345"], [1234.5, 12345]),
        (["1\u00a0234,5", "1'234"], [1234.5, 1234]),
        (["1,234,567", "12,34,567"], [1234567, 1234567]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.234", "2.468"], [1.234, 2.468]),
        (["−1.5E−3", "+.5"], [-0.0015, 0.5]),
        (["1.5×10⁻³", "2.0D+02"], [0.0015, 200]),
        (["\uff11\uff12", "3."], [12, 3]),
        (["$1,200.50", "-$3"], [1200.5, -3]),
    ],
)
def test_numbers_are_read_as_written(cells, values):
    assert read("x\ty\n1\t{}\n2\t{}\n".format(*cells)).y.tolist() == values


@pytest.mark.parametrize(
    ("content", "with_comma", "with_point"),
    [
        ("1\t1,234\n2\t2,468\n", [1.234, 2.468], [1234, 2468]),
        ("1;1.234\n2;2.468\n", [1234, 2468], [1.234, 2.468]),
        ("1\t950\n2\t1.200\n", [950, 1200], [950, 1.2]),
        ("70,05\n71,2\n", [70.05, 71.2], [5, 2]),
        ("weight\n70,5\n71,2\n", [70.5, 71.2], [5, 2]),
    ],
)
def test_a_doubtful_decimal_mark_is_asked_for(content, with_comma, with_point):
    with pytest.raises(metrofit.InputError, match="Set decimal") as refusal:
        read(content)
    assert refusal.value.place == ("decimal",)
    assert read(content, decimal=",").y.tolist() == with_comma
    assert read(content, decimal=".").y.tolist() == with_point


def test_a_header_vouches_for_its_separator():
    assert lists(read("x,y\n1,1 000\n2,2 000\n")) == ([1, 2], [1000, 2000])


def test_separators_that_end_each_row_add_no_column():
    assert lists(read("x,y\n1,5,\n2,7,\n")) == ([1, 2], [5, 7])


def test_another_column_settles_the_decimal_mark():
    assert lists(read("0,5;1,250\n1,5;3,250\n")) == ([0.5, 1.5], [1.25, 3.25])


@pytest.mark.parametrize("line", range(1, 6))
@pytest.mark.parametrize("gap", ["", "NA", "n/a", "NaN", "#N/A", "-"])
@pytest.mark.parametrize("separator", [",", " "])
def test_a_row_with_a_gap_is_skipped_and_reported(separator, gap, line):
    content = rows(f"{{x}}{separator}{{y}}\n").replace(str(Y[line - 1]), gap)
    with pytest.warns(metrofit.RowsSkippedWarning, match=f"line {line}"):
        points = metrofit.read_points(io.StringIO(content))
    assert points.skipped == [line]
    assert points.y.tolist() == Y[: line - 1] + Y[line:]


@pytest.mark.parametrize("cell", ["#N/D", "#¡VALOR!", "#BEZUG!", "#ДЕЛ/0!", "#SPILL!", "Err:502"])
def test_a_spreadsheet_error_in_any_language_is_a_gap(cell):
    assert read(f"t;h\n0;1\n{cell};2\n2;{cell}\n#Name of the probe\n3;4\n").skipped == [3, 4]


def test_a_mean_between_two_series_is_skipped_and_reported():
    points = read(f"t,h\n{B}Mean,5.02\n{B}")
    assert (lists(points), points.skipped) == ((X + X, Y + Y), [7])


@pytest.mark.parametrize(
    ("labels", "skipped"),
    [("a Mean SD b c", [2, 3]), ("ND SD NE Max KS", []), ("Min Mean Max Mean Min", [])],
)
def test_a_summary_is_told_from_a_name(labels, skipped):
    lines = [f"{label},{row}" for label, row in zip(labels.split(), B.split(), strict=True)]
    assert read("\n".join(lines)).skipped == skipped


def test_a_declared_missing_value_is_a_gap():
    assert read("Missing: -999.0\nt,h\n" + B.replace("5.2", "-999")).skipped == [5]


@pytest.mark.parametrize("line", [2, 4, 6])
@pytest.mark.parametrize(
    "cell", ["5.2.1", "<0.05", "12 mg", "about 5", "inf", "1e999", "1_0", "O.5"]
)
@pytest.mark.parametrize("column", ["t", "h"])
def test_a_faulty_cell_is_named_wherever_it_stands(column, cell, line):
    lines = ["t,h", *B.split()]
    lines[line - 1] = f"{cell},1" if column == "t" else f"1,{cell}"
    with pytest.raises(metrofit.InputError, match=f"Line {line}, column '{column}': '{cell}'"):
        read("\n".join(lines))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n", "empty"),
        ("x,y\n", "no rows of numbers"),
        ("1 2 3 4\n5 6\n", "Line 2 has 2 cells, but line 1 has 4"),
        ("5 6\n1 2 3 4\n2 3 4 5\n", "Line 1 has 2 cells, but line 2 has 4"),
        ("x,y\n0,5,1,25\n1,5,3,25\n", "names 2 columns"),
        ("x,y,note\n1,2,a\n2,1,234.5,b\n3,4,c\n", "Line 3 has 4 cells"),
        ("x,y\n1,2,5\n2,3,5\n", "names 2 columns"),
        ("x,y\n1,2 ± 0.1\n2,3 ± 0.1\n", "Line 2, column 'y'"),
        ("x,y,z\n1,ND,4\n2,ND,5\n", "Line 2, column 'y'"),
        ("date,v\n4. März 2021,1\n5. März 2021,2\n", "Line 2, column 'date'"),
        ("x,y\n1,12 mg\n2,13 g\n3,14 mg\n", "Line 3, column 'y': '13 g' is not in 'mg'"),
        ("x,y\n1,12 mg\n2,13\n3,14\n", "Line 2, column 'y': '12 mg' has a unit"),
        pytest.param(("note " * 99 + "\n") * 900 + B, "in its first 404 lines", id="long notes"),
        ("0,oops\n1,2\n2,3\n", "Line 1, column 1: 'oops'"),
        ("x,y\n1,2\nprobe reset\n2,3\n3,4\n", "Line 3"),
        ('x,y,note\n1,2,a\n2,3,"b\n3,4,c\n', "Line 3 opens a quote"),
        ("x;y\n1;1.5\n2;2.5\n3;3,5\n", "'3,5' does not have the column's decimal mark"),
        (b"%PDF-1.7\n1 0 obj\n2 0 obj\n", "a PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0", "an image"),
        (bytes(range(256)) * 8, "not text"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(content, words):
    with pytest.raises(metrofit.InputError, match=words):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(metrofit.InputError, match=r"Cannot read .*absent\.csv"):
        metrofit.read_points(tmp_path / "absent.csv")


def test_wild_files_read_as_expected(shared_data):
    folder = shared_data / "wild"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        chosen = {"x": "load"} if name == "LOAD_CELL_CAL.DAT" else {}
        points = metrofit.read_points(folder / name, **chosen)
        for role in "xy":
            assert expected[role] in points.columns[role][:2], name
        assert len(points.x) == expected["n"], name
        assert [points.x_origin or points.x[0], points.y[0]] == expected["first"], name
        assert points.y.sum() == pytest.approx(expected["sum_y"]), name


@pytest.mark.parametrize(
    ("content", "x"),
    [
        ("2021-03-04: 1\n2021-03-06: 2\n", [0, 2]),
        ("6:00: 1\n9:00:\n12:00: 2\n18:00: 3\n", [0, 0.25, 0.5]),
        ("1: 101 200\n2: 102 300\n", [101, 102]),
    ],
)
def test_a_colon_ends_x_only_before_a_single_value(content, x):
    assert read(content).x.tolist() == x
