"""The hook's command line."""

from axiom_tui.agents.hooks.dialects import DIALECTS

# The shortest timeout that an agent gives a hook by default is 30 seconds.
DEFAULT_DEADLINE = 25.0
LONGEST_DEADLINE = 7 * 24 * 3600.0
SCOPES = ("project", "user", "workspace")


class Options:
    def __init__(
        self,
        agent: str | None,
        root: str | None,
        deadline: float,
        profile: str | None,
        scope: str,
        guards: tuple[bool, tuple[str, ...]] = (False, ()),
    ) -> None:
        self.agent = agent
        self.root = root
        self.deadline = deadline
        self.profile = profile
        self.scope = scope
        self.guards = guards
        """Whether guards are allowed, and the programs that they may name."""
        self.is_users = scope == "user"
        """Whether the entry is in the user's own settings, and so acts in wired projects alone."""


def plain_options(arguments: list[str]) -> Options | None:
    """None for anything but valid `--name value` pairs: click has the words for the rest."""
    if len(arguments) % 2:
        return None
    given = dict(zip(arguments[::2], arguments[1::2], strict=True))
    agent = given.pop("--agent", None)
    root = given.pop("--root", None)
    profile = given.pop("--profile", None)
    scope = given.pop("--scope", "project")
    try:
        deadline = float(given.pop("--deadline", DEFAULT_DEADLINE))
    except ValueError:
        return None
    if given or agent not in (None, *DIALECTS) or scope not in SCOPES or not is_deadline(deadline):
        return None
    return Options(agent, root, deadline, profile, scope)


def is_deadline(seconds: float) -> bool:
    return 0 < seconds <= LONGEST_DEADLINE
