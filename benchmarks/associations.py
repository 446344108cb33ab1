"""Coverage, bias, false claims and power of the findings, on simulated tables whose truth is known.

python -m benchmarks.associations coverage|claims|power [RUNS] [FIRST_SEED] [CASE ...]

Each table goes through reading, preparation and the findings, with only the response and any frequencies named.
Coverage and bias are of the like-for-like figure for `x` between the groups that the report chose. A false claim is any
finding when nothing matters. Power is for a lone, weak effect of `x`, beside that of Holm's test on the regression that
made the data.
"""

import sys
import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.signal import lfilter
from scipy.special import expit, ndtr
from statsmodels.miscmodels.ordinal_model import OrderedModel

from reporter.analyses.associations.analysis import associate, plan_tests
from reporter.settings import Settings
from reporter.stats.multiplicity import holm
from reporter.stats.proportions import wilson
from reporter.study.prepare import prepare
from reporter.tables.read import read_table

PREDICTORS = ["x", "z", "u", "v"]
RESPONSES = {
    "quantity": "y",
    "survey": "y",
    "binary": "y",
    "count": "visits",
    "rate": "claims",
    "amount": "cost",
    "zeros": "cost",
    "limit": "lead",
    "proportion": "cover_pct",
    "ordinal": "rating",
    "duration": "time",
    "entry": "exit_age",
    "classes": "choice",
    "frequency": "y",
    "heavy": "y",
}
CUTS = (-1.5, -0.3, 0.6, 1.8)
CLASSES = {"pear": (-np.inf, -1), "apple": (-1, 1), "plum": (1, np.inf)}
# A series of counts follows this multiple of the linear predictor, which would otherwise span a factor of thousands.
SERIES_SCALE = 0.25
WEIGHTS = {"frequency": {"weights": "people", "weight_kind": "frequency"}}


@dataclass(frozen=True)
class Case:
    """`x` is a number, a self-chosen `treatment`, or one given `by_site`. `memory` is a series' AR(1) term."""

    rows: int = 400
    kind: str = "quantity"
    treatment: bool = False
    curved: bool = False
    step: bool = False
    gaps: bool = False
    uneven: bool = False
    sites: int = 0
    by_site: bool = False
    memory: float = 0
    noise: float = 0
    series: int = 1
    intercept: float = -0.5
    copies: int = 1


CASES = {
    "30 rows": Case(30),
    "5000 rows": Case(5000, curved=True),
    "curved 100": Case(100, curved=True, treatment=True),
    "step": Case(400, step=True, curved=True),
    "gaps": Case(300, gaps=True, curved=True),
    "uneven": Case(200, uneven=True, treatment=True),
    **{f"{n} sites": Case(30 * n, sites=n, by_site=True, treatment=True) for n in (6, 50)},
    "within 12 sites": Case(240, sites=12),
    "binary 100": Case(100, "binary", treatment=True),
    "binary": Case(1000, "binary", curved=True),
    **{f"binary {n} sites": Case(40 * n, "binary", sites=n, by_site=True, treatment=True) for n in (6, 30)},
    "binary within 40": Case(480, "binary", sites=40),
    **{
        kind: Case(400, kind, treatment=True)
        for kind in RESPONSES
        if kind not in ("quantity", "binary", "entry", "classes", "frequency", "heavy")
    },
    "walks": Case(96, memory=1),
    "noisy walks": Case(120, memory=1, noise=1.5),
    "ar 0.8": Case(120, memory=0.8),
    "panel walks": Case(480, memory=1, series=10),
    "weighted ar 0.9": Case(120, "survey", memory=0.9),
    "classes ar 0.9": Case(120, "classes", memory=0.9),
    "survey sites": Case(900, "survey", sites=30, by_site=True, treatment=True),
    "rare events": Case(200, "binary", treatment=True, intercept=-2.6),
    "doubled": Case(80, treatment=True, copies=2),
    "delayed entry": Case(400, "entry", treatment=True),
    "amount 100": Case(100, "amount"),
    "heavy tails": Case(200, "heavy"),
    "counts ar 0.9": Case(120, "count", memory=0.9),
    "frequency ar 0.9": Case(120, "frequency", memory=0.9),
}


