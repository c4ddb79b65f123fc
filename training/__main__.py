"""Retrain the main-content selector and write its model into the package."""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

from aget.html import main_content
from aget.html.main_content import decide
from aget.html.main_content.features import Features
from aget.html.main_content.model import FIRST_FILE, SECOND_FILE, Model
from training.examples import read_applications, read_corpus
from training.fitting import Fitting
from training.lanes import check_lanes
from training.manuals import MANUALS, read_manual

CREDIT = (
    "Trained on WCXB, the Web Content eXtraction Benchmark by Murrough Foley (CC BY 4.0); the parser "
    "test pages "
    "of Fundus (flairNLP, MIT); AndyTheFactory's article-extraction-dataset (Apache 2.0); and model-labelled "
    "pages of Debian's manuals and of open-source applications."
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="folders with truth.jsonl.gz and pages/")
    parser.add_argument("--applications", type=Path, help="a folder with labels.json and pages/")
    parser.add_argument(
        "--share", type=Path, default=Path("/usr/share"), help="where the manuals are installed"
    )
    parser.add_argument("--output", type=Path, default=Path(main_content.__file__).parent, help="a folder")
    parser.add_argument("--no-report", action="store_true", help="skip the cross-validation")
    arguments = parser.parse_args()
    examples = [example for corpus in arguments.corpora for example in read_corpus(corpus)]
    examples += [example for manual in MANUALS for example in read_manual(manual, arguments.share)]
    examples += read_applications(arguments.applications) if arguments.applications else ()
    fitting = Fitting(examples)
    if not arguments.no_report:
        report(fitting)
    write(fitting.model(), arguments.output)


def report(fitting: Fitting) -> None:
    scores = defaultdict(list)
    for example, model in fitting.held_out():
        features = Features(example.page, example.claims, model.lexicon)
        kept = decide(features, model.chances(features, example.claims), example.survey, example.claims)
        scores[example.kind].append(example.f1(kept))
    print("Word F1, cross-validated by host:")
    for kind, values in sorted(scores.items()):
        print(f"  {kind:<14} {mean(values):.3f} on {len(values)} pages")


def write(model: Model, folder: Path) -> None:
    words = {
        "text": {word.decode(): weight for word, weight in model.lexicon.text.items()},
        "names": model.lexicon.names,
    }
    scorers = {FIRST_FILE: model.first, SECOND_FILE: model.second()}
    for scorer in scorers.values():
        check_lanes(scorer)
    for name, scorer in scorers.items():
        data = {"credit": CREDIT, **(words if name == FIRST_FILE else {}), **scorer._asdict()}
        (folder / name).write_text(json.dumps(data, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
