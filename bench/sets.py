"""What the scripts here share about the public sets."""

import gzip

TABLE_LABELS = {
    "adult": "income",
    "amazon": "ACTION",
    "attrition": "Attrition",
    "bank": "deposit",
    "covertype": "Cover_Type",
    "electricity": "class",
    "flights": "target",
    "german": "default",
    "hotel": "booking_status",
    "letter": "letter",
    "phoneme": "class",
    "shelter": "OutcomeType",
    "shoppers": "Revenue",
    "soybean": "class",
    "spambase": "58",
    "telco": "Churn",
    "thyroid": "Class",
    "titanic": "Survived",
}


def read_texts(folder, part):
    """The texts and the labels of `train` or `test`."""
    with gzip.open(folder / f"{part}.tsv.gz", "rt", encoding="utf-8", newline="\n") as lines:
        labels, texts = zip(*(line.rstrip("\n").split("\t", 1) for line in lines), strict=True)
    return list(texts), list(labels)
