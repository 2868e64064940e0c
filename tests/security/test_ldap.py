"""Logins against a real OpenLDAP server."""

import signal
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from harness.certificates import Authority
from harness.directory import SUFFIX, Directory
from harness.processes import LOOPBACK, free_port
from harness.queries import value
from harness.wire import Wire, hello, message, report_fields, string

AWKWARD = "o'neil, (jr)+*"
PEOPLE = {"ana": "ana", "bo": "bo", "cy": "cy", "test": "test", "readers": "readers", "zoë": "zoë", AWKWARD: r"o'neil\, (jr)\+*"}
GROUPS = {"readers": ["ana", AWKWARD], "operators": ["bo"]}
SEARCHER = {"bind_dn": f"uid=cy,{SUFFIX}", "bind_password": "cy-secret"}
MODES = {"bind": {"user_dn": f"uid={{user}},{SUFFIX}"}, "search": {"users": {"base": SUFFIX}, **SEARCHER}}


@pytest.fixture(scope="module")
def directory(tmp_path_factory, authority):
    entries = [f"dn: uid={rdn},{SUFFIX}\nobjectClass: inetOrgPerson\nuid: {name}\ncn: c\nsn: s\nuserPassword: {name}-secret\n"
               for name, rdn in PEOPLE.items()]
    entries += [f"dn: cn={name},{SUFFIX}\nobjectClass: groupOfNames\ncn: {name}\n"
                + "".join(f"member: uid={PEOPLE[member]},{SUFFIX}\n" for member in members) for name, members in GROUPS.items()]
    with Directory(tmp_path_factory.mktemp("directory"), "\n".join(entries), authority.issue("directory")) as started:
        yield started


@pytest.fixture
def serve(start_gateway, sources, directory, authority):
    sources["lite"].execute("CREATE TABLE open (n int); CREATE TABLE closed (n int)")

    def start(mode="bind", **keys):
        ldap = {"url": directory.url, "ca": authority.certificate, "groups": {"base": SUFFIX}, **MODES[mode], **keys}
        return start_gateway({"logins": {"ldap": ldap}, "sources": {"lite": {"url": sources["lite"].url}},
                              "roles": {"readers": {"select": ["lite.open"]}, "closers": {"select": ["lite.closed"]}}})

    return start


def log_in(gateway, user):
    return gateway.connect(user=user, password=f"{user}-secret")


def logged_in_as(gateway, user):
    with log_in(gateway, user) as connection:
        return value(connection, "SELECT current_user")


def tables_of(connection):
    return {name for (name,) in connection.execute("SELECT table_name FROM information_schema.tables WHERE table_schema = 'lite'")}


def refusal(gateway, user, password):
    with Wire.dial(gateway.port) as wire:
        wire.send(hello(user), message("p", string(password)))
        assert wire.read() == ("R", b"\0\0\0\3")
        kind, body = wire.read()
        assert kind == "E"
        return {code: text.replace(f'"{user}"', "") for code, text in report_fields(body).items()}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("url", ["url", "tls_url"])
def test_groups_are_roles(serve, directory, mode, url):
    gateway = serve(mode, url=getattr(directory, url))
    for user, tables in ("ana", {"open"}), (AWKWARD, {"open"}), ("bo", set()), ("zoë", set()):
        with log_in(gateway, user) as connection:
            assert connection.execute("SELECT current_user").fetchone() == (user,)
            assert tables_of(connection) == tables


def test_groups_are_mapped_and_a_reload_maps_them_again(serve):
    gateway = serve(start_tls=False, groups={"base": SUFFIX, "roles": {"readers": "closers"}, "admin": ["operators"]})
    with log_in(gateway, "ana") as ana, log_in(gateway, "bo") as bo:
        assert (tables_of(ana), tables_of(bo)) == ({"closed"}, {"open", "closed"})
        del gateway.config["logins"]["ldap"]["groups"]["admin"]
        assert gateway.reload()
        assert tables_of(bo) == set()
        del gateway.config["logins"]
        assert gateway.reload()
        with pytest.raises(psycopg.OperationalError, match="may no longer log in"):
            tables_of(ana)


