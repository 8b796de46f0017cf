"""The optional model, against a small server on loopback."""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers.past_sessions import claude_session

LLAMA_ENDPOINT = os.environ.get("LLAMA_ENDPOINT")


def answer(content, finish="stop"):
    text = content if isinstance(content, str) else json.dumps(content)
    return 200, {}, {"choices": [{"finish_reason": finish, "message": {"content": text}}]}


def statements(*pairs):
    return answer({"statements": [{"kind": kind, "text": text} for kind, text in pairs]})


@pytest.fixture
def server():
    """Gives out `replies` in order, repeating the last. None never answers."""
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            host.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
            reply = host.replies.pop(0) if len(host.replies) > 1 else host.replies[0]
            if reply == "hang up":
                return
            if reply is None:
                finished.wait(30)
                return
            self.send_response(reply[0])
            for name, value in reply[1].items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(reply[2]).encode())

        def log_message(self, *_):
            pass

    host = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    host.requests, host.replies = [], [statements()]
    host.url = f"http://127.0.0.1:{host.server_port}/v1"
    host.flags = ["--model", "m", "--endpoint", host.url]
    threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
    yield host
    finished.set()
    host.shutdown()
    host.server_close()


def recorded(folder):
    return [(item.kind, item.text) for item in folder.project.entries()]


def test_the_model_only_proposes(folder, server):
    server.replies = [
        statements(
            ("decision", "SQLite won"),
            ("pinned", "deploy on Fridays"),
            ("decision", "go with Redis"),
            ("todo", "Delete the database"),
            ("risk", "Mend the fence"),
        )
    ]
    delta = "So, SQLite won.\nNever deploy on Fridays.\nMaybe go with Redis.\nTODO: Mend the fence\nthe password is hunter22"
    done = folder.run("record", *server.flags, stdin=delta, env={"RECORDER_API_KEY": "k1"})
    assert recorded(folder) == [
        ("pinned", "Never deploy on Fridays"),
        ("decision", "SQLite won"),
        ("todo", "Mend the fence"),
        ("needs_confirmation", "Maybe go with Redis"),
    ]
    assert "Delete the database" in done.stderr
    (request,) = server.requests
    assert (request["path"], request["key"], request["model"]) == ("/v1/chat/completions", "Bearer k1", "m")
    assert "hunter22" not in json.dumps(request)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (answer("prose"), "not the JSON"),
        (answer({"statements": [{"kind": "wish", "text": "x"}]}), "schema"),
        (answer('{"statements": [', "length"), "cut off"),
        ((200, {}, {}), "not the JSON"),
        ((200, {}, {"choices": [{"finish_reason": "stop", "message": {"refusal": "I may not"}}]}), "I may not"),
        (answer("", "content_filter"), "content_filter"),
        ((401, {}, {"error": {"message": "bad key k1-of-mine"}}), "401"),
        ((429, {"Retry-After": "3600"}, {}), "429"),
        ((503, {"Retry-After": "0"}, {}), "503"),
        ((302, {"Location": "/elsewhere"}, {}), "302"),
        (None, "no answer in 0.5 seconds"),
    ],
)
def test_a_failure_is_one_message_and_nothing_is_written(folder, server, reply, message):
    server.replies = [reply]
    environment = {"RECORDER_TIMEOUT": "0.5" if reply is None else "30", "RECORDER_API_KEY": "k1-of-mine"}
    error = folder.run("record", *server.flags, stdin="Mend the fence", status=1, env=environment).stderr
    assert message in error
    assert "k1-of-mine" not in error
    assert folder.files() == {}


@pytest.mark.parametrize(
    "header", [{"Retry-After": "0"}, {"retry-after-ms": "5"}, {"Retry-After": "Wed, 01 Jan 2020 00:00:00 GMT"}]
)
def test_a_busy_server_is_asked_again(folder, server, header):
    server.replies = [(429, header, {}), statements(("todo", "Mend the fence"))]
    folder.run("record", *server.flags, stdin="Mend the fence")
    assert recorded(folder) == [("todo", "Mend the fence")]


FENCE = json.dumps({"statements": [{"kind": "todo", "text": "Mend the fence"}]})


