import io
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from tf_mumt.data.guessing.folders import guess_file
from tf_mumt.errors import CorpusError

PAIRS = [("A cat.", "Un chat."), ("Two dogs & I.", "Deux chiens et moi.")]
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def archive(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as file:
        for name, text in members.items():
            file.writestr(name, text)
    return content.getvalue()


def xlsx(far_cell="", **sheets):
    def cell(place, value):
        if not isinstance(value, str):
            return f'<c r="{place}"><v>{value}</v></c>'
        if value.startswith("#"):
            return f'<c r="{place}" t="e"><v>{value}</v></c>'
        return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""

    def relations(targets, kind):
        each = (f'<Relationship Id="{key}" Type="{RELATIONS}/{kind}" Target="{to}"/>' for key, to in targets)
        return f"<Relationships>{''.join(each)}</Relationships>"

    members = {
        f"xl/worksheets/{name}.xml": f"<worksheet {MAIN}><sheetData>"
        + "".join(
            f'<row r="{number}">{"".join(cell(f"{chr(65 + at)}{number}", one) for at, one in enumerate(row))}</row>'
            for number, row in enumerate(rows, 1)
        )
        + f"{far_cell}</sheetData></worksheet>"
        for name, rows in sheets.items()
    }
    state = {"hidden": 'state="hidden"'}
    listed = (f'<sheet name="{name}" sheetId="1" r:id="{name}" {state.get(name, "")}/>' for name in sheets)
    return archive(
        members
        | {
            "_rels/.rels": relations([("book", "xl/workbook.xml")], "officeDocument"),
            "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{RELATIONS}"><sheets>{"".join(listed)}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relations(
                ((name, f"worksheets/{name}.xml") for name in sheets), "worksheet"
            ),
        }
    )


def ods(rows):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    body = "".join(
        f"<table:table-row>{''.join(cell(escape(one)) for one in row)}</table:table-row>" for row in rows
    )
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:document-content><table:table table:name="a">{body}</table:table>'
            "</office:document-content>",
        }
    )