@pytest.mark.parametrize("mode", MODES)
def test_every_wrong_login_gets_the_same_answer(serve, mode):
    gateway = serve(mode)
    attempts = [
        ("ana", "wrong"), ("nobody", "wrong"), ("test", "wrong"), ("ana", ""),
        ("an*", "ana-secret"), ("ana)(uid=ana", "ana-secret"), ("\\61na", "ana-secret"), (f"ana,{SUFFIX}", "ana-secret"),
        ("ANA", "ana-secret"), ("ana ", "ana-secret"), ("ａna", "ana-secret"),  # the directory takes these for ana
        ("test", "test-secret"), ("readers", "readers-secret"),  # a user and a role of the configuration
    ]
    with ThreadPoolExecutor(len(attempts)) as threads:
        answers = list(threads.map(lambda attempt: refusal(gateway, *attempt), attempts))
    assert answers == [answers[0]] * len(attempts) and answers[0]["C"] == "28P01"


def test_a_configured_user_does_not_depend_on_the_directory(serve, directory):
    gateway = serve(url=f"ldap://{LOOPBACK}:{free_port()}")
    gateway.connect().close()
    assert refusal(gateway, "ana", "ana-secret") == refusal(gateway, "test", "wrong")
    assert "Can't contact LDAP server" in gateway.output()


def test_the_next_server_is_tried(serve, directory):
    assert logged_in_as(serve(url=[f"ldap://{LOOPBACK}:{free_port()}", directory.url]), "ana") == "ana"


@pytest.mark.parametrize("url", ["url", "tls_url"])
def test_no_password_goes_to_a_server_that_is_not_vouched_for(serve, directory, tmp_path, url):
    binds = directory.output().count(" BIND ")
    gateway = serve(url=getattr(directory, url), ca=Authority(tmp_path).certificate)
    assert refusal(gateway, "ana", "ana-secret")["C"] == "28P01"
    assert directory.output().count(" BIND ") == binds


def test_a_certificate_for_another_address_is_refused(serve, authority, tmp_path):
    with Directory(tmp_path, "", authority.issue("directory", "127.0.0.9")) as other:
        assert refusal(serve(url=other.tls_url), "ana", "ana-secret")["C"] == "28P01"
        assert " BIND " not in other.output()


@pytest.mark.parametrize("url", ["url", "tls_url"])
def test_a_frozen_directory_ends_logins_and_holds_up_no_session(serve, directory, url):
    gateway = serve(url=getattr(directory, url), timeout="200ms")
    with gateway.connect() as session, ThreadPoolExecutor(40) as threads:
        directory.process.send_signal(signal.SIGSTOP)
        try:
            attempts = [threads.submit(refusal, gateway, f"user{number}", "secret") for number in range(40)]
            assert session.execute("SELECT 1").fetchone() == (1,)
            assert {attempt.result()["C"] for attempt in attempts} == {"28P01"}
        finally:
            directory.process.send_signal(signal.SIGCONT)


def test_many_logins_at_once_all_get_their_turn(serve):
    gateway = serve("search", start_tls=False)
    with ThreadPoolExecutor(50) as threads:
        assert list(threads.map(lambda _: logged_in_as(gateway, "ana"), range(50))) == ["ana"] * 50


def test_guesses_stop_reaching_the_directory(serve, directory):
    gateway = serve()
    gateway.config["logins"]["throttle"] = {"user_failures": 2, "period": "1h"}
    assert gateway.reload()
    binds = directory.output().count('BIND dn="uid=bo')
    assert [refusal(gateway, "bo", "guess")["C"] for _ in range(4)] == ["28P01", "28P01", "28000", "28000"]
    assert directory.output().count('BIND dn="uid=bo') == binds + 2
