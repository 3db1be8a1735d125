"""The plan of a stack, and the command's answers."""

import json

from typer.testing import CliRunner

from gpupools.cli.main import build_app
from gpupools.config.stack_config import settings_from_config
from gpupools.reports.egress import egress_of
from gpupools.review import review
from gpupools.rules import dates
from tests.support.stacks import as_strings, config

_COMMANDS = [each.name for each in build_app().registered_commands]


def reviewed(settings):
    return review(settings_from_config(as_strings(settings)), "test")


def plan(pools, **cluster):
    result = reviewed(config(pools, **cluster))
    assert result.plan, result.findings
    return result.plan


def findings(pools, severity, **cluster):
    result = reviewed(config(pools, **cluster))
    found = [*result.findings, *(dates.check(result.draft, None) if result.draft else [])]
    return {finding.path: finding.message for finding in found if finding.severity == severity}


def command(*arguments, **options):
    """As the real entry point does, it builds only the command that is named."""
    words = list(map(str, arguments))
    app = build_app([name for name in words[:1] if name in _COMMANDS] or _COMMANDS)
    return CliRunner().invoke(app, words, catch_exceptions=False, **options)


def json_command(*arguments, **options):
    result = command(*arguments, "--json", **options)
    return result.exit_code, json.loads(result.stdout)


def assert_only(found, path, words):
    assert list(found) == [path]
    assert words in found[path]


def egress(settings):
    result = reviewed(settings)
    assert result.plan, result.findings
    return egress_of(result.plan).to_json()
