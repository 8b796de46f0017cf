"""Reading the model-labelled passages and task pairs in fixtures/."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures"


def passages(language):
    """Each passage as {"speaker", "text", "labels"}, where labels maps a line to its needed and acceptable kinds."""
    found = []
    for chunk in ("\n" + (FIXTURES / "sorting" / f"{language}.txt").read_text("utf-8")).split("\n=== ")[1:]:
        speaker, *rows = chunk.rstrip("\n").split("\n")
        lines, labels = [], {}
        for number, row in enumerate(rows, 1):
            label, _, text = row.partition(" |")
            need, _, ok = label.partition("/")
            lines.append(text[1:])
            labels[str(number)] = {"need": _kinds(need), "ok": _kinds(ok)}
        found.append({"speaker": None if speaker == "none" else speaker, "text": "\n".join(lines), "labels": labels})
    return found


def _kinds(label):
    return [kind for kind in label.replace("/", ",").split(",") if kind not in ("", "-")]


def pairs(language):
    rows = (FIXTURES / "matching" / f"{language}.txt").read_text("utf-8").splitlines()
    return [tuple(row.split(" | ")) for row in rows if row.strip()]


def conversations(language):
    """Each as {"id", "turns", "items"}. An item is what the record should hold at the end, and where it is said."""
    found = []
    for chunk in ("\n" + (FIXTURES / "conversations" / f"{language}.txt").read_text("utf-8")).split("\n=== ")[1:]:
        name, *rows = chunk.rstrip("\n").split("\n")
        turns, items = [], []
        for row in rows:
            if row.startswith(("U:", "A:")):
                turns.append({"speaker": "user" if row[0] == "U" else "assistant", "text": row[3:]})
            elif row.startswith("> "):
                kind, _, quotes = row[2:].partition(": ")
                places = [
                    (index, turn["text"].index(quote), turn["text"].index(quote) + len(quote))
                    for quote in quotes.split(" | ")
                    for index, turn in enumerate(turns)
                    if quote in turn["text"]
                ]
                items.append({"kind": kind.rstrip("?"), "needed": kind[-1] != "?", "gist": quotes, "at": places})
            else:
                turns[-1]["text"] += "\n" + row[2:]
        found.append({"id": name, "turns": turns, "items": items})
    return found
