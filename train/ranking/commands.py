"""`waypost-train ranking`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from resolver.embedded import embedded_gazetteer
from resolver.resolve import Resolver
from resolver.weights import WEIGHTS_FILE, load_weights
from service.parser.parser import Parser
from train.config import load_config
from train.errors import TrainingError
from train.options import ConfigName, DataFolder
from train.quality.report import table
from train.ranking.cases import read_cases, write_cases
from train.ranking.fit import fit_weights, write_weights
from train.ranking.judging import queries_of
from train.ranking.measure import measure
from train.ranking.posteriors import Figures, compare_posteriors
from train.ranking.sampling import addresses_of, draw_cases, registers
from train.steps import embedded_atlas

app = typer.Typer(help="Fits and measures the geocoder's ranking.", no_args_is_help=True, rich_markup_mode=None)

Model = Annotated[Path | None, typer.Option(help="A bundle. Default: the shipped one.")]
Gazetteer = Annotated[Path | None, typer.Option(help="A gazetteer. Default: the embedded one.")]


@app.command()
def queries(
    out: Annotated[Path, typer.Argument(help="The JSON-lines file to write.")],
    config: ConfigName = "small",
    data: DataFolder = Path(),
    count: Annotated[int, typer.Option(min=1)] = 60_000,
) -> None:
    """Writes queries with known answers, from the gazetteer and the config's address files."""
    write_cases(draw_cases(load_config(config).corpus, data, embedded_atlas(), count), out)


@app.command()
def fit(
    rows: Annotated[Path, typer.Argument(help="Queries, as JSON lines.")],
    to: Annotated[Path, typer.Option(help="The table of weights to write.")] = WEIGHTS_FILE,
    model: Model = None,
    gazetteer: Gazetteer = None,
) -> None:
    """Fits the weights, the confidence and the radii."""
    cases = read_cases(rows)
    asked = list(queries_of([case.text for case in cases], Parser.load(model, "cpu")))
    write_weights(fit_weights(cases, asked, gazetteer or embedded_gazetteer(), load_weights()), to)
    print(f"Wrote {to}.")


@app.command()
def evaluate(
    files: Annotated[list[Path], typer.Argument(help="Queries, as JSON lines.")],
    without: Annotated[list[str] | None, typer.Option(metavar="TERM", help="A term to switch off. Repeatable.")] = None,
    model: Model = None,
    gazetteer: Gazetteer = None,
) -> None:
    """Measures the first result of each query."""
    weights = load_weights()
    if unknown := set(without or ()).difference(weights.terms):
        raise TrainingError(f"There is no term {min(unknown)}. The terms are {', '.join(weights.terms)}.")
    weights = weights._replace(terms={**weights.terms, **dict.fromkeys(without or (), 0.0)})
    parser, rows = Parser.load(model, "cpu"), []
    with closing(Resolver(gazetteer or embedded_gazetteer(), weights)) as resolver:
        for path in files:
            cases = read_cases(path)
            figures = measure(cases, resolver.resolve(list(queries_of([case.text for case in cases], parser))))
            rows.append([path.name, *("" if figure is None else figure for figure in figures.values())])
    print(table(["file", *figures], rows))


@app.command()
def posteriors(config: ConfigName = "shipped", data: DataFolder = Path()) -> None:
    """Compares the uniform, raw-count and de-biased country posteriors on the config's address files."""
    corpus, atlas = load_config(config).corpus, embedded_atlas()
    files = (addresses_of(source, data, atlas) for source in registers(corpus))
    codes = ((row.country, row.code) for rows in atlas.postcodes.values() for row in rows)
    figures, countries = compare_posteriors(files, codes)
    print(table(["posterior", *Figures._fields], [(name, *row) for name, row in figures.items()]))
    print(f"\nCountries: {', '.join(countries)}")