def simulate(case, seed, effect, confounding):
    """The table, the true term of `x` in each row, and the rest of the linear predictor."""
    random, n = np.random.default_rng(seed), case.rows

    def draw():
        shocks = random.normal(size=(case.series, n // case.series))
        return lfilter([1], [1, -case.memory], shocks).ravel()

    z, own, errors = draw(), draw(), draw() + case.noise * random.normal(size=n)
    table = {"z": z, "u": draw(), "v": draw() if case.memory else random.choice(list("abc"), n)}
    bent = (z**2 - 1) / 1.4 if case.curved else z
    x, site_effects = own if case.memory else 0.6 * (0.7 * bent + 0.3 * z) + 0.8 * own, 0
    if case.sites:
        site = np.sort(np.r_[np.arange(case.sites).repeat(5), random.integers(0, case.sites, n - 5 * case.sites)])
        table["site"] = [f"S{number:02}" for number in site]
        site_effects = random.normal(0, 0.7, case.sites)[site]
        shift = random.permutation(np.linspace(-1, 1, case.sites))[site]
        x = shift if case.by_site else x + shift
    if case.memory:
        months = pd.date_range("2000-01-01", periods=n // case.series, freq="MS")
        table["date"] = np.tile(months, case.series)
        if case.series > 1:
            table["store"] = np.repeat([f"S{number}" for number in range(case.series)], len(months))
    term = effect * (x > 0 if case.treatment or case.step else x / 2)
    rest = confounding * bent + site_effects
    table["x"] = np.where(x > 0, "new", "control") if case.treatment else x
    spread = np.where(x > 0.8, 3, 1) if case.uneven else 1
    table |= respond(case, term + rest, errors * spread, random)
    if case.gaps:
        table["z"] = np.where(random.random(n) < expit(-1 + 0.7 * table["u"]), np.nan, z)
    return pd.DataFrame(table), term, rest


def respond(case, eta, errors, random):
    kind, n, mean, others = case.kind, len(eta), np.exp(np.minimum(eta, 50)), {}
    if kind == "binary":
        y = np.where(random.random(n) < expit(eta + case.intercept), "yes", "no")
    elif kind == "count":
        drifting = 5 * np.exp(SERIES_SCALE * (eta + errors))
        y = random.poisson(drifting if case.memory else 2 * mean * random.gamma(2, 1 / 2, n))
    elif kind == "rate":
        others["exposure"] = random.lognormal(3, 0.8, n)
        y = random.poisson(0.05 * mean * others["exposure"])
    elif kind == "amount":
        y = 100 * mean * np.exp(0.9 * errors)
    elif kind == "zeros":
        y = 100 * mean * random.gamma(2, 1, n) * (random.random(n) < 0.5)
    elif kind == "limit":
        y = [f"{value:.3f}" if value >= 1 else "<1" for value in mean * np.exp(errors)]
    elif kind == "proportion":
        y = 100 * random.beta(5 * expit(eta + 0.5), 5 * expit(-eta - 0.5))
    elif kind == "ordinal":
        y = 1 + np.digitize(eta + random.logistic(size=n), CUTS)
    elif kind == "duration":
        ends, leaves = random.exponential(20 / mean), random.uniform(5, 50, n)
        y, others["event"] = np.minimum(ends, leaves), (ends <= leaves).astype(int)
    elif kind == "entry":
        # Those who are likelier to die soon also enter later.
        others["entry_age"] = entry = 65 + np.clip(2 * eta, -5, 5) + random.uniform(0, 15, n)
        ends, leaves = (
            10 * np.log(np.exp(entry / 10) + random.exponential(1500 / mean)),
            entry + random.uniform(5, 20, n),
        )
        y, others["died"] = np.minimum(ends, leaves), (ends <= leaves).astype(int)
    elif kind == "classes":
        y = np.array(list(CLASSES))[np.digitize(eta + errors, [-1, 1])]
    else:
        y = eta + errors / (np.sqrt(random.chisquare(3, n) / 3) if kind == "heavy" else 1)
        if kind == "frequency":
            others["people"] = 1 + random.poisson(3, n)
        elif kind == "survey":
            others["sampling_weight"] = random.lognormal(3, 0.6, n)
    return {RESPONSES[kind]: y, **others}


def study_of(case, table):
    settings = Settings(response=RESPONSES[case.kind], **WEIGHTS.get(case.kind, {}))
    return prepare(read_table(settings, pd.concat([table] * case.copies, ignore_index=True)), settings), settings


def named(case, table):
    """The findings. Only a column that passes a test can be one, so most tables of noise need go no further."""
    study, settings = study_of(case, table)
    tests = plan_tests(study, None, settings.seed)[0].tests.values()
    return associate(study, settings).overall.named if any(t.clear_alone or t.clear_adjusted for t in tests) else ()


def association(case, table):
    """That of `x`, as `associate` makes it, without the work on the other columns."""
    study, settings = study_of(case, table)
    assessor = plan_tests(study, None, settings.seed)[0]
    return next((assessor.assess(p, tests).association for p, tests in assessor.tests.items() if p.name == "x"), None)


def truth(case, table, term, rest, found):
    """The interval to judge and its true value: a difference, or else the logarithm of a ratio."""
    x = table["x"].to_numpy()
    a, b = (
        term[x == g.level]
        if g.level
        else term[(x >= (-np.inf if g.start is None else g.start)) & (x < (np.inf if g.stop is None else g.stop))]
        for g in found.groups
    )
    interval = found.difference if RESPONSES[case.kind] in ("y", "choice") else found.ratio
    if interval is None or interval.lower is None or interval.upper is None:
        return None
    limits = np.array([interval.estimate, interval.lower, interval.upper])
    if case.kind == "binary":
        low, high = (expit(rest[:, None] + group[:200] + case.intercept).mean() for group in (a, b))
        return limits, high - low
    if case.kind == "classes":
        # Where one class is too rare to keep, the gap is in the rarer of the other two.
        ends = CLASSES[found.response_class or table["choice"].value_counts().index[1]]
        spread = 1 / np.sqrt(1 - case.memory**2)
        low, high = (np.diff([ndtr((end - rest[:, None] - g) / spread).mean() for end in ends])[0] for g in (a, b))
        return limits, high - low
    scale = SERIES_SCALE if case.kind == "count" and case.memory else 1
    return limits if interval is found.difference else np.log(limits), scale * (b.mean() - a.mean())


def reference(case, table):
    """Whether Holm's test names `x`, in the regression that a statistician who knew the truth would fit."""
    table, y = table.copy(), table[RESPONSES[case.kind]]
    table["z"] = table["z"].fillna(0)
    x = pd.get_dummies(table[PREDICTORS], drop_first=True, dtype=float)
    x = x.rename(columns={"x_new": "x"}).assign(**({"x": 1.0 * (x["x"] > 0)} if case.step else {}))
    y = 1.0 * (y == "yes") if case.kind == "binary" else y
    y = y.map({name: k for k, name in enumerate(CLASSES)}) if case.kind == "classes" else y
    if case.by_site:
        arms = x["x"].groupby(table["site"]).mean()
        p = sm.OLS(y.groupby(table["site"]).mean(), sm.add_constant(arms)).fit().pvalues["x"]
        return p * len(PREDICTORS) < 0.05
    if case.memory:
        y = np.log1p(y) if case.kind == "count" else y
        x, y = (values - case.memory * values.groupby(table.get("store", 0 * y)).shift() for values in (x, y))
        x, y = x[y.notna()], y[y.notna()]
    design = sm.add_constant(x)
    if case.sites and case.kind == "quantity":
        fit = sm.OLS(y, design.join(pd.get_dummies(table["site"], drop_first=True, dtype=float))).fit()
    elif case.sites:
        fit = sm.GEE(
            y, design, table["site"], family=sm.families.Binomial(), cov_struct=sm.cov_struct.Exchangeable()
        ).fit()
    elif case.noise:
        fit = sm.tsa.ARIMA(y.to_numpy(), design.reset_index(drop=True), order=(0, 0, 1), trend="n").fit()
    else:
        fit = regression(case, table, y, x, design)
    p_values = pd.Series(fit.pvalues, x.columns) if case.kind in ("duration", "entry") else fit.pvalues
    others = [min(1, p_values.filter(like=name).min() * len(p_values.filter(like=name))) for name in PREDICTORS[1:]]
    return holm(np.array([p_values["x"], *others]))[0]


def regression(case, table, y, x, design):
    families = sm.families
    log = families.links.Log()
    match case.kind:
        case "binary":
            return sm.Logit(y, design).fit(disp=0)
        case "heavy":
            return sm.RLM(y, design).fit()
        case "count" if not case.memory:
            return sm.NegativeBinomial(y, design).fit(disp=0)
        case "rate":
            return sm.GLM(y, design, families.Poisson(), exposure=table["exposure"]).fit()
        case "amount":
            return sm.OLS(np.log(y), design).fit()
        case "zeros":
            return sm.GLM(y, design, families.Tweedie(log, 1.5)).fit()
        case "proportion":
            return sm.GLM(y / 100, design, families.Binomial()).fit(cov_type="HC1")
        case "ordinal":
            return OrderedModel(y, x, distr="logit").fit(method="bfgs", disp=0)
        case "duration":
            return sm.PHReg(y, x, table["event"]).fit()
        case "entry":
            return sm.PHReg(y, x, table["died"], entry=table["entry_age"]).fit()
        case "limit":
            # statsmodels has no censored regression; under the null, half the limit is a valid stand-in.
            return sm.OLS(np.log(y.replace("<1", "0.5").astype(float)), design).fit()
        case "survey":
            return sm.WLS(y, design, table["sampling_weight"][y.index]).fit(cov_type="HC2")
    return sm.OLS(y, design).fit(cov_type="HC2" if case.uneven else "nonrobust")


def weak_effect(case):
    """An effect that the reference finds about half the time."""
    spread = {
        "binary": 2.2,
        "ordinal": 1.8,
        "duration": 1.25,
        "entry": 1.2,
        "classes": 1.5,
        "zeros": 1.5,
        "survey": 1.2,
        "heavy": 1.3,
    }.get(case.kind, 1)
    error = 2 * (1 + case.noise) * (1.4 if case.uneven else 1) * spread / np.sqrt(case.rows)
    error *= 2 if case.intercept < -2 else 1
    return 2.6 * (np.hypot(error, 1.4 / np.sqrt(case.sites - 3)) if case.by_site else error)


def judge(case, seed):
    """Whether the interval covers the truth, its error away from zero, and the truth's size. No interval is a miss."""
    table, term, rest = simulate(case, (*seed, 0), 2 if case.by_site else 1, 0.7)
    found = association(case, table)
    if not (judged := found and truth(case, table, term, rest, found)):
        return False, 0, 0
    (estimate, lower, upper), true = judged
    return lower <= true <= upper, (estimate - true) * np.sign(true), abs(true)


def claims_falsely(case, seed):
    """Sites and stores do differ, so naming them is no false claim."""
    table = simulate(replace(case, curved=False), (*seed, 1), 0, 0)[0]
    return bool(set(named(case, table)) - {"site", "store"})


def is_found(case, seed):
    """By the report, and by the reference."""
    table = simulate(replace(case, curved=False), (*seed, 2), weak_effect(case), 0)[0]
    with warnings.catch_warnings(action="ignore"):
        expected = reference(case, table)
    return "x" in named(case, table), expected


def rate(hits):
    low, high = wilson(np.mean(hits), len(hits), 1.96)
    return f"{np.sum(hits)} of {len(hits)}, {np.mean(hits):.1%} ({low:.1%} to {high:.1%})"


def coverage(case, seeds):
    covered, errors, truths = np.array([judge(case, seed) for seed in seeds]).T
    bias, doubt = np.sum(errors) / np.sum(truths), np.std(errors) * np.sqrt(len(errors)) / np.sum(truths)
    return rate(covered > 0), f"bias {bias:+.1%} ± {doubt:.1%}"


def claims(case, seeds):
    return (rate([claims_falsely(case, seed) for seed in seeds]),)


def power(case, seeds):
    found, expected = np.array([is_found(case, seed) for seed in seeds]).T
    return rate(found), f"Holm's {expected.mean():.1%}"


if __name__ == "__main__":
    measure = {own.__name__: own for own in (coverage, claims, power)}[sys.argv[1]]
    runs, first = (int(sys.argv[i]) if len(sys.argv) > i else default for i, default in ((2, 500), (3, 0)))
    for name in sys.argv[4:] or CASES:
        seeds = [(list(CASES).index(name), seed) for seed in range(first, first + runs)]
        print("|", " | ".join([name, *measure(CASES[name], seeds)]), "|", flush=True)