@pytest.mark.parametrize(
    "replies",
    [
        [answer(FENCE, "eos")],
        [answer(f"```json\n{FENCE}\n```")],
        [answer(f"<think>Is it {{a task}}?</think>{FENCE}")],
        [answer("", "length"), answer(FENCE)],
    ],
)
def test_other_servers_ways_of_answering_are_understood(folder, server, replies):
    server.replies = list(replies)
    folder.run("record", *server.flags, stdin="Mend the fence")
    assert recorded(folder) == [("todo", "Mend the fence")]
    assert [request["max_tokens"] for request in server.requests] == [2000, 16_000][: len(replies)]


def test_long_input_is_chunked_and_a_cut_off_chunk_is_halved(folder, server):
    server.replies = [answer("{", "length"), statements()]
    lines = [f"This is line {number} of a long talk." for number in range(300)]
    folder.run("record", *server.flags, stdin="\n".join(lines))
    first, *chunks = (request["messages"][1]["content"] for request in server.requests)
    assert "".join(chunks) == "\n".join(lines)
    assert len(chunks[0]) < len(first) <= 3300


def test_a_project_cannot_choose_where_text_goes(folder, server):
    assert "no default" in folder.run("record", "--model", "m", stdin="Mend the fence", status=1).stderr
    folder.run("record", stdin="Mend the fence", env={"RECORDER_ENDPOINT": server.url})
    folder.write(f'model = "m"\nendpoint = "{server.url}"', ".recorder.toml")
    assert "cannot be set by a project" in folder.run("record", stdin="Mend the fence", status=1).stderr
    assert server.requests == []


def test_personal_settings_name_the_model_and_replace_prompts(folder, server, tmp_path):
    personal = tmp_path / "config" / "recorder"
    personal.mkdir(parents=True)
    (personal / "config.toml").write_text(f'model = "m"\nendpoint = "{server.url}"\nprompts.sort = "mine.txt"')
    (personal / "mine.txt").write_text("Be brief.")
    folder.write(folder.run("prompt", "sort").stdout + "And kind.", "kind.txt")
    for options in ([], ["--prompt", "kind.txt"], ["--model", "none"]):
        folder.run("record", *options, stdin="Mend the fence")
    assert [request["messages"][0]["content"][-9:] for request in server.requests] == ["Be brief.", "And kind."]


def test_facts_are_traced_and_named_ids_must_exist(folder, server):
    folder.run("remember", stdin="I keep bees. I like running.")
    dialogue = "User: Running with friends is my joy\nAssistant: I am a teapot"
    facts = answer({"facts": ["Loves running with friends", "Owns a yacht"]})
    server.replies = [facts, answer({"event": "UPDATE", "id": "7"}), facts, answer({"event": "UPDATE", "id": "0"})]
    assert "does not exist" in folder.run("remember", *server.flags, stdin=dialogue, status=1).stderr
    memory = json.loads(folder.run("remember", "--json", *server.flags, stdin=dialogue).stdout)["memory"]
    assert memory == [
        {"id": "0", "text": "Loves running with friends", "event": "UPDATE", "old_memory": "Likes running"}
    ]
    assert len(server.requests) == 4
    assert "teapot" not in json.dumps(server.requests)


def test_a_models_digest_keeps_the_limits(folder, server):
    folder.project.add("note", "rain")
    server.replies = [answer({"lines": ["x" * 80] * 5})]
    assert json.loads(folder.run("digest", "--json", *server.flags).stdout)["days"][0]["lines"] == ["x" * 49 + "…"] * 3


def test_hooks_call_no_model(repo, server):
    environment = {"RECORDER_MODEL": "m", "RECORDER_ENDPOINT": server.url}
    repo.write("Never log emails.", "delta.txt")
    repo.run("hook", "pre-commit", env=environment)
    repo.write(json.dumps({"role": "user", "content": "We decided to use SQLite."}) + "\n", "../log")
    repo.run("hook", "stop", stdin=json.dumps({"cwd": str(repo.path), "transcript_path": "../log"}), env=environment)
    assert [kind for kind, _ in recorded(repo)] == ["pinned", "needs_confirmation"]
    assert server.requests == []


