"""Simulated tables that are long, wide or have many classes. Each function gives (frame, response, flags)."""

import numpy as np
import pandas as pd


def _catchments(rows, seed=0):
    """Thirty predictors, related and with gaps, and a signal of steps, waves, slopes and interactions in seven."""
    random = np.random.default_rng(seed)

    def noise(sd, mean=0.0):
        return random.normal(mean, sd, rows)

    north, height = random.uniform(55, 80, rows), random.gamma(2, 160, rows)
    warmth = 2 - 0.6 * (north - 55) - 0.003 * height + noise(2.2)
    area, reach, clay = 20 + np.exp(noise(1.5, 4.4)), random.gamma(2, 6, rows), noise(45, 185)
    trend, frost = noise(0.45, 0.25), np.digitize(warmth + noise(1.5), [-7, -4.5, -2.5, -0.5])
    cold, small = warmth < -9.5, area < 42
    signal = 0.004 * warmth + 0.05 * (np.sin(warmth / 1.3) - cold + small * (warmth > -5)) + 0.08 * small
    signal -= 0.14 * cold * (trend > 0.4) + 0.002 * reach + 0.0003 * clay + 0.017 * frost
    numbers = {"polar": north, "height": height, "warmth": warmth, "area": area, "reach": reach, "clay": clay}
    numbers |= {"trend": trend, "snow": np.exp(noise(0.9, 2)), "slope": random.exponential(6, rows)}
    numbers |= {f"climate_{k}": 0.1 * warmth + noise(0.2 * k) for k in range(1, 9)}
    numbers |= {f"soil_{k}": noise(12, 100) for k in range(1, 9)}
    frame = pd.DataFrame(numbers).round(2).assign(ground=2.5 + 0.8 * warmth + noise(1))
    for names, share in ((["ground"], 0.3), (["clay", "soil_1", "soil_2"], 0.2), (["trend", "climate_1"], 0.05)):
        frame.loc[random.random(rows) < share, names] = np.nan
    frame["frost"] = pd.Categorical.from_codes(frost, ["continuous", "broken", "sporadic", "isolated", "absent"])
    frame["glacier"] = pd.Categorical.from_codes((random.random(rows) < 0.04).astype(int), ["no", "yes"])
    frame["rock"] = pd.Categorical.from_codes(random.integers(0, 6, rows), list("abcdef"))
    frame["branching"] = np.clip(np.round(0.85 * np.log(area) - 2.1 + noise(0.4)), 1, 8)
    return frame, (signal - signal.mean()) / 0.075, random


def long(rows=1_000_000):
    frame, signal, random = _catchments(rows)
    return frame.assign(y=random.normal(signal).round(3)), "y", []


def long_binary(rows=1_000_000):
    frame, response, flags = long(rows)
    return frame.assign(y=pd.Categorical(np.where(frame[response] > 0, "yes", "no"))), response, flags


