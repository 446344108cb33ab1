"""Simulated values in the layouts of real programs' exports."""

# ruff: noqa: E501 (each line of a layout stands as its program writes it)

from datetime import datetime, timedelta

import numpy as np
import pytest

from tests.tables.looking import cells

ROWS = 60
VALUES = np.random.default_rng(0).uniform(1, 90, ROWS).round(2).tolist()
TIMES = [datetime(2023, 11, 3, 2) + timedelta(hours=7 * i) for i in range(ROWS)]
KEYS = "".join(f"Setting {i}: {i}\n" for i in range(150))

# Each: the text above the rows, a row, the text below, the column that holds VALUES, and that which holds TIMES.
LAYOUTS = {
    "CAMS radiation": (
        "# Coding: utf-8\n" + "# A remark, at length; and more\n" * 35 + "# Observation period;TOA;Clear sky GHI\n",
        "{t:%Y-%m-%dT%H:%M:%S}.0/2024-01-01T00:00:00.0;{v};{i}.25",
        "", "TOA", "Observation period",
    ),
    "Qualtrics in German": (
        "StartDate,Status,IPAddress,Duration (in seconds),RecipientEmail,Q2\n"
        "Anfangsdatum,Antworttyp,IP-Adresse,Dauer (in Sekunden),E-Mail des Empfängers,Wie war es denn heute?\n"
        + ",".join(['"{""ImportId"":""x""}"'] * 6) + "\n",
        "{t},0,192.0.2.{i},{v},,Text {i}",
        "", "Duration (in seconds)", "StartDate",
    ),
    "HOBOware": (
        '"Plot Title: Creek"\n"#","Date Time, GMT-07:00","Temp, °F (LGR S/N: 1)","Stopped (LGR S/N: 1)","End Of File"\n',
        "{i},{t:%m/%d/%y %I:%M:%S %p},{v},,",
        "", "Temp, °F (LGR S/N: 1)", "Date Time, GMT-07:00",
    ),
    "NDBC buoy": (
        "#YY  MM DD hh mm WDIR WSPD  WVHT   PRES TIDE\n#yr  mo dy hr mn degT m/s      m    hPa   ft\n",
        "{t:%Y %m %d %H %M}  {i}  {v}    MM 1013.{i}   MM",
        "", "WSPD", None,
    ),
    "Met Office station": (
        "Town\nLocation 5078E 1767N, Lat 51.4 Lon -0.4, 25m amsl\nA star after a value marks an estimate.\n"
        "Where a sensor of the newer kind was used there is a #, and otherwise there is nothing.\n"
        "   yyyy  mm   tmax    af     sun\n              degC  days   hours\n",
        "   {t:%Y}  {t.month:2}   {i}.5*   ---   {v}#",
        "", "sun", None,
    ),
    "DKB account": (
        '"Kontonummer:";"DE00 / Girokonto";\n\n"Von:";"01.11.2023";\n"Bis:";"30.11.2023";\n"Kontostand:";"1,00 EUR";\n\n'
        '"Buchungstag";"Buchungstext";"BLZ";"Betrag (EUR)";"Mandatsreferenz";\n',
        '"{t:%d.%m.%Y %H:%M}";"Lastschrift";"60080000";"{comma}";"";',
        "", "Betrag (EUR)", "Buchungstag",
    ),
    "Sparkasse account": (
        '"Auftragskonto";"Buchungstag";"Betrag";"Waehrung"\n',
        '"1000000001";"{t:%d.%m.%y %H:%M}";"{comma}";"EUR"',
        "", "Betrag", "Buchungstag",
    ),
    "card statement": ("Date Processed,Description,Amount,\n", "{t:%d-%b-%Y %H:%M},SHOP {i}  GBR,£{v},", "", "Amount", "Date Processed"),
    "Garmin activities": (
        "Activity Type,Date,Favorite,Distance,Calories,Time,Avg Pace,Avg Power\n",
        'Running,{t},false,"{comma}","1.{i:03}","00:{i:02}:10.5","5:{i:02}","--"',
        "", "Distance", "Date",
    ),
    "World Bank": (
        '"Data Source","Indicators",\n\n"Last Updated Date","2023-03-01",\n\n"Country Name","Code","2020","2021","2022",\n',
        '"Land {i}","L{i}","","{v}","{i}",',
        "", "2021", None,
    ),
    "PVsyst": (
        "PVSYST v6\n;File;File date;Description\nProject;A.PRJ;26/03/14 12h09;A roof;\nSite;;26/03/14 12h09;Town;Land;Europe;\n\n"
        "Simulation:;Hourly values; from 01/01/04; to 31/12/04\n\ndate;GlobHor;T Amb;FTransp;PR\n    ;W/m²;°C;;\n\n",
        "{t:%d/%m/%y %H:%M};{i};{v};1;0.5",
        "", "T Amb", "date",
    ),
    "PVGIS": (
        "Latitude (decimal degrees): 45.000\nElevation (m): 250.0\nmonth,year\n" + "".join(f"{m},2010\n" for m in range(1, 13))
        + "time(UTC),T2m,RH,G(h),SP\n",
        "{t:%Y%m%d:%H%M},{v},80.{i},0.0,99220.0",
        "\nT2m: Air temperature (degree Celsius)\nRH: Humidity (%)\n\nPVGIS, 2001-2024\n", "T2m", "time(UTC)",
    ),
    "NSRDB": (
        "Source,Location ID,City,Latitude,Longitude,Time Zone,GHI Units,Version\nNSRDB,1234,-,40.53,-108.54,-7,w/m2,3.0.6\n"
        "Year,Month,Day,GHI,Temperature,,,\n",
        "{t.year},{t.month},{t.day},{i},{v},,,",
        "", "Temperature", None,
    ),
    "an instrument with many settings": (KEYS + "time,a,b\n", "{t},{v},{i}\n{t},,{i}\n{t},,{i}", "", "a", None),
}  # fmt: skip


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("program", LAYOUTS)
def test_the_values_come_back(read, program, named):
    above, row, below, values, times = LAYOUTS[program]
    rows = (row.format(i=i, t=TIMES[i], v=v, comma=str(v).replace(".", ",")) + "\n" for i, v in enumerate(VALUES))
    table = read(above + "".join(rows) + below, response=values if named else None)
    assert len(table) == ROWS * (row.count("\n") + 1)
    assert [value for value in cells(table, values) if value is not None] == VALUES
    assert not times or table.column(times).values.tolist() == TIMES
    assert not [
        note for c in table.columns for note in c.notes if note.values.get("assumed") or note.code == "unreadable"
    ]
