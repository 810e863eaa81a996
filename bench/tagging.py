"""`Tagger` beside python-crfsuite and NLTK's `PerceptronTagger`, on one thread each.

    python bench/tagging.py DATA/tagging [--sets en_ewt atis] [--peers ap lbfgs nltk]

The folder holds `NAME/train.tsv.gz` and `NAME/test.tsv.gz`, with lines of `token<TAB>tag` and an
empty line after each sentence. CRFsuite's `lbfgs` takes minutes and NLTK runs on en_ewt alone, so
only `ap` runs unless they are named. `--keep FILE` keeps the peers' results for the next run.
"""

import argparse
import gzip
import json
import os
import random
import statistics
import tempfile
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import perceptron
from perceptron._features.tokens.spans import entity_counts, total
from perceptron.bench.timing import best_of

CRFSUITE = {"ap": {"max_iterations": 10}, "lbfgs": {"max_iterations": 100, "c1": 0.1, "c2": 0.1}}
LEAST_SCORES = {"en_ewt": 95.5, "conll2000": 93.0, "conll2003": 85.0}


def read(path):
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
        blocks = [block.strip("\n") for block in file.read().split("\n\n")]
    rows = [[line.split("\t") for line in block.split("\n")] for block in blocks if block]
    return [[[row[column] for row in sentence] for sentence in rows] for column in (0, 1)]


def usual_features(tokens):
    """The word, its affixes and case, and the words and case two to each side."""
    lower = [token.lower() for token in tokens]
    rows = []
    for i, (token, word) in enumerate(zip(tokens, lower, strict=True)):
        row = {
            "bias": 1.0,
            "word": word,
            "prefix1": word[:1],
            "prefix2": word[:2],
            "prefix3": word[:3],
            "suffix1": word[-1:],
            "suffix2": word[-2:],
            "suffix3": word[-3:],
            "upper": token.isupper(),
            "title": token.istitle(),
            "digit": token.isdigit(),
        }
        for offset, word_key, title_key, upper_key in NEIGHBOURS:
            if 0 <= i + offset < len(tokens):
                row[word_key] = lower[i + offset]
                row[title_key] = tokens[i + offset].istitle()
                row[upper_key] = tokens[i + offset].isupper()
            else:
                row[word_key] = "<none>"
        rows.append(row)
    return rows


NEIGHBOURS = [(i, f"{i}:word", f"{i}:title", f"{i}:upper") for i in (-2, -1, 1, 2)]


def timed(call, budget=1.0):
    """The result, and the best time of as many runs as fit the budget: at least one."""
    return best_of(call, 1, budget)[::-1]


def score(true, predicted):
    """Entity F1 or token accuracy, in percent."""
    if any(tag.startswith("B-") for tags in true for tag in tags):
        return 100 * total(entity_counts(true, predicted)).f1
    pairs = (pair for both in zip(true, predicted, strict=True) for pair in zip(*both, strict=True))
    return 100 * statistics.fmean(a == b for a, b in pairs)


def run_crfsuite(algorithm, train, test, folder):
    import pycrfsuite

    def fit():
        trainer = pycrfsuite.Trainer(algorithm, CRFSUITE[algorithm], verbose=False)
        for sentence, tags in zip(dicts, train[1], strict=True):
            trainer.append(sentence, tags)
        trainer.train(f"{folder}/model.crfsuite")

    dicts, making = timed(lambda: list(map(usual_features, train[0])), 0.1)
    _, fitting = timed(fit)
    tagger = pycrfsuite.Tagger()
    with tagger.open(f"{folder}/model.crfsuite"):
        tags, tagging = timed(lambda: [tagger.tag(usual_features(s)) for s in test[0]], 0.5)
    return {
        "score": score(test[1], tags),
        "fit": making + fitting,
        "dicts": fitting,
        "tag": tagging,
    }


def run_nltk(train, test):
    from nltk.tag import PerceptronTagger

    random.seed(0)
    tagger = PerceptronTagger(load=False)
    pairs = [list(zip(*both, strict=True)) for both in zip(*train, strict=True)]
    _, fitting = timed(lambda: tagger.train(pairs), 0.1)
    tagged, tagging = timed(lambda: tagger.tag_sents(test[0]), 0.1)
    tags = [[tag for _, tag in sentence] for sentence in tagged]
    return {"score": score(test[1], tags), "fit": fitting, "tag": tagging}


