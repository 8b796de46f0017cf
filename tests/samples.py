"""Reading the model-labelled passages and task pairs in fixtures/."""

from pathlib import Path

FIXTURES = Path(__file__).parent.parent / "fixtures"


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
