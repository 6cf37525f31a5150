"""Term lists as people type and save them."""

import pytest

from demoner import DemonerError
from demoner.io.term_files import read_terms
from demoner.settings import ReadSettings
from tests.helpers import FIXTURES

TERMS = FIXTURES / "inputs" / "terms"


def read(source, labels=("PER", "ORG", "LOC", "MISC"), **settings):
    (found,) = read_terms(source, labels, ReadSettings(**settings))
    return found.by_type


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("stops.tsv", {"ORG": ["Panic! At The Disco", "1. FC Köln", "Acme Intl. Holdings"]}),
        ("terms_company_header.csv", {"ORG": ["Acme"]}),
        ("terms_id_first.csv", {"PER": ["Ada Lovelace"], "ORG": ["Acme"]}),
        (
            "terms_open_quote.tsv",
            {"LOC": ['"Big Ben'], "ORG": ["Acme"], "MISC": ['LP 12"'], "PER": ["Ada"]},
        ),
        ("terms_quoted_word.tsv", {"PER": ['"Weird Al" Yankovic'], "ORG": ["Acme"]}),
        ("us.tsv", {"LOC": ["US"]}),
    ],
)
def test_each_term_is_read_as_typed(name, expected):
    assert read(TERMS / name) == expected


@pytest.mark.parametrize(
    "content",
    [
        "Ada King\tPER\nAcme, Inc.\tORG\n",
        'Ada King,PER\r\n\r\n"Acme, Inc.",org',
        "\ufeffOur glossary;\n;\nType;Term;Note\nPER;Ada King;\n ORG ;Acme, Inc.;old\n",
        'id,name,label\n1,Ada King,PER\n2,"Acme, Inc.",ORG\n',
        "PER\tAda King\nORG\tAcme, Inc.\n".encode("utf-16"),
        '{"label": "PER", "pattern": "Ada King"}\n{"label": "ORG", "pattern": "Acme, Inc."}',
        '{"Ada King": "PER", "Acme, Inc.": "ORG"}',
        "# People, mostly\nAda King\tPER # a countess\n# Old Corp\tORG\nAcme, Inc.\t\tORG\n",
        'Ada King\tPER\n"Acme, Inc."\tORG\n',
        '"Ada King"\t"PER"\n"Acme, Inc."\t"ORG"\n',
        "Ada King    PER\nAcme, Inc.\tORG\n",
        "Nr;Begriff;Typ\n1;Ada King;PER\n2;Acme, Inc.;ORG\n",
        "Q7259\tAda King\tPER\nQ12\tAcme, Inc.\tORG\n",
        "1\tPER\tAda King\n2\tORG\tAcme, Inc.\n",
        'Ada King,PER,"a note\nof two lines"\n"Acme, Inc.",ORG,\n',
    ],
)
def test_a_list_as_users_save_it(write, content):
    assert read(write(content)) == {"PER": ["Ada King"], "ORG": ["Acme, Inc."]}


@pytest.mark.parametrize("delimiter", ["\t", ",", ";"])
def test_marks_in_a_term_are_text(write, delimiter):
    terms = ['"Big Ben', "#MeToo", "1984", '"Weird Al" Yankovic', 'LP 12"', "C# Corp"]
    content = "".join(f"{term}{delimiter}MISC\n" for term in terms)
    assert read(write(content)) == {"MISC": terms}


def test_a_type_called_name_makes_no_term_of_the_header(write):
    assert read(write("name,type\nAda,NAME\n"), labels=["NAME"]) == {"NAME": ["Ada"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Oslo\tCITY\nAda\tPER\n", "line 1: the term 'Oslo' has the unknown type 'CITY'"),
        ("Ada\tPER\nBo\n", "line 2: expected a term and its type"),
        ("Ada\tPER\nJackie O\n", "line 2: expected a term and its type"),
        ("Acme,Norway,ORG\n", "line 1: the term may be in column 1 .* or 2"),
        ('{"label": "PER", "pattern": [{"LOWER": "ada"}]}', "line 1: token patterns"),
        ("term,type\n", "no terms"),
        ("", "no terms"),
    ],
)
def test_a_bad_list_is_refused_by_line(write, content, message):
    with pytest.raises(DemonerError, match=f"data.txt.*{message}"):
        read(write(content))


def test_the_label_map_holds_for_terms_too():
    assert read({"Ada": "PERSON", "May": "DATE"}, label_map="PERSON=PER,DATE=O") == {
        "PER": ["Ada"],
        "O": ["May"],
    }