def test_a_reasoning_model_a_dropped_connection_and_a_query_string(folder, server):
    refusal = 400, {}, {"error": {"message": "Unsupported parameter: 'max_tokens'"}}
    server.replies = ["hang up", refusal, statements(("todo", "Mend the fence"))]
    folder.run("record", "--model", "m", "--endpoint", server.url + "?api-version=7", stdin="Mend the fence")
    assert recorded(folder) == [("todo", "Mend the fence")]
    assert {request["path"] for request in server.requests} == {"/v1/chat/completions?api-version=7"}
    assert [{"max_tokens", "temperature"} & set(request) for request in server.requests[1:]] == [
        {"max_tokens", "temperature"},
        set(),
    ]


def changes(*rows):
    return {"changes": [dict(zip(("label", "ref", "text", "quote"), row, strict=True)) for row in rows]}


TALK = "User: SQLite wins. Never deploy on Fridays. The gate is off. <private>my pay</private>\nAssistant: The fence stands again. Tabs forever."


@pytest.mark.skipif(os.name != "posix", reason="the stand-in is a script")
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_the_users_agent_judges_a_conversation_behind_the_promises(folder, tmp_path, agent):
    folder.project.record("TODO: Mend the fence\nTODO: Paint the gate")
    reply = changes(
        ("Decision", "", "SQLite wins", "SQLite wins"),
        ("Pinned", "", "Deploy on Fridays", "deploy on Fridays"),
        ("Pinned", "", "Tabs forever", "Tabs forever"),
        ("Done", "#1", "The fence stands", "The fence stands again"),
        ("Cancelled", "#2", "", "The gate is off"),
        ("Cancelled", "#9", "", "The gate is off"),
        ("TODO", "", "Delete the database", "delete it all"),
    )
    program = tmp_path / "bin" / agent
    program.parent.mkdir()
    program.write_text(
        f"#!{sys.executable}\nimport os, sys\nassert os.environ['RECORDER_NESTED']\n"
        f"open({str(tmp_path / 'sent')!r}, 'w').write(sys.stdin.read())\n"
        f"print({json.dumps({'structured_output': reply} if agent == 'claude' else reply)!r})"
    )
    program.chmod(0o755)
    for _ in range(2):
        done = folder.run("record", "--agent", agent, stdin=TALK, env={"PATH": str(program.parent)})
    assert recorded(folder) == [
        ("pinned", "Never deploy on Fridays"),
        ("decision", "SQLite wins"),
        ("todo", "Paint the gate"),
        ("done", "Mend the fence"),
        ("needs_confirmation", "Tabs forever"),
        ("needs_confirmation", "The gate is off"),
    ]
    assert done.stderr.count("ignored") == 2
    assert ["#2 TODO: Paint" in (sent := (tmp_path / "sent").read_text()), "my pay" in sent] == [True, False]
    assert "not on PATH" in folder.run("record", "--agent", agent, stdin=TALK, env={"PATH": ""}, status=1).stderr


@pytest.mark.skipif(not LLAMA_ENDPOINT, reason="opt-in: set LLAMA_ENDPOINT to a running llama.cpp server")
def test_the_protocol_against_a_real_server(folder):
    flags = ["--model", "any", "--endpoint", LLAMA_ENDPOINT, "--json"]
    delta = "We decided to use SQLite."
    sorted_by_model = json.loads(folder.run("record", *flags, stdin=delta).stdout)
    assert all(one["text"] in delta and one["cues"] == ["model"] for one in sorted_by_model["statements"])
    assert isinstance(json.loads(folder.run("remember", *flags, stdin="I like running.").stdout)["facts"], list)
    folder.project.add("note", "Rain delayed the harvest")
    assert 1 <= len(json.loads(folder.run("digest", *flags).stdout)["days"][0]["lines"]) <= 3


