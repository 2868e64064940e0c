"""Seeded random spellings, pictures and operands, each answered by Sluice and by PostgreSQL."""

import os
import random
import re

import pytest

from harness.sql_text import quoted

ROUNDS = int(os.environ.get("SLUICE_TEST_ROUNDS", "400"))
SEED = int(os.environ.get("SLUICE_TEST_SEED", "1"))

DATES = """2024-01-10 1999-12-31 2024-02-30 0001-01-01 12000-03-04 294276-12-31 1/8/1999 18/1/99 01/02/03
    1999-Jan-08 Jan-08-1999 08-Jan-1999 99-Jan-08 08-Jan-99 19990108 990108 1999.008 J2451187 J2451187.5 1999.01.08
    2024-03-10 2024-11-03 y2001m02d04 4714-11-24 2024-1-2- epoch infinity -infinity today tomorrow""".split() + [
    "January 8, 1999", "8 Jan 99", "99 Jan 8", "1999 008", "Mon Jan 8 1999", "1 2 3", "Sept 30 2012", "2024 10 11"]
CLOCKS = """04:05 04:05:06 04:05:06.789 23:59:59.9999995 24:00:00 24:00:01 23:59:60 12:00 00:30 02:30:00 01:30:00 040506
    0405 T040506 T04:05:06 040506.5 040506-08 4:5:6 05:06.5 25:00 allballs h04mm05s06 12:61 1:2:3:4""".split()
ZONES = """Z UTC +02 -0800 +05:30 -3:15:10 +16 PST EDT MSK America/New_York europe/LONDON Japan EST5EDT UTC+3 Etc/GMT-2
    Mars/Olympus nowhere VET""".split() + ["MET DST"]
NOISE = "AM PM BC AD at on Tuesday , 7 x".split()
SESSION_ZONES = ["UTC", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe", "America/Sao_Paulo", "-3.5", "UTC+3",
                 "CET-1CEST,M3.5.0,M10.5.0/3", "Europe/Amsterdam"]
UNITS = """microseconds ms second minutes hour days week month quarter year decade century millennium""".split()
FIELDS = UNITS + "epoch dow isodow doy isoyear julian timezone timezone_hour timezone_minute fortnight".split()
INTERVAL_FIELDS = ["", "", "", " year", " month", " day", " hour", " minute", " second(1)", " year to month",
                   " day to hour", " day to minute", " hour to second(2)", " minute to second", "(0)"]
DATE_PATTERNS = """HH HH12 HH24 MI SS MS US FF1 FF3 FF6 SSSS AM p.m. Y,YYY YYYY YYY YY Y IYYY IYY IY I BC a.d.
    MONTH Month month MON Mon mon MM DAY Day DY dy DDD IDDD DD D ID W WW IW CC J Q RM rm TZ tz TZH TZM OF
    yyyy dd hh24""".split()
NUMBERS = """0 1 -1 12 485 -485 0.1 -0.01 0.5 12.45 148.5 -125.8 1234567.891 3999 4000 0.0004859 99.999 100 11 22
    -12345678901""".split()


def styles(rng):
    return (f"SET DateStyle = '{rng.choice(['ISO', 'ISO', 'SQL', 'Postgres', 'German'])}, "
            f"{rng.choice(['MDY', 'DMY', 'YMD'])}'; SET TimeZone = '{rng.choice(SESSION_ZONES)}'; SET IntervalStyle = "
            f"{rng.choice(['postgres', 'postgres_verbose', 'sql_standard', 'iso_8601'])}; ")


def timestamp(rng, extremes=0.04):
    if rng.random() < extremes:
        return rng.choice(["'infinity'", "'-infinity'", "'294276-12-30 12:00'", "'4713-01-01 BC'"])
    year = rng.choice([1, 44, 100, 1000, 1900, 1969, 2000, 2001, 2018, 2020, 2021, 2024, 2024, 2024, 2040, 12345])
    day = rng.choice("01-01 01-03 01-31 02-28 03-10 03-31 04-07 10-06 11-03 11-04 12-31".split())
    clock = rng.choice(["00:00", "01:30", "02:30", "12:00:05.25", "23:59:59.999999", "13:14:15.000016"])
    return f"'{year:04}-{day} {clock}{' BC' if rng.random() < 0.1 else ''}'"


def interval(rng):
    sizes = [0, 0, 1, -1, 2, 13, -25, 30, 45, -100, 1234]
    return (f"interval '{rng.choice(sizes):+} months {rng.choice(sizes):+} days {rng.choice(sizes):+} hours "
            f"{rng.choice([0, 1, -1, 0.5, 61.25, -3599.999999]):+} seconds'")


def moment(rng, extremes=0.04):
    return f"{rng.choice(['timestamp', 'timestamptz', 'timestamptz', 'date'])} {timestamp(rng, extremes)}"


def any_value(rng):
    return rng.choice([moment(rng), moment(rng), interval(rng), "time '13:14:15.678'", "timetz '01:02:03.5-03:30'"])