def long_groups(rows=1_000_000):
    frame, response, _ = long(rows)
    random = np.random.default_rng(1)
    sites = random.integers(0, rows // 50, rows)
    frame[response] += random.normal(0, 0.5, rows // 50).round(3)[sites]
    return frame.assign(site=pd.Categorical(sites).rename_categories("site {}".format)), response, ["--group", "site"]


def long_time(rows=1_000_000):
    frame, response, _ = long(rows)
    days = np.sort(np.random.default_rng(1).integers(0, 3650, rows))
    frame[response] += (0.5 * np.sin(days * 2 * np.pi / 365.25)).round(3)
    return frame.assign(day=np.datetime64("2010-01-01") + days), response, ["--time", "day"]


def long_places(rows=1_000_000):
    frame, response, _ = long(rows)
    lon, lat = np.random.default_rng(1).uniform([0, 40], [20, 55], (rows, 2)).round(4).T
    frame[response] += (0.5 * np.sin(lon) * np.cos(lat)).round(3)
    return frame.assign(lon=lon, lat=lat), response, ["--coords", "lon,lat"]


def counts(rows=100_000):
    frame, signal, random = _catchments(rows)
    years = random.uniform(0.5, 5, rows).round(2)
    floods = random.poisson(years * np.exp(signal / 2) * random.gamma(4, 0.25, rows))
    return frame.assign(floods=floods, years=years), "floods", ["--task", "count", "--exposure", "years"]


def ordinal(rows=100_000):
    frame, response, _ = long(rows)
    grades = pd.qcut(frame[response], 5, labels=["very poor", "poor", "fair", "good", "very good"])
    return frame.assign(y=grades), response, []


def durations(rows=100_000):
    frame, signal, random = _catchments(rows)
    lasted, followed = 400 * random.weibull(1.3, rows) * np.exp(signal / 2), random.uniform(100, 1500, rows)
    frame = frame.assign(days=np.ceil(np.minimum(lasted, followed)), failed=(lasted < followed).astype(int))
    return frame, "days", ["--event", "failed"]


def survey(rows=100_000):
    frame, response, _ = long(rows)
    random = np.random.default_rng(1)
    design = {"stratum": random.integers(0, 100, rows), "psu": random.integers(0, 20, rows)}
    return frame.assign(survey_weight=random.lognormal(5, 0.6, rows).round(2), **design), response, []


def tallies(cases=400_000_000):
    """A census as a table of counts, with 12,000 cells."""
    random = np.random.default_rng(0)
    sizes = {"region": 25, "age": 12, "sex": 2, "schooling": 10, "employed": 2}
    cells = pd.MultiIndex.from_product([range(size) for size in sizes.values()], names=sizes).to_frame(index=False)
    odds = 0.2 * cells["schooling"] - 0.05 * (cells["age"] - 5) ** 2 + random.normal(0, 0.3, 25)[cells["region"]]
    shares = 1 / (1 + np.exp(odds * (1 - 2 * cells["employed"])))
    frame = pd.DataFrame({name: name + " " + cells[name].astype(str) for name in sizes})
    frame["employed"] = np.where(cells["employed"], "yes", "no")
    return frame.assign(freq=random.multinomial(cases, shares / shares.sum())), "employed", []


def panel(rows=100_000, weeks=200):
    random = np.random.default_rng(0)
    shop, week = np.divmod(np.arange(rows), weeks)
    offer, price = random.random(rows) < 0.15, random.normal(10, 1, rows).round(2)
    level = random.normal(100, 20, shop[-1] + 1)[shop] + random.normal(size=rows).reshape(-1, weeks).cumsum(1).ravel()
    sales = level + 10 * np.sin(week * 2 * np.pi / 52) + 15 * offer - 3 * price + random.normal(0, 5, rows)
    columns = {"shop": [f"shop {k}" for k in shop], "week": np.datetime64("2020-01-06") + 7 * week}
    frame = pd.DataFrame(columns | {"offer": offer, "price": price, "sales": sales.round(1)})
    return frame, "sales", ["--time", "week", "--horizon", "8"]


def wide(rows=5000, columns=2000):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, columns)).round(3)).add_prefix("x")
    return frame.assign(y=frame["x0"] + frame["x1"].abs() + random.normal(size=rows)), "y", []


def short_and_wide():
    return wide(200, 1000)


def many_classes(rows=2000, classes=20):
    """Ten numbers and three factors of 50 levels. Three of the numbers and one of the factors matter."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 10)).round(3)).add_prefix("x")
    levels = random.integers(0, 50, (3, rows))
    scores = frame.to_numpy()[:, :3] @ random.normal(size=(3, classes)) + random.normal(size=(50, classes))[levels[0]]
    chosen = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    factors = {f"f{j}": [f"level {k}" for k in codes] for j, codes in enumerate(levels)}
    return frame.assign(**factors, y=[f"class {k}" for k in chosen]), "y", []


def many_levels(rows=50_000, levels=5000):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 20)).round(3)).add_prefix("x")
    items = random.integers(0, levels, rows)
    y = frame["x0"] + frame["x1"].abs() + random.normal(size=rows) / 2 + random.normal(size=levels)[items]
    return frame.assign(product=[f"item {k}" for k in items], y=y), "y", []
