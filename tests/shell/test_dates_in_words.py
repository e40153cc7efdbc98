import pickle
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from elefrac_admin.tablefile.times import TimeReader, whole_day
from elefrac_admin.tablefile.values import Unreadable


def read(*cells, zone="UTC", order=""):
    """Reads the first cell of a file that holds them all."""
    return TimeReader(ZoneInfo(zone), order, lambda: cells).read(cells[0])


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("5 janvier 2019", "2019-01-05"),
        ("vendredi 1er fevrier 2019", "2019-02-01"),
        ("5-févr.-19", "2019-02-05"),
        ("Mo, 05.01.2018", "2018-01-05"),
        ("5. März 2019", "2019-03-05"),
        ("5. Mrz 2019", "2019-03-05"),
        ("5. Jänner 2019", "2019-01-05"),
        ("5 de enero de 2019", "2019-01-05"),
        ("mar, 8 ene 2019", "2019-01-08"),
        ("segunda-feira, 7 de outubro de 2019", "2019-10-07"),
        ("5 mei 2019", "2019-05-05"),
        ("5 stycznia 2019", "2019-01-05"),
        ("5 января 2019 г.", "2019-01-05"),
        ("2019. március 5.", "2019-03-05"),
        ("2019年1月5日", "2019-01-05"),
        ("2019年01月07日(月)", "2019-01-07"),
        ("2019년 11월 5일", "2019-11-05"),
        ("2019-01-05", "2019-01-05"),
        ("20190105", "2019-01-05"),
        ("5 Jan 2019", "2019-01-05"),
        (date(2019, 1, 5), "2019-01-05"),
    ],
)
def test_a_date_is_its_day_and_starts_at_midnight_in_the_files_zone(text, day):
    moment = read(text, zone="Asia/Tokyo")
    assert whole_day(moment) == date.fromisoformat(day)
    assert moment == datetime.fromisoformat(f"{day}T00:00+09:00")


@pytest.mark.parametrize(
    "text",
    [
        "5 mars 2019 à 20h30",
        "Dienstag, 5. März 2019 um 20:30 Uhr",
        "5 de marzo de 2019, 21:30 +01:00",
        "Di 05.03.2019 20:30",
        "2019年3月5日 20:30",
    ],
)
def test_a_time_may_follow(text):
    assert (read(text), whole_day(read(text))) == (datetime(2019, 3, 5, 20, 30, tzinfo=UTC), None)


def test_the_rest_of_the_file_settles_a_month_that_languages_differ_on():
    assert read("5 listopada 2019", "6 grudnia 2019", "junk").month == 11  # Polish
    assert read("5 listopada 2019", "6 prosinca 2019").month == 10  # Croatian
    for others in ([], ["6 grudnia 2019", "6 prosinca 2019"]):
        with pytest.raises(Unreadable, match="5 Nov 2019 or 5 Oct 2019"):
            read("5 listopada 2019", *others)


def test_a_weekday_does_not_settle_the_order_of_day_and_month():
    with pytest.raises(Unreadable, match="--date-order"):
        read("mié 03/04/2019")
    assert read("mié 03/04/2019", "jue 25/04/2019").month == 4
    assert read("lun 03/04/2019", order="mdy").month == 3


@pytest.mark.parametrize(
    "text",
    [
        "janvier 2019",
        "5 janvier",
        "31 février 2019",
        "5 janvier 1970",
        "5 janvier février 2019",
        "5 janvier 2019 environ",
        "5-6 janvier 2019",
        "19. március 05.",
        "5 janvier 2019 20:00 CET",
        "CET 05.01.2019 20:00",
        "5 Jan 2019 CET 20:00",
        "March 2019 12 AM",
        "5 Mäe. 2019",  # March in Luxembourgish, and May in Breton
    ],
)
def test_what_is_not_one_whole_date_is_refused(text):
    with pytest.raises(Unreadable):
        read(text)


@pytest.mark.parametrize(
    "text", ["2019-01-05 00:00", "5 Jan 2019 12:00 AM", "5 janvier 2019 0:00", "1546646400"]
)
def test_a_game_at_midnight_has_a_time(text):
    assert (read(text), whole_day(read(text))) == (datetime(2019, 1, 5, tzinfo=UTC), None)


def test_a_workbooks_midnight_is_a_date_unless_the_other_cells_have_times():
    midnight = datetime.fromisoformat("2019-01-05")
    assert whole_day(read(midnight, midnight + timedelta(days=1))) == date(2019, 1, 5)
    assert whole_day(read(midnight, midnight + timedelta(hours=1), midnight + timedelta(hours=2))) is None


@pytest.mark.parametrize(
    ("zone", "day", "start"),
    [("America/Santiago", "2019-09-08", "01:00-03:00"), ("America/Havana", "2019-11-03", "00:00-04:00")],
)
def test_a_day_on_which_the_clocks_change_at_midnight(zone, day, start):
    moment = pickle.loads(pickle.dumps(read(day, zone=zone)))
    assert (moment, whole_day(moment)) == (datetime.fromisoformat(f"{day}T{start}"), date.fromisoformat(day))
    with pytest.raises(Unreadable, match="clocks changed"):
        read(f"{day} 00:00", zone=zone)


def test_other_dates_load_no_language():
    program = (
        "import sys; from elefrac_admin.tablefile.times import TimeReader as T; "
        "T().read('2019-01-05'); T().read('5 Jan 2019'); sys.exit('babel' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
