import pytest

from resolver.street_names import read_street
from resolver.street_vocabulary import vocabulary_of
from resolver.streets.likeness import spelling_cost


def cost(asked, known, country):
    return spelling_cost(read_street(asked, country), read_street(known, country), vocabulary_of(country))


@pytest.mark.parametrize(
    ("asked", "known", "country"),
    [
        ("Clrndn Ave", "Clarendon Ave", "US"),
        ("Broad Way", "Broadway", "US"),
        ("North View Dr", "Northview Dr", "US"),
        ("Twenty First St", "21st St", "US"),
        ("av j jaures", "Avenue Jean Jaurès", "FR"),
        ("boulev Foch", "Boulevard Foch", "FR"),
    ],
)
def test_these_may_be_one_street(asked, known, country):
    assert cost(asked, known, country) is not None


@pytest.mark.parametrize(
    ("asked", "known", "country"),
    [
        ("Main St", "Mountain St", "US"),
        ("Bay St", "Broadway St", "US"),
        ("Elm St", "Elmwood St", "US"),
        ("Mead Ln", "Meadow Ln", "US"),
        ("Main St", "Main St Ext", "US"),
        ("Rue des Carmes", "Rue Descartes", "FR"),
        ("Rue Foch", "Avenue Foch", "FR"),
    ],
)
def test_these_are_two(asked, known, country):
    assert cost(asked, known, country) is None