def run_ours(train, test, folder):
    model, fitting = timed(lambda: perceptron.Tagger().fit(*train))
    tags, tagging = timed(lambda: model.predict(test[0]), 0.2)
    _, singly = timed(lambda: list(map(model.predict_one, test[0])), 0.2)
    path = Path(folder, "model.npz")
    model.save(path)
    dicts = list(map(usual_features, train[0]))
    on_dicts, from_dicts = timed(lambda: perceptron.Tagger().fit(dicts, train[1]), 0.5)
    return {
        "score": score(test[1], tags),
        "fit": fitting,
        "tag": tagging,
        "singly": singly,
        "dicts": from_dicts,
        "dicts_score": score(test[1], on_dicts.predict(map(usual_features, test[0]))),
        "megabytes": path.stat().st_size / 1e6,
        "load": timed(lambda: perceptron.load(path), 0.2)[1],
        "tokens": sum(map(len, test[0])),
    }


def table(head, rows):
    print("\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows]), "\n")


def cell(results, who, key, form):
    return format(results[who][key], form) if who in results else ""


def ratio(results, who, key, ours=None):
    return results[who][key] / results["ours"][ours or key]


def report(sets):
    print("Token accuracy or entity F1, in percent:\n")
    table(
        ["set", "Tagger", "Tagger, CRFsuite's features", "CRFsuite ap", "CRFsuite lbfgs", "NLTK"],
        [
            [
                name,
                *(cell(r, "ours", key, ".2f") for key in ("score", "dicts_score")),
                *(cell(r, peer, "score", ".2f") for peer in (*CRFSUITE, "nltk")),
            ]
            for name, r in sets.items()
        ],
    )
    print("Speed, and how many times faster that is than CRFsuite's ap:\n")
    head = ["set", "fit from tokens", "fit from the same dicts", "tokens tagged a second"]
    table([*head, "one sentence a call"], [[name, *speeds(r)] for name, r in sets.items()])
    for what, value, bound, target in targets(sets):
        met = value >= target if bound == "at least" else value < target
        print(f"- {what}: {value:.2f} ({bound} {target}: {'met' if met else 'MISSED'})")


def speeds(r):
    ours = r["ours"]
    cells = [f"{ours[key]:.3f} s" for key in ("fit", "dicts")]
    cells += [f"{ours['tokens'] / ours[key] / 1e6:.1f} million" for key in ("tag", "singly")]
    if "ap" not in r:
        return cells
    gains = [*(ratio(r, "ap", k) for k in ("fit", "dicts", "tag")), ratio(r, "ap", "tag", "singly")]
    return [f"{text} ({gain:.1f}x)" for text, gain in zip(cells, gains, strict=True)]


def targets(sets):
    for name in sorted(LEAST_SCORES.keys() & sets.keys()):
        yield f"score on {name}", sets[name]["ours"]["score"], "at least", LEAST_SCORES[name]
    if ran := [peer for peer in CRFSUITE if all(peer in r for r in sets.values())]:
        leads = [r["ours"]["score"] - max(r[p]["score"] for p in ran) for r in sets.values()]
        yield f"least lead over {' and '.join(ran)}, points", min(leads), "at least", 0
        yield "mean lead, points", statistics.fmean(leads), "at least", 2
    if "ap" in ran:
        for what, key, summary, target in [
            ("median speed-up of fit", "fit", statistics.median, 8),
            ("least speed-up of fit", "fit", min, 4),
            ("least speed-up of fit from the same dicts", "dicts", min, 3),
            ("median speed-up of tagging", "tag", statistics.median, 10),
        ]:
            yield what, summary([ratio(r, "ap", key) for r in sets.values()]), "at least", target
    if r := sets.get("en_ewt"):
        ours = r["ours"]
        if "nltk" in r:
            yield "en_ewt, speed-up of fit over NLTK", ratio(r, "nltk", "fit"), "at least", 25
        yield "en_ewt, million tokens a second", ours["tokens"] / ours["tag"] / 1e6, "at least", 2
        yield "en_ewt, saved megabytes", ours["megabytes"], "under", 20
        yield "en_ewt, seconds to load", ours["load"], "under", 0.2


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--peers", nargs="*", choices=[*CRFSUITE, "nltk"], default=["ap"])
    parser.add_argument("--keep", type=Path, help="a JSON file of the peers' results")
    options = parser.parse_args()
    kept = json.loads(options.keep.read_text()) if options.keep and options.keep.exists() else {}
    sets = {}
    for name in options.sets or sorted(p.parent.name for p in options.data.glob("*/train.tsv.gz")):
        train, test = (read(options.data / name / f"{part}.tsv.gz") for part in ("train", "test"))
        peers = kept.setdefault(name, {})
        with tempfile.TemporaryDirectory() as folder:
            for peer in [peer for peer in options.peers if peer not in peers]:
                if peer in CRFSUITE:
                    peers[peer] = run_crfsuite(peer, train, test, folder)
                elif name == "en_ewt":
                    peers[peer] = run_nltk(train, test)
            if options.keep:
                options.keep.write_text(json.dumps(kept))
            sets[name] = {**peers, "ours": run_ours(train, test, folder)}
    report(sets)


if __name__ == "__main__":
    main()