FORMS = {
    "plain": ("a.xlsx", xlsx(a=[["en", "fr"], *PAIRS]), {}),
    "title, gaps and ids": (
        "a.XLSX",
        xlsx(
            a=[
                [],
                ["", "Our texts"],
                [],
                ["", "No.", "english", "Français"],
                ["", 1, *PAIRS[0]],
                [],
                ["", 2, *PAIRS[1]],
            ]
        ),
        {},
    ),
    "several sheets": (
        "a.xlsx",
        xlsx(
            about=[["Collected in 2020"]],
            one=[["eng", "fra"], PAIRS[0]],
            hidden=[["en", "fr"], ["Old.", "Vieux."]],
            two=[["French", "en-US"], PAIRS[1][::-1]],
        ),
        {},
    ),
    "a chosen sheet with no header": (
        "a.xlsx",
        xlsx(a=[["x", "y"]], b=PAIRS),
        {"sheet": "B", "columns": ["en", "fr"]},
    ),
    "named columns": ("a.xls", xlsx(a=[["From", "To"], *PAIRS]), {"columns": {"en": "from", "fr": "to"}}),
    "formatted to the last cell": (
        "a.xlsx",
        xlsx('<row r="1048576"><c r="XFD1048576" s="0"/></row>', a=[["en", "fr"], *PAIRS]),
        {},
    ),
    # Model-written, and saved by xlwt: PAIRS under a title and a header, with numbers and a gap.
    "Excel 97": ("a.xls", Path(__file__).with_name("pairs.xls").read_bytes(), {}),
    "ods": ("a.ods", ods([["English", "French"], *PAIRS]), {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pairs(inspect, form):
    name, content, options = FORMS[form]
    corpus = inspect({name: content}, parallel={"path": name, **options}).parallel["en", "fr"]
    assert (corpus.read, corpus.sample) == (2, PAIRS)


def test_the_report_says_which_sheets_were_read(inspect):
    report = inspect({"a.xlsx": FORMS["several sheets"][1]}, parallel="a.xlsx").describe()
    assert "data.parallel.0: a.xlsx, read as a spreadsheet" in report
    assert "sheet 'two': en is column 'en-US', fr is column 'French'" in report
    assert "sheet 'about' lacks the columns" in report
    assert "sheet 'hidden' is hidden" in report


def test_numbers_are_text_and_a_row_with_an_error_is_dropped(inspect):
    rows = [["English", "French"], ["twelve", 12], ["Cat", "#N/A"], ["half", 0.5]]
    corpus = inspect({"a.xlsx": xlsx(a=rows)}, parallel="a.xlsx").parallel["en", "fr"]
    assert corpus.sample == [("twelve", "12"), ("half", "0.5")]
    assert [line for _, line in corpus.dropped["empty"].examples] == [3]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([["One."], ["Two."]], {}),
        ([["English"], ["One."], ["Two."]], {}),
        ([["id", "English"], [1, "One."], [2, "Two."]], {}),
        ([["id", "Story"], [1, "One."], [2, "Two."]], {"field": "story"}),
        ([[1, "One."], [2, "Two."]], {"field": 2}),
    ],
)
def test_a_column_is_monolingual_text(english, rows, options):
    assert english({"a.xlsx": xlsx(a=rows)}, {"path": "a.xlsx", **options}).sample == [("One.",), ("Two.",)]


def test_a_printed_lexicon_may_be_saved_as_a_spreadsheet(inspect):
    rows = [["source_language", "target_language", "source", "target"], ["en", "fr", "cat", "chat"]]
    found = inspect(
        {"a.xlsx": xlsx(a=rows), "a.ods": FORMS["ods"][1]}, parallel="a.ods", dictionaries="a.xlsx"
    )
    assert found.dictionaries == {("en", "fr"): [("cat", "chat")]}


REFUSALS = {
    "(sheet 'a') has no header with two": (xlsx(a=PAIRS), {}),
    "(sheet 'a'), line 1: 'English', 'eng' could each be en": (xlsx(a=[["English", "eng", "fr"]]), {}),
    "no sheet 'b', only 'a'": (xlsx(a=PAIRS), {"sheet": "b"}),
    "does not have the columns 1, 3": (xlsx(a=PAIRS), {"columns": {"en": 1, "fr": 3}}),
    "damaged": (xlsx(a=PAIRS)[:-30], {}),
    "not really a spreadsheet": (b"en,fr\nCat,Chat\n", {}),
    "reaches column XFD": (xlsx('<row r="99999"><c r="XFD99999"><v>1</v></c></row>', a=PAIRS), {}),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_the_cause(refused, message):
    content, options = REFUSALS[message]
    assert message in refused("a.xlsx", content, **options)


@pytest.mark.parametrize("indonesian", ["id", "ind"])
def test_real_workbooks_are_read_in_full(inspect, shared_data, indonesian):
    folder = shared_data / "formats"
    found = inspect({}, [indonesian, "aoz"], parallel=folder / "bhinneka-uab-meto.xlsx")
    corpus = found.parallel["aoz", indonesian]
    assert (corpus.read, corpus.sample[0]) == (4000, ("Naen!", "Lari!"))
    found = inspect({}, [indonesian, "day"], parallel=folder / "bhinneka-beaye-lexicon.xlsx")
    assert found.parallel["day", indonesian].read == 983
    assert "mostly single words" in found.advice[0]
    with pytest.raises(CorpusError, match="line 1 has 'ind', 'day'"):
        inspect({}, parallel=folder / "bhinneka-beaye-lexicon.xlsx")


def test_a_long_sheet_still_shows_its_columns_to_choose_from(tmp_path):
    rows = [[at, f"A cat of {at} days.", f"Un chat de {at} jours."] for at in range(1, 3000)]
    size = (tmp_path / "a.xlsx").write_bytes(xlsx(a=[["No.", "English", "French"], *rows]))
    assert size > 500_000
    assert guess_file(tmp_path / "a.xlsx").columns == {"en": "English", "fr": "French"}
