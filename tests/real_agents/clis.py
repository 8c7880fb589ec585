"""Each real CLI: its settings for a scripted model, its command line, and its tools."""

import json
from pathlib import Path

from tests.real_agents.model_server import ToolCall

INSTALLED = Path(__file__).parent / "node_modules" / ".bin"
DUMMY_KEY = "dummy-key-for-a-scripted-model"
_TRUST_EVERY_HOOK = "--dangerously-bypass-hook-trust"


class Cli:
    name: str
    options: tuple[str, ...] = ()
    headless: tuple[str, ...]
    """The further arguments that run one prompt without a terminal."""
    resume = ("--continue",)
    repeats_stop_reason = False
    """Whether it gives the model a stop hook's reason twice."""

    def settings(self, projects, model_url):
        """The files in the home folder of a user who trusts these projects."""
        raise NotImplementedError

    def environment(self, model_url):
        raise NotImplementedError

    def command(self, *arguments):
        return [str(INSTALLED / self.name), *self.options, *arguments]

    def asked(self, prompt, resumes=False):
        """The arguments that run this prompt, in a new session or in the last one."""
        arguments = [prompt if each == "work" else each for each in self.headless]
        return [*arguments, *self.resume] if resumes else arguments

    def unattended(self, arguments):
        """The same for a user who lets the CLI edit without asking."""
        return arguments

    def without_trust(self, arguments):
        """The same for a user who has trusted no hook."""
        return [each for each in arguments if each != _TRUST_EVERY_HOOK]

    def reads(self, *paths):
        """The calls without which it refuses to edit these files."""
        return []


class Claude(Cli):
    name = "claude"
    options = ("--permission-mode", "default")
    headless = ("-p", "work", "--allowedTools", "Bash", "mcp__axiom")
    repeats_stop_reason = True

    def settings(self, projects, model_url):
        folder = {"hasTrustDialogAccepted": True, "enabledMcpjsonServers": ["axiom"]}
        state = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(project): folder for project in projects},
        }
        return {".claude.json": json.dumps(state)}

    def environment(self, model_url):
        return {
            "ANTHROPIC_BASE_URL": model_url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def create(self, path, line):
        return ToolCall("Write", {"file_path": str(path), "content": f"{line}\n"})

    def unattended(self, arguments):
        return [*arguments, "--permission-mode", "acceptEdits"]

    def reads(self, *paths):
        return [ToolCall("Read", {"file_path": str(path)}) for path in paths]

    def replace(self, path, old, new):
        return ToolCall("Edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def shell(self, command):
        return ToolCall("Bash", {"command": command})

    def mcp(self, tool, arguments):
        return ToolCall(f"mcp__axiom__{tool}", arguments)


class Codex(Cli):
    """With a model that calls its tools from JavaScript cells, as all but one do."""

    name = "codex"
    untrusted = ("exec", "-s", "workspace-write", "work")
    headless = (*untrusted, _TRUST_EVERY_HOOK)

    def settings(self, projects, model_url):
        lines = [
            'model = "gpt-6-sol"',
            'model_provider = "scripted"',
            "check_for_update_on_startup = false",
            "analytics.enabled = false",
            "feedback.enabled = false",
            # Else its sandbox makes a /tmp/.git, which other tests take for their project's.
            "sandbox_workspace_write.exclude_slash_tmp = true",
            "[model_providers.scripted]",
            'name = "scripted"',
            f'base_url = "{model_url}/v1"',
            'env_key = "SCRIPTED_KEY"',
            'wire_api = "responses"',
        ]
        for project in projects:
            lines += [f"[projects.{json.dumps(str(project))}]", 'trust_level = "trusted"']
        return {".codex/config.toml": "\n".join(lines) + "\n"}

    def environment(self, model_url):
        return {"SCRIPTED_KEY": DUMMY_KEY}

    def create(self, path, line):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch"
        return self.cell("apply_patch", patch)

    def asked(self, prompt, resumes=False):
        session = ["resume", "--last"] if resumes else []
        return ["exec", "-s", "workspace-write", *session, prompt, _TRUST_EVERY_HOOK]

    def replace(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        return self.cell("apply_patch", patch)

    def shell(self, command):
        return self.cell("exec_command", {"cmd": command})

    def mcp(self, tool, arguments):
        return self.cell(f"mcp__axiom__{tool}", arguments)

    def cell(self, tool, argument):
        return ToolCall("exec", f"text(await tools.{tool}({json.dumps(argument)}))")


class Gemini(Cli):
    name = "gemini"
    options = ("--model", "gemini-2.5-pro")
    headless = ("-p", "work", "--approval-mode", "yolo")
    resume = ("--resume", "latest")

    def settings(self, projects, model_url):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        folders = {str(project): "TRUST_FOLDER" for project in projects}
        return {
            ".gemini/settings.json": json.dumps(settings),
            ".gemini/trustedFolders.json": json.dumps(folders),
        }

    def environment(self, model_url):
        return {
            "GOOGLE_GEMINI_BASE_URL": model_url,
            "GEMINI_API_KEY": DUMMY_KEY,
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def create(self, path, line):
        return ToolCall("write_file", {"file_path": str(path), "content": f"{line}\n"})

    def replace(self, path, old, new):
        texts = {"old_string": old, "new_string": new, "instruction": "Replace the line."}
        return ToolCall("replace", {"file_path": str(path), **texts})

    def shell(self, command):
        return ToolCall("run_shell_command", {"command": command})

    def mcp(self, tool, arguments):
        return ToolCall(f"mcp_axiom_{tool}", arguments | {"wait_for_previous": True})


class Copilot(Cli):
    name = "copilot"
    options = ("--no-auto-update",)
    headless = ("-p", "work", "--allow-all-tools", "--allow-all-paths")

    def settings(self, projects, model_url):
        return {".copilot/config.json": json.dumps({"trustedFolders": list(map(str, projects))})}

    def environment(self, model_url):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": model_url,
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
        }

    def create(self, path, line):
        return ToolCall("create", {"path": str(path), "file_text": f"{line}\n"})

    def replace(self, path, old, new):
        return ToolCall("edit", {"path": str(path), "old_str": old, "new_str": new})

    def shell(self, command):
        return ToolCall("bash", {"command": command, "description": "A command"})

    def mcp(self, tool, arguments):
        return ToolCall(f"axiom-{tool}", arguments)


class Opencode(Cli):
    name = "opencode"
    headless = ("run", "work")

    def settings(self, projects, model_url):
        options = {"baseURL": f"{model_url}/v1", "apiKey": DUMMY_KEY}
        settings = {
            "model": "anthropic/claude-sonnet-4-5",
            "provider": {"anthropic": {"options": options}},
            "permission": {"external_directory": "allow"},
            "autoupdate": False,
            "share": "disabled",
        }
        return {".config/opencode/opencode.json": json.dumps(settings)}

    def environment(self, model_url):
        return {
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "npm_config_offline": "true",  # or it tries for a minute to install the plugins' types
        }

    def create(self, path, line):
        return ToolCall("write", {"filePath": str(path), "content": f"{line}\n"})

    def replace(self, path, old, new):
        return ToolCall("edit", {"filePath": str(path), "oldString": old, "newString": new})

    def shell(self, command):
        return ToolCall("bash", {"command": command})

    def mcp(self, tool, arguments):
        return ToolCall(f"axiom_{tool}", arguments)


CLIS = {cli.name: cli for cli in (Claude(), Codex(), Gemini(), Copilot(), Opencode())}
