"""The matrix in each format, as people save it, and with mistakes."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quantum_transforms import UsageError
from quantum_transforms.cases.case import Case, group_cases
from quantum_transforms.cases.matrix import read_matrix
from quantum_transforms.cases.row import FIELD_OF, parse_row
from quantum_transforms.circuit.source import Source

HEAD = "grover.marked_state,grover.shots,grover.insert_barriers"
ROWS = [
    {"grover.marked_state": "0011", "grover.shots": 1024, "grover.insert_barriers": True},
    {"grover.marked_state": "10", "grover.shots": 8, "grover.insert_barriers": False},
]
CSV = f"{HEAD}\n0011,1024,true\n10,8,false\n"


def read(text, name="m"):
    return read_matrix(name, text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS),
        "\ufeff" + json.dumps([ROWS[0], {}, ROWS[1]], indent=2),
        "\r\n\r\n".join(map(json.dumps, ROWS)),
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        CSV.replace(",", ";"),
        CSV.replace(",", "\t"),
        CSV.replace(",", " , "),
        "sep=;\n" + CSV.replace(",", ";"),
        "My tests, second try,,\n,,\n" + CSV.replace("\n", "\n\n,,\n"),
        CSV.replace("\n", ",,\n"),
        CSV.replace(HEAD, "Grover.Marked State, GROVER.SHOTS ,grover.insert-barriers"),
        CSV.replace("10,8", f"{HEAD}\n10,8"),
        f'{HEAD}\nb0011,1024.0,TRUE\n"|10>",8.0,False\n',
        f"{HEAD}\n'0011,1.024E+3,yes\n0b10,8,0",
    ],
)
def test_every_spelling_gives_the_same_rows(text):
    assert [row.columns() for row in read(text)] == [
        row | {"test.case_id": f"case-00{index}"} for index, row in enumerate(ROWS)
    ]


def test_an_object_of_lists_is_their_product():
    rows = read(
        '{"grover.marked_state": ["01", 10], "grover.num_iterations": [0, 2], "meta.k": "v"}'
    )
    assert [(*row.grover[:2], row.meta) for row in rows] == [
        (state, turns, {"k": "v"}) for state in ("01", "10") for turns in (0, 2)
    ]


def test_a_decimal_comma_is_read():
    rows = read("grover.marked_state;sim.noise_model;sim.error_1q\n1;Bit_Flip;0,125\n")
    assert rows[0].noise[:2] == ("bit_flip", 0.125)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "has no rows"),
        ("[]", "has no rows"),
        (f"{HEAD}\n", "has no rows"),
        ("[1]", "row 1: got 1, but expected an object"),
        (
            "grover.marked_stat\n11",
            "line 1: unknown column 'grover.marked_stat'. Did you mean 'grover.marked_state'?",
        ),
        ("marked_state\n11", "Did you mean 'grover.marked_state'?"),
        ("grover.marked_state,owner\n11,me", "under 'meta.'"),
        ("grover.marked_state,Grover.Marked_State\n1,1", "given twice"),
        ('[{"grover.shots": 1, "grover.shots": 2}]', "given twice"),
        ("grover.marked_state\n11\n\n12", "line 4: column 'grover.marked_state': got '12'"),
        ("grover.marked_state\n1.1E+11", "spreadsheet"),
        ("grover.marked_state,test.expected\nb0011,11", "turns 0011 into 11: write it as b0011"),
        ('[{"grover.marked_state": 0011}]', "Put a bitstring in quotes"),
        ('[{"grover.marked_state": true}]', "expected a bitstring"),
        ("grover.marked_state\n11,5", "line 2: the value '5' is under no column"),
        ('grover.marked_state\n"11\n10', "line 3"),
        ("grover.marked_state,grover.shots\n1,10.5", "expected a valid integer"),
        ("grover.marked_state;grover.shots\n1;1.000", "could mean two things"),
        ("grover.marked_state;grover.shots\n1;1,000", "could mean two things"),
        ("grover.marked_state,grover.num_iterations\n1,-1", "greater than or equal to 0"),
        ("grover.marked_state,mut.applied\n1,maybe", "column 'mut.applied': got 'maybe'"),
        ("grover.marked_state,sim.noise_model\n1,depolarising", "Did you mean 'depolarizing'?"),
        ("grover.marked_state,circuit.output_format\n1,qasm", "Expected one of: qasm2, qasm3, qpy"),
        ("grover.marked_state,sim.error_1q\n1,0.1", "no effect without a sim.noise_model"),
        ("grover.marked_state,sim.noise_model,sim.t2\n1,thermal_relaxation,900", "twice sim.t1"),
        ("grover.marked_state,circuit.path\n1,a.qasm", "Keep one of them"),
        ("test.partition\nx", "nothing to run"),
        (
            "grover.marked_state,test.case_id\n1,case-001\n0,",
            "'case-001' is a duplicate of that in line 2",
        ),
        ('[{"grover.marked_state": "1", "test.expected": {"0": 0.5}}]', "sum to 0.5"),
        ('{"grover.marked_state": []}', "is empty"),
        (
            json.dumps({f"meta.{name}": list(range(100)) for name in "abcdef"}),
            "the limit is 100,000",
        ),
        ("[" * 100_000, "nested too deeply"),
        (CSV.encode("utf-16"), "UTF-8"),
        (b"grover.marked_state,meta.a\n1,caf\xe9", "line 2: got the byte 0xe9"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_mistake_is_named(text, words):
    with pytest.raises(UsageError) as error:
        read(text)
    assert words in str(error.value)


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=6)
    | st.sampled_from(["01", "1", "{", "readout"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("01", max_size=2), inner, max_size=2)
    ),
    max_leaves=4,
)
OBJECTS = st.dictionaries(st.sampled_from([*FIELD_OF, "meta.x", "meta.", ""]), VALUES, max_size=3)
PIECES = st.sampled_from([*FIELD_OF, *',;"\n\r\t{}[]:', "01", "true", "\ufeff", "é"])


@given(
    st.binary(max_size=40)
    | st.lists(PIECES, max_size=14).map("".join)
    | OBJECTS.map(lambda row: json.dumps([{"grover.marked_state": "01"} | row]))
    | OBJECTS.map(json.dumps)
)
def test_any_file_gives_rows_or_a_usage_error(text):
    try:
        rows = read(text)
    except UsageError as error:
        problem = str(error)
    else:
        problem = None
        assert Case.from_json(Case(tuple(rows)).to_json()).rows == tuple(rows)
    assert problem is None or problem.startswith("m")


def test_rows_of_one_program_are_a_suite_and_equal_rows_are_ranked():
    columns = [
        {},
        {"test.expected": "1"},
        {"sim.noise_model": "readout"},
        *[{"mut.applied": True}] * 2,
    ]
    rows = [
        parse_row({"circuit.path": "a", "test.case_id": i} | more) for i, more in enumerate(columns)
    ]
    cases = group_cases(rows, lambda path: Source(path, "text"))
    assert [(len(case.rows), case.rank) for case in cases] == [(2, 0), (1, 0), (1, 0), (1, 1)]
