"""Which files bring a scoped rule, and which scope a rule file gives."""

import json
import os

import pytest

RULE = "Never edit these by hand"


def told(folder, event, **payload):
    return folder.run("hook", event, stdin=json.dumps({"cwd": str(folder.path), **payload})).stdout


def comes_with(folder, path):
    return RULE in told(folder, "file", tool_input={"file_path": str(folder.path / path)})


@pytest.mark.parametrize(
    ("scope", "covered", "other"),
    [
        ("src\\*.py", "src/a.py", "src/a.ts"),
        ("src\\gen\\**", "src/gen/deep/a.py", "src/general.py"),
        ("docs/My Notes/**", "docs/My Notes/a.md", "docs/a.md"),
        ("docs/My Old Notes/**", "docs/My Old Notes/a.md", "docs/a.md"),
        ("src/api/ src/db/", "src/db/a.py", "src/a.py"),
        ('"src/*.ts"', "src/a.ts", "src/deep/a.ts"),
        ("`src/*.ts`, `lib/*.js`", "lib/a.js", "lib/a.ts"),
        ("src/**, !src/gen/**", "src/a.py", "src/gen/a.py"),
        ("!src/gen/**", "lib/a.py", "src/gen/a.py"),
        ("*.{ts,tsx}", ".config/a.tsx", "a.js"),
        ("app/[...slug]/**", "app/[...slug]/page.tsx", "app/home/page.tsx"),
        ("app/(auth)/**", "app/(auth)/page.tsx", "app/auth/page.tsx"),
    ],
)
def test_a_scope_covers_what_it_says(repo, scope, covered, other):
    repo.project.record(f"Pinned: {RULE} (Scope: {scope})")
    assert (comes_with(repo, covered), comes_with(repo, other)) == (True, False)


@pytest.mark.skipif(os.name == "nt", reason="needs links")
@pytest.mark.parametrize("scope", ["shared/**", "packages/common/**"])
def test_a_linked_folder_is_covered_under_both_names(repo, scope):
    repo.write("", "packages/common/a.py")
    (repo.path / "shared").symlink_to("packages/common")
    repo.project.record(f"Pinned: {RULE} (Scope: {scope})")
    assert comes_with(repo, "shared/a.py")
    assert comes_with(repo, "packages/common/a.py")


def test_a_product_is_no_path(repo):
    repo.project.record(f"Pinned: {RULE} (Scope: Node.js)")
    (rule,) = repo.project.entries()
    assert (rule.text, "scope" in rule.fields) == (f"{RULE} (Scope: Node.js)", False)


def test_a_rule_stays_in_the_opening_until_its_scope_has_a_file(repo):
    repo.project.record(f"Pinned: {RULE} (Scope: src/gen/**)")
    assert RULE in told(repo, "session-start")
    repo.write("", "src/gen/a.py")
    assert RULE not in told(repo, "session-start")


def test_a_path_after_a_hex_dump_brings_its_rule(repo):
    repo.project.record(f"Pinned: {RULE} (Scope: src/gen/**)")
    assert RULE in told(repo, "prompt", prompt="0a1b2c3d" * 3600 + " is in src/gen/a.py")


@pytest.mark.parametrize(
    ("name", "front_matter", "scope"),
    [
        (".claude/rules/a.md", 'paths:\n  # the API\n\n  - "src/api/**"\n  - lib/*.ts # too', "src/api/**, lib/*.ts"),
        (".claude/rules/a.md", 'paths: [\n  "a/**",\n  "b/**"\n]', "a/**, b/**"),
        (".claude/rules/a.md", "paths: **/*.ts", "**/*.ts"),
        (".claude/rules/a.md", 'paths: ["app/[...slug]/**", "!app/x/**"]', "app/[...slug]/**, !app/x/**"),
        (".claude/rules/a.md", 'paths: "docs/My Notes/**"', "docs/My Notes/**"),
        ("web/.claude/rules/a.md", 'paths: ["src/**", "*.css"]', "web/src/**, web/**/*.css"),
        ("web/.claude/rules/a.md", "", "web/**"),
        (".cursor/rules/a.mdc", "globs: app/[...slug]/**,*.tsx\nalwaysApply: false", "app/[...slug]/**, *.tsx"),
        (".cursor/rules/a.mdc", "globs: *.tsx\nalwaysApply: true", ""),
        (".github/instructions/a.instructions.md", 'applyTo: "**/*.ts,**/*.tsx"', "**/*.ts, **/*.tsx"),
        (".github/instructions/a.instructions.md", 'applyTo: "**"\nexcludeAgent: code-review', ""),
    ],
)
def test_front_matter_gives_the_scope(repo, name, front_matter, scope):
    repo.write(f"---\n{front_matter}\n---\n- {RULE}\n", name)
    repo.run("import", name)
    (rule,) = repo.project.entries()
    assert (rule.text, rule.fields.get("scope", "")) == (RULE, scope)


@pytest.mark.parametrize(
    ("name", "front_matter"),
    [
        (".cursor/rules/a.mdc", "description: For releases\nglobs:\nalwaysApply: false"),
        (".github/instructions/a.instructions.md", 'applyTo: "**"\nexcludeAgent: ["coding-agent"]'),
    ],
)
def test_a_rule_that_is_not_always_loaded_does_not_always_bind(repo, name, front_matter):
    repo.write(f"---\n{front_matter}\n---\n- {RULE}\n", name)
    assert "was left out" in repo.run("import", name).stderr
    assert repo.project.entries() == []