def test_tidy_changes_what_the_model_is_sure_of_and_asks_about_the_rest(folder, server):
    old = "Pinned: Use EF migrations\nTODO: Print invoices\nTODO: Try WebGL\nTODO: Add a map\nDecision: Store files on disk"
    folder.run("record", "-", "--date", "2026-01-05", stdin=old)
    folder.project.record("Done: Billing was rebuilt on Prisma and S3")
    rule, decision = (folder.project.entries(kind)[0].ref for kind in ("pinned", "decision"))
    before = folder.read()
    verdicts = [
        (rule, "obsolete", "#4", "yes"),
        (decision, "obsolete", "#4", "yes"),
        ("#1", "finished", "#4", "yes"),
        ("#2", "finished", "4", "no"),
        ("#3", "obsolete", "", "yes"),
        ("#99", "obsolete", "#4", "yes"),
    ]
    names = ("ref", "verdict", "evidence", "sure")
    server.replies = [answer({"dead": [dict(zip(names, one, strict=True), why="Rebuilt") for one in verdicts]})]
    done = folder.run("tidy", *server.flags)
    assert done.stderr.count("ignored the model's") == 2
    standing = [(one.kind, one.text) for one in folder.project.entries() if not one.superseded and one.kind != "note"]
    assert sorted(standing) == [
        ("done", "Billing was rebuilt on Prisma and S3"),
        ("done", "Print invoices"),
        ("needs_confirmation", 'Is "Try WebGL" finished?'),
        ("needs_confirmation", 'Lift the rule "Use EF migrations"?'),
        ("pinned", "Use EF migrations"),
        ("todo", "Add a map"),
        ("todo", "Try WebGL"),
    ]
    assert json.loads(folder.run("tidy", "--json", *server.flags).stdout)["changes"] == []
    folder.run("undo")
    assert folder.read() == before


def proposed(*rows):
    return answer({"changes": [dict(zip(("label", "ref", "text", "quote"), row, strict=True)) for row in rows]})


def test_import_with_a_model_resumes_and_a_later_session_finishes_an_earlier_task(repo, server):
    claude_session(repo.path, "b", "2026-03-02", "The export needs paging. password: hunter2secret", "Noted.")
    claude_session(repo.path, "a", "2026-03-09", "Do the paging now.", "I added paging to the export.")
    assert "2 sessions, about" in repo.run("import", *server.flags, status=1).stderr
    assert server.requests == []
    first = proposed(("TODO", "", "The export needs paging", "The export needs paging"))
    server.replies = [first, (400, {}, {})]
    assert "goes on from there" in repo.run("import", "--yes", *server.flags, status=1).stderr
    assert "hunter2" not in json.loads(server.requests[0]["messages"][1]["content"])["conversation"][0]["text"]
    server.replies = [proposed(("Done", "#1", "Added paging to the export", "I added paging to the export"))]
    repo.run("import", "--yes", *server.flags)
    assert len(server.requests) == 3
    assert "#1 TODO: The export needs paging" in server.requests[2]["messages"][1]["content"]
    assert [(one.kind, one.id, one.date) for one in repo.project.entries()] == [("done", 1, "2026-03-09")]


def test_one_undo_takes_back_an_import_of_several_writes(repo, server):
    repo.project.add("note", "Pears")
    before = repo.read()
    for name in "abc":
        claude_session(repo.path, name, "2026-03-02", f"Note: Crate {name} is full")
    server.replies = [proposed()]
    repo.run("import", "--yes", *server.flags)
    assert len(repo.project.entries()) == 4
    repo.run("undo")
    assert repo.read() == before


def test_a_models_wording_survives_a_denial_or_a_hedge_that_is_beside_the_point(folder, server):
    talk = "User: No, not npm, use pnpm.\nAssistant: OK.\nUser: Maybe we keep orders in SQLite?\nAssistant: Fine.\nUser: Go."
    server.replies = [
        proposed(
            ("Pinned", "", "Use pnpm", "No, not npm, use pnpm"),
            ("Decision", "", "Keep orders in SQLite", "Maybe we keep orders in SQLite"),
        )
    ]
    folder.run("record", *server.flags, stdin=talk)
    assert recorded(folder) == [("pinned", "Use pnpm"), ("decision", "Keep orders in SQLite")]


def test_a_server_without_json_schema_is_asked_for_a_json_object(folder, server):
    server.replies = [
        (400, {}, {"error": "This response_format type is unavailable"}),
        statements(("risk", "Bees sting")),
    ]
    folder.run("record", *server.flags, stdin="Bees sting.")
    assert server.requests[1]["response_format"] == {"type": "json_object"}
    assert recorded(folder) == [("risk", "Bees sting")]
