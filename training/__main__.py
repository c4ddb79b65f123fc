"""Retrain the main-content selector and write its model into the package."""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

from aget.html import main_content
from aget.html.main_content.choice import choose
from aget.html.main_content.features import Features
from aget.html.main_content.model import CONTENT, FILE, Model
from training.examples import cached, read_applications, read_corpus
from training.fitting import Fitting
from training.lanes import check_lanes
from training.manuals import MANUALS, read_manual

CREDIT = (
    "Trained on WCXB, the Web Content eXtraction Benchmark by Murrough Foley (CC BY 4.0); the parser "
    "test pages "
    "of Fundus (flairNLP, MIT); AndyTheFactory's article-extraction-dataset (Apache 2.0); "
    "WEB-FORUM-52 of fhgr/harvest and opendatalab/magic-html (both Apache 2.0); and model-labelled "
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
    parser.add_argument("--cache", type=Path, default=Path("build/training"), help="for the pages as read")
    parser.add_argument("--no-report", action="store_true", help="skip the cross-validation")
    arguments = parser.parse_args()
    sources = {f"corpus-{corpus.name}": read_corpus(corpus) for corpus in arguments.corpora}
    sources |= {manual.package: read_manual(manual, arguments.share) for manual in MANUALS}
    if arguments.applications:
        sources["applications"] = read_applications(arguments.applications)
    examples = [each for name, source in sources.items() for each in cached(arguments.cache / name, source)]
    fitting = Fitting(examples)
    if not arguments.no_report:
        report(fitting)
    write(fitting.model(), arguments.output)


def report(fitting: Fitting) -> None:
    scores = defaultdict(list)
    for example, model in fitting.held_out():
        features = Features(example.page, example.claims, model.lexicon)
        chances = model.roles[CONTENT].chances(features.named)
        kept = choose(example.page, chances, features.title_block, example.claims.is_article)
        scores[example.kind].append(example.f1(kept))
    print("Word F1, cross-validated by host, before the rules for threads and products:")
    for kind, values in sorted(scores.items()):
        print(f"  {kind:<14} {mean(values):.3f} on {len(values)} pages")


def write(model: Model, folder: Path) -> None:
    words = {
        "text": {word.decode(): weight for word, weight in model.lexicon.text.items()},
        "names": model.lexicon.names,
    }
    for scorer in model.roles.values():
        check_lanes(scorer)
    roles = {role: scorer._asdict() for role, scorer in model.roles.items()}
    data = {"credit": CREDIT, **words, "roles": roles}
    (folder / FILE).write_text(json.dumps(data, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