def date_time_input(rng):
    parts = [rng.choice(words) for words, share in [(DATES, 0.85), (CLOCKS, 0.7), (ZONES, 0.4), (NOISE, 0.3)]
             if rng.random() < share]
    if rng.random() < 0.2:
        rng.shuffle(parts)
    return f"{quoted(' '.join(parts))}::{rng.choice(['date', 'time', 'timetz(2)', 'timestamp', 'timestamptz(3)'])}"


def interval_input(rng):
    def number():
        return rng.choice(["1", "2", "-3", "+4", "1.5", "-0.25", ".5", "100", "2147483648", "0", "1.0000005"])

    if rng.random() < 0.25:
        pieces = [number() + unit for unit in "YMWD" if rng.random() < 0.4] + ["T"] * (rng.random() < 0.7)
        pieces += [number() + unit for unit in "HMS" if rng.random() < 0.4]
        text = "P" + rng.choice(["".join(pieces)] * 4 + "0001-02-03T04:05:06.5 00010203T040506 1-2 T1:2 1T2".split())
    else:
        shapes = [lambda: f"{number()} {rng.choice(UNITS)}"] * 4 + [number, lambda: rng.choice(
            ["1-2", "-1-11", "1-12", "4:05", "-4:05:06.7", "+100:00:00", "1:2.5", "1:60", "ago", "@", "1d2h"])]
        text = " ".join(rng.choice(shapes)() for _ in range(rng.randint(1, 3)))
    return (f"interval {quoted(text)}{rng.choice(INTERVAL_FIELDS[:-1])}, "
            f"{interval(rng)}::interval{rng.choice(INTERVAL_FIELDS)}")


def arithmetic(rng):
    zone = quoted(rng.choice(ZONES + SESSION_ZONES))
    return rng.choice([
        f"{any_value(rng)} {rng.choice('+-')} {interval(rng)}",
        f"{moment(rng, 0)} - {moment(rng, 0)}",
        f"age({moment(rng, 0)}, {moment(rng, 0)})",
        f"{interval(rng)} {rng.choice('*/')} {rng.choice([0, 2, -3, 0.3, 7.77, 1e-3, 1e9])}",
        f"justify_{rng.choice(['days', 'hours', 'interval'])}({interval(rng)})",
        f"pg_catalog.{rng.choice(['extract', 'date_part'])}('{rng.choice(FIELDS)}', {any_value(rng)})",
        f"date_trunc('{rng.choice(UNITS)}', {any_value(rng)})",
        f"date_trunc('{rng.choice(UNITS)}', timestamptz {timestamp(rng)}, {zone})",
        f"date_bin('{rng.choice(['15 min', '7 days', '1 mon', '0', '1.5 s'])}', {moment(rng)}, {moment(rng)})",
        f"{moment(rng, 0)} AT TIME ZONE {zone}",
        f"({any_value(rng)})::{rng.choice(['date', 'time(1)', 'timetz', 'timestamp(0)', 'timestamptz', 'interval'])}",
    ])


def date_picture(rng):
    pieces = [rng.choice(["", "", "", "FM", "TM"]) + rng.choice(DATE_PATTERNS) + rng.choice([""] * 6 + ["TH", "th"])
              + rng.choice(["", " ", " ", "-", ":", "  ", ' "of" ', "é"]) for _ in range(rng.randint(1, 4))]
    return rng.choice([""] * 9 + ["FX"]) + "".join(pieces)


def date_formatting(rng):
    picture = quoted(date_picture(rng))
    if rng.random() < 0.4:
        needs_calendar = re.search(r"IDDD|IW|IY|(?<!M)I|J", picture)
        return f"to_char({moment(rng) if needs_calendar else any_value(rng)}, {picture})"
    return f"{rng.choice(['to_timestamp', 'to_date'])}(to_char({moment(rng)}, {picture}), {picture})"


def number_formatting(rng):
    places = "".join(rng.choice("99990,G") for _ in range(rng.randint(0, 7)))
    fraction = rng.choice(["", "", ".", "D9", ".99", ".00", ".909", ".099", "V99", ".99EEEE"])
    picture = quoted(rng.choice(["", "", "FM"]) + rng.choice([""] * 6 + ["S", "MI", "PL", "SG", "L", '"x"', "RN", "B"])
                     + places + fraction + rng.choice([""] * 6 + ["S", "MI", "PL", "SG", "PR", "th", " %"]))
    number = f"({rng.choice(NUMBERS)})::{rng.choice(['numeric', 'numeric', 'int4', 'int8', 'float4', 'float8'])}"
    return rng.choice([f"to_char({number}, {picture})"] * 2 + [f"to_number(to_char({number}, {picture}), {picture})"])


@pytest.mark.parametrize(
    "expression", [date_time_input, interval_input, arithmetic, date_formatting, number_formatting])
def test_agrees_with_postgresql(federation, expression):
    rng = random.Random(SEED)
    scripts = [f"{styles(rng)}SELECT {expression(rng)}" for _ in range(ROUNDS)]
    wrong = [f"{script}\n    {difference}" for script in scripts if (difference := federation.difference(script))]
    assert not wrong, f"{len(wrong)} differ:\n" + "\n".join(wrong[:25])
