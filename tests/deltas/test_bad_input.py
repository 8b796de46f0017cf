"""Whatever comes in, the answer is a result or one message. FUZZ_EXAMPLES=20000 runs the fuzzers for longer."""

import io
import json
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from helpers.folder import Folder
from helpers.samples import FIXTURES
from helpers.transcripts import CASES
from hypothesis import given, settings
from hypothesis import strategies as st

from recorder import RecorderError
from recorder.deltas.formats import read_delta
from recorder.operations.record import ingest, listen

fuzz = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 80)))
PIECES = [
    *(one.encode() for one in "\n|`#[]()（：<>*-~\\\r\0😀"),
    b"\xff",
    b"9" * 5000,
    b"\n- [ ] ",
    b"\n## ",
    b"    ",
    b"\\ud800",
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "user", "x\ud800", "- [ ] a"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner),
    max_leaves=3,
)
SETTINGS = b'file = "a.md"\nlanguage = "zh"\narchive_keep = 1\nthresholds.todo = 0.5\nremove_cues = ["x"]\n[add_cues]\ntodo = ["y"]\n'


def samples(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(FIXTURES.glob(pattern))]


@st.composite
def damaged(draw, originals):
    raw = draw(st.sampled_from(originals))
    for _ in range(draw(st.integers(1, 5))):
        start, other = (draw(st.integers(0, len(raw))) for _ in range(2))
        piece = draw(st.sampled_from([*PIECES, b"", raw[other : other + 60]]))
        raw = raw[:start] + piece + raw[start + draw(st.sampled_from([0, 0, 1, 3, 30])) :]
    return raw


@st.composite
def reshaped(draw, value):
    """The same JSON with one part replaced."""
    if not isinstance(value, dict | list | tuple) or not value or draw(st.integers(0, 5)) == 0:
        return draw(JSON)
    copy = dict(value) if isinstance(value, dict) else list(value)
    key = draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
    copy[key] = draw(reshaped(copy[key]))
    return copy


def survives(files, *actions):
    with tempfile.TemporaryDirectory() as root:
        folder = Folder(Path(root))
        for name, content in files.items():
            folder.write(content, name)
        for action in actions:
            before = folder.files()
            try:
                action(folder.project)
            except RecorderError as error:
                assert folder.files() == before
                assert "Nothing was written, because" not in str(error) or "progress.md" in files


def recording(raw):
    return lambda project: ingest(project._store, listen(project._store, read_delta(io.BytesIO(raw), "delta")))


@fuzz
@given(damaged(samples("cases/*/delta.txt", "transcripts/*")))
def test_damaged_deltas_and_transcripts(raw):
    survives({}, recording(raw), lambda project: project.recap())


@fuzz
@given(st.sampled_from([records for records, _ in CASES.values()]).flatmap(reshaped))
def test_transcripts_of_the_wrong_shape(records):
    survives({}, recording("\n".join(map(json.dumps, records if isinstance(records, list) else [records])).encode()))


@fuzz
@given(damaged(samples("dialects/*/progress.md", "layouts/*", "cases/*/after.md")))
def test_damaged_progress_files(raw):
    survives(
        {"progress.md": raw},
        lambda project: (project.recap(), project.search("a")),
        lambda project: project.record("TODO: Oil the hinge\nPinned: Whole cents\nDone: Paint\nNote: rain"),
        lambda project: project.done([one.ref for one in project.entries("todo")]),
        lambda project: project.archive(keep=0),
    )


@fuzz
@given(damaged([SETTINGS]))
def test_damaged_settings(raw):
    survives({".recorder.toml": raw}, lambda project: project.record("We need to oil the hinge"))


@fuzz
@given(st.data())
def test_undo_data_of_the_wrong_shape(tmp_path_factory, data):
    folder = Folder(tmp_path_factory.mktemp("undo"))
    folder.project.add("todo", "Mend the fence")
    folder.project.add("todo", "Oil the hinge")
    name = ".recorder/undo-progress.json"
    folder.write(json.dumps(data.draw(reshaped(json.loads(folder.read(name))))), name)
    with suppress(RecorderError):
        folder.project.undo()
    assert folder.project.add("todo", "Buy paint").changes
    assert "Mend the fence" in folder.read()


@pytest.mark.parametrize(
    "text", ["tool = 1", 'file = "a\\u0000b"', "[tool]\nrecorder = 1", "stale_days = " + "9" * 5000]
)
def test_settings_of_the_wrong_shape_get_one_message(folder, text):
    folder.write(text, ".recorder.toml")
    assert ".recorder.toml" in folder.run("list", status=1).stderr


def test_an_absurd_last_id_is_passed_over(folder):
    folder.write(f"## TODO\n- [P1][OPEN][#4] Paint\n<!-- recorder: last-id {'9' * 5000} -->\n")
    assert folder.project.add("todo", "Oil the hinge").changes[0].id == 5


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(("redirection", "status"), [(">&-", 0), (">&- 2>&- <&-", 0), (">/dev/full", 1)])
def test_output_that_goes_nowhere_loses_nothing(folder, redirection, status):
    done = folder.call(["sh", "-c", f"{sys.executable} -m recorder add note rain {redirection}"], status=status)
    assert "None" not in done.stderr
    assert "rain" in folder.read()


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit and /dev/zero")
@pytest.mark.parametrize(
    "source",
    ["cat big.json", "cat /dev/zero", "yes", """yes '{"role": "user", "content": "Hm"}'""", """yes '{"a": 1}'"""],
)
def test_a_huge_line_or_an_endless_pipe_is_refused_in_little_memory(folder, source):
    folder.write('[{"role": "user", "content": "' + "word " * 7_800_000 + '"}]', "big.json")
    done = folder.call(["sh", "-c", f'ulimit -v 400000; {source} | "$0" -m recorder record', sys.executable], status=1)
    assert "Record it in parts" in done.stderr


@pytest.mark.parametrize("at", [0, 1, 2])
def test_a_damaged_record_is_counted_and_the_rest_is_read(folder, at):
    lines = [json.dumps({"role": "user", "content": f"Note: {fruit}"}) for fruit in ("Pears", "Plums")]
    lines.insert(at, lines[0][:20])
    done = folder.run("record", "--json", stdin="\n".join(lines))
    assert "damaged records in the transcript: 1" in done.stderr
    assert [one["line"] for one in json.loads(done.stdout)["left_out"]] == [at + 1]
    assert [one.text for one in folder.project.entries()] == ["Pears", "Plums"]
