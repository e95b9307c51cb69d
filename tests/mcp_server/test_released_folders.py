"""A data folder that an earlier release wrote opens whole. The archive is never made anew.

It holds the three studies, of which one is tagged and one is in the trash; a scan in a second
collection; a bibliography's entry with its import job; a conversation; and a pipeline run.
"""

import shutil

import pytest

from tests.support.clients import connect
from tests.support.servers import ROOT
from tests.support.studies import CHINESE, NITRATE, SEALS

RUN_ID = "b580bdf5e53d"


@pytest.fixture
async def pincite(tmp_path):
    shutil.unpack_archive(ROOT / "tests/support/data/data-folder-1.zip", tmp_path)
    async with connect(tmp_path) as client:
        yield client


async def places(pincite, query, **filters):
    found = (await pincite.call("search_passages", query=query, **filters))["passages"]
    return [(passage["file"], passage.get("page")) for passage in found]


async def test_its_papers_are_searched_verified_exported_and_restored(pincite):
    assert (await pincite.call("list_papers"))["total"] == 4
    assert await places(pincite, "peristaltic") == [("rivers.pdf", 2)]
    assert await places(pincite, "herons", collection="scans") == [("scan.pdf", 1)]
    assert await places(pincite, "grey seal") == []
    (tagged,) = (await pincite.call("list_papers", tags=["水, rivers"]))["papers"]
    assert tagged["authors"] == ["Ann Rivers", "Bo Lake"]
    assert "publisher = {Own}" in await pincite.text("export_papers", format="bibtex")

    await pincite.call("edit_papers", papers=["shore2019"], restore=True)
    draft = f"“{NITRATE}” [@rivers2021, p. 3] “{SEALS}” [@shore2019] “{CHINESE}” [@zhang2016]"
    assert (await pincite.result("verify_quotes", draft=draft))["counts"] == {"exact": 3}


async def test_its_conversation_job_and_run_are_kept(pincite):
    (session,) = (await pincite.call("chat_sessions"))["sessions"]
    shown = await pincite.text("chat_sessions", action="show", session_id=session["session_id"])
    assert f"“{NITRATE}” [@rivers2021, p. 3]" in shown
    (job,) = (await pincite.call("job_status"))["jobs"]
    assert (job["state"], job["added"]) == ("done", 1)
    report = await pincite.mcp.read_resource(f"mcp://resources/reports/{RUN_ID}.md")
    assert "Willow buffers" in report.contents[0].text
    resumed = await pincite.result("run_research_pipeline", resume=RUN_ID)
    assert resumed["report"]["title"].startswith("Willow buffers")
