"""Files that run by themselves, instruct an agent or choose other people's code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from axiom_tui.diff.generated import is_lock_file
from axiom_tui.engine.checks.env_files import holds_settings
from axiom_tui.model.assessment import Signal
from axiom_tui.review.preview.file_change import FileChange
from axiom_tui.review.signals.protected_paths import changes_gate_settings, is_editor_settings

ENV_FILE = "env-file"


class _Family(NamedTuple):
    kind: str
    noun: str
    advice: str
    """What to look at when such a file is written."""
    paths: re.Pattern[str]


def _any_of(*patterns: str) -> re.Pattern[str]:
    """At any depth and in any letter case, as some file systems ignore it."""
    return re.compile(rf"(?:^|/)(?:{'|'.join(patterns)})\Z", re.IGNORECASE | re.DOTALL)


_CI = _Family(
    "ci-file",
    "a CI file",
    "Check its commands and the secrets they can reach.",
    _any_of(
        r"\.(?:github|gitea|forgejo)/(?:workflows|actions)/.+",
        r"\.(?:ci|circleci|buildkite|woodpecker|teamcity|tekton|azure-pipelines|gitlab/ci)/.+",
        r"\.(?:travis|drone|cirrus|woodpecker|readthedocs)\.ya?ml",
        r"[^/]*\.gitlab-ci\.ya?ml",
        r"\.?(?:appveyor|azure-pipelines[^/]*|bitbucket-pipelines|cloudbuild|buildspec)\.ya?ml",
        r"action\.ya?ml",
        r"Jenkinsfile(?:\.[^/]+)?",
    ),
)
_HOOK = _Family(
    "hook-file",
    "a hook file",
    "Check its commands: tools start them without asking.",
    _any_of(
        r"(?:\.husky|\.?git-?hooks|\.hooks|\.lefthook)/.+",
        r"\.pre-commit-(?:config|hooks)\.ya?ml",
        r"\.?lefthook(?:-local)?\.(?:ya?ml|toml|json)",
        r"\.(?:huskyrc|lintstagedrc|simple-git-hooks)(?:\.\w+)?",
        r"(?:husky|lint-staged)\.config\.\w+",
        r"hooks/(?:(?:pre|post)-(?:commit|push|merge|checkout|rebase|receive)|commit-msg)",
        r"\.envrc|\.pnpmfile\.cjs|\.vscode/tasks\.json|\.?devcontainer\.json",
    ),
)
_AGENT = _Family(
    "agent-config",
    "an agent's configuration",
    "Check what it tells or allows agents to do.",
    _any_of(
        r"\.(?:claude|codex|cursor|gemini|windsurf|continue|roo|kiro|opencode|ax-code|agents)/.+",
        r"(?:AGENTS?|CLAUDE|GEMINI)(?:\.local|\.override)?\.md",
        r"SKILL\.md",
        r"\.(?:cursor|windsurf|cline|roo)rules(?:/.+)?",
        r"\.?mcp\.json|(?:opencode|ax-code)\.jsonc?|\.aider\.conf\.ya?ml",
        r"\.github/(?:copilot-instructions\.md|(?:copilot|instructions|prompts|agents|hooks)/.+)",
    ),
)
_DEPENDENCY = _Family(
    "dependency-file",
    "a dependency file",
    "Check the packages, their sources and any install scripts.",
    _any_of(
        r"(?:package|composer|bower|vcpkg)\.json|deno\.jsonc?|pnpm-workspace\.yaml",
        r"\.npmrc|\.yarnrc(?:\.yml)?|\.gitmodules",
        r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|pip\.conf|uv\.toml|environment\.ya?ml",
        r"(?:[^/]*[-_.])?(?:requirements|constraints)(?:[-_.][^/]*)?\.(?:txt|in)",
        r"requirements/[^/]+\.(?:txt|in)",
        r"Cargo\.toml|\.cargo/config(?:\.toml)?|go\.(?:mod|work)|conanfile\.(?:txt|py)",
        r"Gemfile|Podfile|Package\.swift|pubspec\.yaml|mix\.exs|flake\.nix",
        r"pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|libs\.versions\.toml|build\.sbt",
        r"[^/]+\.(?:gemspec|csproj|fsproj)|(?:packages|nuget)\.config|Directory\.Packages\.props",
    ),
)


def path_signals(file: FileChange) -> Iterator[Signal]:
    if is_editor_settings(file.path) and changes_gate_settings(*file.contents()):
        message = "Changes a setting that can switch the review's hook or server off."
        yield Signal(_AGENT.kind, message, file.path)
    yield from _env_signals(file)
    family = _family_of(file.path)
    former = _family_of(file.renamed_from) if file.renamed_from else None
    if former and former is not family:
        message = f"Moves {former.noun} away. Check what relied on it."
        yield Signal(former.kind, message, file.path)
    if family is None:
        return
    if file.after is None:
        message = f"Deletes {family.noun}. Check what relied on it."
    else:
        verb = "Changes" if former is family or file.letter == "M" else "Adds"
        message = f"{verb} {family.noun}. {family.advice}"
    yield Signal(family.kind, message, file.path)


def _env_signals(file: FileChange) -> Iterator[Signal]:
    if holds_settings(file.path):
        verb = "Deletes" if file.after is None else "Changes" if file.before else "Adds"
    elif file.renamed_from and holds_settings(file.renamed_from):
        verb = "Moves"
    else:
        return
    message = f"{verb} a file of environment settings. Check where they point, and any secrets."
    yield Signal(ENV_FILE, message, file.path)


def _family_of(path: str) -> _Family | None:
    for family in (_CI, _HOOK, _AGENT, _DEPENDENCY):
        if family.paths.search(path):
            return family
    return _DEPENDENCY if is_lock_file(path) else None
