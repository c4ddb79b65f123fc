"""Retrain the main-content selector and write its model into the package."""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

from aget.extraction import main_content
from aget.extraction.main_content.choice import choose
from aget.extraction.main_content.features import Features
from aget.extraction.main_content.model import FILE_NAME, Model
from training.examples import read_corpus
from training.fitting import Fitting
from training.lanes import check_lanes
from training.manuals import MANUALS, read_manual

CREDIT = (
    "Trained on WCXB, the Web Content eXtraction Benchmark by Murrough Foley (CC BY 4.0), "
    "and on manuals from Debian packages."
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with truth.jsonl.gz and pages/")
    parser.add_argument(
        "--share", type=Path, default=Path("/usr/share"), help="where the manuals are installed"
    )
    parser.add_argument("--output", type=Path, default=Path(main_content.__file__).with_name(FILE_NAME))
    arguments = parser.parse_args()
    manuals = [example for manual in MANUALS for example in read_manual(manual, arguments.share)]
    examples = [*read_corpus(arguments.corpus), *manuals]
    fitting = Fitting(examples)
    report(fitting)
    model = fitting.model()
    check_lanes(model.scorer)
    arguments.output.write_text(as_json(model), encoding="utf-8")


def report(fitting: Fitting) -> None:
    scores = defaultdict(list)
    for example, model in fitting.held_out():
        features = Features(example.page, example.claims, model.lexicon)
        chances = model.scorer.chances(features.columns)
        score = example.f1(choose(example.page, chances, features.title_block))
        scores[example.kind].append(score)
        if example.kind != "manual":
            scores["whole corpus"].append(score)
    print("Word F1, cross-validated by host:")
    for kind, values in sorted(scores.items()):
        print(f"  {kind:<14} {mean(values):.3f} on {len(values)} pages")


def as_json(model: Model) -> str:
    data = {
        "credit": CREDIT,
        "text": {word.decode(): weight for word, weight in model.lexicon.text.items()},
        "names": model.lexicon.names,
        **model.scorer._asdict(),
    }
    return json.dumps(data, separators=(",", ":")) + "\n"


if __name__ == "__main__":
    main()
