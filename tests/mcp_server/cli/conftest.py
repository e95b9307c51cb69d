import json

import pytest
from click.testing import CliRunner

from mcp_server.cli import main
from tests.support.papers import rivers_pdf


@pytest.fixture
def run(tmp_path):
    """Runs a command on a library that holds one paper."""
    flags = [f"--data-dir={tmp_path / 'data'}", "--embedding-model=none", "--rerank-model=none"]

    def run(*words, status=0, input=None):
        arguments = [*map(str, words), *flags]
        result = CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    (tmp_path / "rivers.pdf").write_bytes(rivers_pdf())
    assert "1 added" in run("add", tmp_path / "rivers.pdf", "--tag=water")
    return run
