"""Django, real servers and a real browser.

With JAWABU_TEST_DATABASE=postgresql, only the tests marked `both_databases` run, on a PostgreSQL of their own.
"""

import os
import shutil
import threading
from contextlib import ExitStack

import django
import pytest
from postgres import new_database, programs, running_postgres
from serving import Served

ON_POSTGRES = os.environ.get("JAWABU_TEST_DATABASE") == "postgresql"
PASSWORD = "three quiet herons"

os.environ.pop("JAWABU_DATABASE_URL", None)  # never the developer's own
_until_exit = ExitStack()
if ON_POSTGRES and programs():
    os.environ["JAWABU_DATABASE_URL"] = _until_exit.enter_context(running_postgres())
os.environ["DJANGO_SETTINGS_MODULE"] = "jawabu.web.settings"
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop in the tests' thread
django.setup()
_POSTGRES_URL = os.environ.pop("JAWABU_DATABASE_URL", None)


def pytest_unconfigure():
    _until_exit.close()


def pytest_collection_modifyitems(items):
    if not ON_POSTGRES:
        return
    items[:] = [item for item in items if item.get_closest_marker("both_databases")]
    if not _POSTGRES_URL:
        for item in items:
            item.add_marker(pytest.mark.skip("PostgreSQL is not installed"))


@pytest.fixture(scope="session")
def django_db_modify_db_settings(tmp_path_factory):
    """SQLite in a file, as in use: one in memory has other locks."""
    database = django.conf.settings.DATABASES["default"]
    database["CONN_MAX_AGE"] = 0  # the threads of a server outlive their test
    if not ON_POSTGRES:
        database["TEST"]["NAME"] = str(tmp_path_factory.mktemp("database") / "test.sqlite3")


@pytest.fixture(autouse=True)
def quick_logins(settings, monkeypatch):
    from jawabu.web.accounts import entry

    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    monkeypatch.setattr(entry, "throttle", entry.LoginThrottle())


@pytest.fixture
def make_user(db, django_user_model):
    def make_user(name, administrator=False):
        return django_user_model.objects.create_user(name, password=PASSWORD, is_superuser=administrator)

    make_user.password = PASSWORD
    return make_user


@pytest.fixture
def server(transactional_db):
    """The URL of the production server in a thread. It shares the test's database and `settings`."""
    from waitress import wasyncore

    from jawabu.web.listener import bind, http_server

    listening = bind("127.0.0.1", 0)
    running = http_server(listening)
    thread = threading.Thread(target=running.run, daemon=True)
    thread.start()
    yield f"http://127.0.0.1:{listening.getsockname()[1]}"
    running.task_dispatcher.shutdown()
    running.trigger.pull_trigger(lambda: wasyncore.close_all(running._map))
    thread.join(5)


@pytest.fixture
def own_database(monkeypatch):
    """An empty database for the commands that the test starts. Call it for another, with another JAWABU_HOME."""

    def renew():
        if ON_POSTGRES:
            monkeypatch.setenv("JAWABU_DATABASE_URL", new_database(_POSTGRES_URL))

    renew()
    return renew


@pytest.fixture
def start_server(own_database):
    """Runs `jawabu serve` with these arguments, on the test's JAWABU_HOME."""
    with ExitStack() as servers:
        yield lambda *arguments, **options: servers.enter_context(Served(*arguments, **options))


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        pytest.skip("no Chromium on PATH")
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable, args=[*quiet, "--disable-sync", "--no-first-run"])


@pytest.fixture
def new_page(browser, server):
    """Opens a browser of its own, logged in as `user`. A script error or a breach of the policy fails the test."""
    from django.test import Client

    contexts, problems = [], []

    def note(message):
        # A refusal or a dropped connection is the test's to judge.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            problems.append(message.text)

    def new_page(user=None, *, language="en", width=1280, height=800, **options):
        options = {"base_url": server, "locale": language, "viewport": {"width": width, "height": height}} | options
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(20_000)
        if user:
            client = Client()
            client.force_login(user)
            context.add_cookies([{"name": "jawabu_session", "value": client.session.session_key, "url": server}])
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", problems.append)
        page.on("response", lambda reply: reply.status == 500 and problems.append(f"500 from {reply.url}"))
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def page(new_page):
    return new_page()
