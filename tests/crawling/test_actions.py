import json

import pytest

from aget.crawling import actions
from aget.html import links, tree
from aget.jobs.fetch import CrawlJob
from support.cli import read_manifest
from support.sessions import save_session
from support.site import Reply, page, redirect
from support.spiders import crawl, in_reactor, run

# Each line is an address, and after a space the link's text.
PLAIN = """
/p/1/delete
/p/1/delete/ Really?
/Items/Delete/3
/delete.php?id=3 Remove
/delete_user.php?u=bob
/deleteComment?commentId=3
/orders/7/cancel Cancel order
/keys/0b1c2d3e-aaaa-bbbb-cccc-0123456789ab/revoke
/unsubscribe
/index.php?action=edit
/index.php?do=deletePage
/index.php?task=article.edit
/index.php?r=post/delete&id=7
/list?delete=7
/shop?add-to-cart=7
/p/1?_method=DELETE
/x?_wpnonce=5f3a
/x?sesskey=5f3a
/x?csrfmiddlewaretoken=5f3a
/x.php?i=3&a=2 Delete
/#/todos/4/remove
/beitrag/4/l%C3%B6schen
/commande/4/annuler
/wpis/4/usun
/x?i=3&a=2 Удалить
/x?i=3&a=2 Ta bort
/x?i=3&a=2 删除
/x?i=3&a=2 삭제
/notes/tea/edit Edit
/notes/tea/rename Rename
"""
DOUBTFUL = """
/account/delete
/settings/delete-account Leave us
/issues/new
/issues/4/edit
/issues/4/close
/topics/4/mark-as-read
/wiki/new New wiki page
/wiki/Boats/lock
/notes/tea/watch
/repo/_edit/main/README.md
/files/delete/notes.txt Delete
/releases/edit/v1
/edit-profile Edit profile
/orders/7/cancel.html
/index.php?title=Tea&action=watch
/x?token=5f3a
/x?c=4 アカウントを削除
/x?c=4 Konto löschen
/bye Delete account
"""
PAGES = """
/docs/delete-a-repository Delete a repository
/docs/delete How to delete things
/docs/sql/delete DELETE
/docs/api/Headers/delete delete()
/help/delete-account Delete account
/sql-delete.html DELETE
/8.0/en/delete.html Delete
/commands/sql-createtable.html CREATE TABLE
/wiki/Deleting_accounts Deleting accounts
/wiki/Rollback Rollback
/wiki/Ops/Restore Restore
/wiki/Rollback?action=_revision
/docs/delete?tab=python
/wiki/Rollback/history
/wiki/New_York New York
/doku.php?id=delete delete
/index.php?title=Edit Edit
/questions/12/remove-a-branch Remove a branch
/t/delete-account/12 Delete account
/issues/5 Remove old logs
/issues/6 Add search
/viewtopic.php?id=5 Delete my account
/archive Archive
/archive/2020 2020
/watch?v=abc Tea
/install/linux Install on Linux
/search?q=delete
/issues?state=new&sort=edit
/list?start=20
/login?next=/p/1/edit
/costa-del-sol Costa del Sol
/?action=editorial
/?action=news
/?action=edit_history
/?q=action=edit
/?mode=new
/doku.php?id=tea&sectok=
"""


def judged(markup, has_login, at="http://h/notes/tea"):
    found, _ = links.in_html([tree.parse(markup)], links.Resolver(at))
    verdicts = actions.of_links(found, at, found, has_login)
    for link in found:
        assert link.url in verdicts or not actions.of_address(link.url, has_login)
    return list(verdicts.values())


def link(line):
    return '<a href="{}">{}</a>'.format(*line.partition(" ")[::2])


@pytest.mark.parametrize("line", PLAIN.strip().splitlines())
def test_a_link_that_plainly_acts_is_known_without_a_login(line):
    assert judged(link(line), False) == judged(link(line), True) == ["action"]


@pytest.mark.parametrize("line", DOUBTFUL.strip().splitlines())
def test_a_doubtful_link_counts_only_with_a_login(line):
    assert not judged(link(line), False)
    assert judged(link(line), True) in (["possible_action"], ["button"])


@pytest.mark.parametrize("line", PAGES.strip().splitlines())
def test_a_page_about_acting_is_a_page(line):
    assert not judged(link(line), True)


def test_a_verb_among_the_pages_of_a_section_is_a_name():
    assert not judged(link("/notes/tea/delete Delete") + link("/notes/tea/list List"), False)


@pytest.mark.parametrize(
    ("attribute", "without_login", "with_login"),
    [
        ('data-method="DELETE" data-confirm="Sure?"', ["button"], ["button"]),
        ('data-turbo-method="post"', ["button"], ["button"]),
        ('hx-delete="/x"', ["button"], ["button"]),
        ('onclick="document.forms[0].submit(); return false"', ["button"], ["button"]),
        ('data-confirm="Sure?"', ["action"], ["action"]),
        ("onclick=\"return confirm('Sure?')\"", ["action"], ["action"]),
        ('role="button"', [], ["button"]),
        ('data-method="get" hx-get="/x" rel="nofollow"', [], []),
    ],
)
def test_attributes_mark_a_link(attribute, without_login, with_login):
    markup = f'<a href="/x" {attribute}>Go</a>'
    assert (judged(markup, False), judged(markup, True)) == (without_login, with_login)


