"""Totals and remarks under a table."""

import pytest

from solverlearn.core.errors import InputError
from tests.data.files import contents, notices_on, sample_in

TABLE = "id,amount,late\n1,100,0\n2,900,1\n3,200,0\n4,800,1\n5,300,0\n"


@pytest.mark.parametrize(
    "footer",
    [
        "Total,2300,2\nAverage,460,0.4\n",
        "Total:,2300,2\nMin,100,0\nMax,900,1\n",
        "Total,2300,2\nSource: ERP export,,\n",
        "Total,2300,2\n\nConfidential\n",
        "Source: ERP, 2024\n",
        ",2300,2\n",
        ",2300,Total\n",
        "**Total**,2300,2\n",
        ",2300,\n",
        ",2300,2\n* estimated,,\n",
    ],
)
def test_a_footer_is_left_out(footer):
    assert contents(sample_in(TABLE + footer)) == contents(sample_in(TABLE))
    assert "left out line" in notices_on(TABLE + footer)


@pytest.mark.parametrize(
    "text",
    [
        "who,age,y\nAnn,30,0\nBob,40,1\nMax,25,1\n",
        "skill,age,y\nlow,30,0\nhigh,40,1\naverage,25,1\naverage,35,0\n",
        "a,b,y\n1,1,0\n2,0,0\n0,2,1\n3,3,1\n",
        "a,b,y\n0,0,0\n0,1,0\n1,0,1\n1,1,1\n",
        TABLE + ",2301,1\n",
    ],
)
def test_a_last_row_of_data_stays(text):
    assert len(sample_in(text)) == text.count("\n") - 1


def test_a_row_that_is_cut_short_is_no_footer():
    with pytest.raises(InputError, match="has 1 cell"):
        sample_in("who,age,y\nAnn,30,0\nBob,40,1\nCy\n")


@pytest.mark.parametrize(
    "text", ["mark,hours,y\nhigh,9,1\nlow,2,0\nhigh,7,1\nAverage,6,0\n", "a,b,y\n1,2,0\n2,1,1\n4,4,0\n7,7,1\n"]
)
def test_a_row_that_fits_stays_and_the_flag_is_named(text):
    assert (len(sample_in(text)), "--skip-footer 1" in notices_on(text)) == (4, True)
    assert len(sample_in(text + "\n", skip_footer=1)) == 3
    assert "footer" not in notices_on(text, skip_footer=0)


def test_a_remark_with_a_label_is_a_row():
    assert len(sample_in("subject,size,y\nhello,1,0\nprize,2,1\nRe: hello,,0\n")) == 3
