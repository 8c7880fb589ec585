"""The rules about the commands that an agent gives its shell."""

from collections.abc import Iterator

import regex

from axiom_tui.engine.checks.layers.gate import GatePolicy
from axiom_tui.engine.checks.layers.sections import CommandRule
from axiom_tui.engine.checks.rules.breach import Breach, forbidden
from axiom_tui.engine.checks.rules.packs import (
    CLEAN_FORCE,
    NO_PATHSPEC,
    PACKS,
    RESET_HARD,
    PackRule,
)
from axiom_tui.engine.checks.rules.shell import Command
from axiom_tui.model.errors import AxiomError, Code

_WHOLE_TREE = "git.destructiveTree"
_MATCH_SECONDS = 1.0


def command_breaches(gate: GatePolicy, script: str, commands: list[Command]) -> list[Breach]:
    try:
        found = [*_by_own_rules(gate, script, commands), *_by_packs(gate, script, commands)]
        found = [each._replace(outcome="warn") if gate.shadow else each for each in found]
        return found + list(_on_the_whole_tree(gate, script, commands))
    except TimeoutError as error:
        message = "Matching the policy's command rules took too long. Use a shorter command."
        raise AxiomError(Code.PROVIDER_FAILED, message) from error


def _by_own_rules(gate: GatePolicy, script: str, commands: list[Command]) -> Iterator[Breach]:
    for rule in gate.command_rules:
        if _applies(rule, script, commands):
            message = f"{rule.reason} Instead: {rule.fix}" if rule.fix else rule.reason
            breach = forbidden(gate, rule.id, message)
            if rule.advisory:
                yield breach._replace(outcome="warn")
            else:
                yield breach._replace(outcome="ask") if rule.decision == "ask" else breach


def _applies(rule: CommandRule, script: str, commands: list[Command]) -> bool:
    def finds(pattern: str, text: str) -> bool:
        flags = 0 if rule.case_sensitive else regex.IGNORECASE
        return bool(regex.search(pattern, text, flags, timeout=_MATCH_SECONDS))

    def starts_with_argv(words: list[str]) -> bool:
        fold = str if rule.case_sensitive else str.casefold
        pairs = zip(rule.argv, words, strict=False)
        is_long_enough = len(words) >= len(rule.argv)
        return is_long_enough and all(fold(want) in ("*", fold(word)) for want, word in pairs)

    if rule.unless and finds(rule.unless, script):
        return False
    if rule.argv and not any(starts_with_argv(each.words) for each in commands):
        return False
    texts = [script, *(" ".join(each.words) for each in commands)]
    return rule.pattern is None or any(finds(rule.pattern, text) for text in texts)


def _by_packs(gate: GatePolicy, script: str, commands: list[Command]) -> Iterator[Breach]:
    rules = [rule for pack in gate.packs for rule in PACKS[pack]]
    if gate.require_pathspec:
        rules.append(NO_PATHSPEC._replace(id="git.noPathspec"))
    for rule in dict.fromkeys(rules):
        if _is_broken(rule, script, commands):
            yield forbidden(gate, rule.id, rule.message)


def _on_the_whole_tree(gate: GatePolicy, script: str, commands: list[Command]) -> Iterator[Breach]:
    """Such a command names no path, and yet can change every one that is denied."""
    rules = RESET_HARD, CLEAN_FORCE
    if gate.deny and any(_is_broken(rule, script, commands) for rule in rules):
        message = "It can change any file, also one that is closed to agents. Ask your user."
        breach = forbidden(gate, _WHOLE_TREE, message)
        is_hard = any(gate.is_hard(rule.id) for rule in rules)
        yield breach._replace(outcome="deny") if is_hard else breach


def _is_broken(rule: PackRule, script: str, commands: list[Command]) -> bool:
    if rule.unless and regex.search(rule.unless, script):
        return False
    texts = (f"{each.text} \n{each.input}" if each.input else each.text for each in commands)
    return any(regex.match(rule.pattern, text, timeout=_MATCH_SECONDS) for text in texts)