def test_a_question_marks_its_address_for_the_links_beside_it():
    asking, bare = '<a href="/x" data-confirm="Sure?">Go</a>', link("/x Go")
    assert judged(asking + bare, False) == judged(bare + asking, False) == ["action"]


def application(site):
    site["*"] = page("Acted")
    site["/"] = Reply(
        page("Home", "/a", "/moved", "/p/1/delete")
        + '<a href="/a" data-method="delete">Destroy</a> <a href="/b" data-method="delete">Destroy</a>'
        + '<a href="/sure" onclick="return confirm(1)">Go</a> <a href="/lock" data-method="post">Go</a>',
        headers={"ETag": '"1"', "Cache-Control": "max-age=600"},
    )
    site["/a"], site["/b"] = page("A", "/b", "/sure"), page("B")
    site["/moved"] = redirect("/p/2/delete")
    site["/sitemap.xml"] = f"<urlset><url><loc>{site('/p/3/delete')}</loc></url></urlset>"


def requested(site):
    return set(site.paths) - {"/robots.txt", "/sitemap.xml", "/llms.txt", "/favicon.ico"}


HARMLESS = {"/", "/a", "/b", "/moved"}


@pytest.mark.parametrize("options", [{}, {"query": "delete"}, {"render": "always"}])
@in_reactor
async def test_no_link_sitemap_or_redirect_leads_to_an_action(site, options):
    application(site)
    data = await crawl(site(), sitemap=True, **options)
    assert requested(site) == HARMLESS
    assert data["summary"]["refused"] == {"action": 3, "button": 1}
    (moved,) = (row for row in data["items"] if row["status"] == "failed")
    assert "/p/2/delete may change something" in moved["error"]["message"]


@in_reactor
async def test_stored_links_keep_their_marks(site, tmp_path):
    application(site)
    await crawl(site(), limit=1, output_dir=tmp_path / "run")
    await run(CrawlJob, resume=tmp_path / "run", output_dir=tmp_path / "run", url=site(), limit=9)
    assert (await crawl(site()))["items"][0]["cache"]["status"] == "hit"
    site["/"] = Reply(status=304)
    assert (await crawl(site(), since=tmp_path / "run"))["summary"]["changes"]["unchanged"] == 3
    assert requested(site) == HARMLESS


def test_workers_that_share_a_job_request_no_action(aget, site, redis_url, tmp_path):
    application(site)
    shared = ["--redis", redis_url, "--job", "acts", "--output-dir", tmp_path / "run"]
    aget("crawl", site(), "--large", "--limit", 9, "--delay", 0, *shared, code=1)
    assert requested(site) == HARMLESS
    assert read_manifest(tmp_path / "run")["summary"]["refused"] == {"action": 2, "button": 1}


@in_reactor
async def test_an_action_that_an_earlier_release_admitted_is_not_requested(site, tmp_path):
    site["*"] = page("Any")
    await crawl(site(), output_dir=tmp_path / "run")
    stored = [site("/p/1/delete"), site("/p/2/delete"), site("/bye"), site("/a")]
    with (tmp_path / "run/journal.jsonl").open("a") as journal:
        print(json.dumps({"found": [0, site(), 0, stored, [site("/bye")], None, None]}), file=journal)
        print(json.dumps({"targets": [[1, stored[0], 1, site()]]}), file=journal)
    await run(CrawlJob, resume=tmp_path / "run", output_dir=tmp_path / "run", url=site(), limit=9)
    assert requested(site) == {"/", "/a"}


@in_reactor
async def test_a_login_skips_and_counts_doubtful_links(site):
    save_session(site, cookie="one")
    site["*"] = page("Any")
    site["/"] = page("Home", "/issues/new", "/issues/4/edit", "/docs/delete-a-repository", "/logout")
    data = await crawl(site(), session="work")
    assert requested(site) == {"/", "/docs/delete-a-repository"}
    assert data["summary"]["refused"] == {"logout": 1, "possible_action": 2}
    data = await crawl(site(), session="work", follow_actions=True)
    assert (len(data["items"]), data["summary"]["refused"]) == (4, {"logout": 1})


@in_reactor
async def test_only_a_typed_address_may_act_at_the_start(site):
    site["*"], site["/"] = page("Any"), redirect("/p/1/delete")
    await crawl(site())
    await crawl(site("/p/2/delete"))
    assert requested(site) == {"/", "/p/2/delete"}


@in_reactor
async def test_a_pages_own_tools_do_not_make_it_a_folder(site):
    site["*"] = page("Any")
    site["/wiki/Home"] = page("Home", "/wiki/Home/edit", "/wiki/Home/history", "/wiki/Tea", "/other")
    data = await crawl(site("/wiki/Home"))
    assert data["summary"]["scope"]["path_prefix"] == "/wiki/" and "/wiki/Tea" in site.paths
