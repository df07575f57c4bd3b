"""A private, real Request Tracker on loopback, from Debian's package (`.ci/install-rt`). It sends no mail."""

import os
import socket
import subprocess
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass

HOME = "/usr/share/request-tracker5"
CONFIG = """
Set($rtname, 'tests'); Set($Organization, 'example.com'); Set($Timezone, 'America/Los_Angeles');
Set($DatabaseType, 'SQLite'); Set($DatabaseName, '{folder}/rt.sqlite');
Set($WebDomain, '127.0.0.1'); Set($WebPort, {port}); Set($WebPath, '');
Set($CorrespondAddress, 'rt@example.com'); Set($CommentAddress, 'notes@example.com'); Set($MailCommand, sub {{ 1 }});
Set($LogToSyslog, undef); Set($LogToSTDERR, 'error'); Set(%GnuPG, Enable => 0); Set(%SMIME, Enable => 0);
Set($BcryptCost, 4);
1;
"""
# Rights cannot be granted over REST. `deskhand` has the documented ones, `nosy` reads notes too, `blind` too few.
SEED = """
my @documented = qw(SeeQueue ShowTicket CreateTicket ReplyToTicket ModifyTicket SeeCustomField ModifyCustomField);
my %rights = (deskhand => \\@documented, nosy => [@documented, 'ShowTicketComments'], blind => ['SeeQueue']);
@Users = map { +{ Name => $_, RealName => ucfirst, EmailAddress => "$_\\@it.example.com", Privileged => 1 } }
  'agent', keys %rights;
@Queues = ({ Name => 'IT' }, { Name => 'HR' });
@CustomFields = ({ Name => 'DeskKey', Type => 'FreeformSingle', LookupType => 'RT::Queue-RT::Ticket',
  ApplyTo => 'IT' });
@ACL = ({ UserId => 'agent', Right => 'SuperUser' }, { GroupDomain => 'RT::System-Role', GroupType => 'Requestor',
  Right => 'ReplyToTicket' }, map { +{ UserId => 'nosy', Queue => 'HR', Right => $_ } } qw(SeeQueue ShowTicket));
for my $user (keys %rights) { push @ACL, map { +{ UserId => $user, Queue => 'IT', Right => $_ } } @{ $rights{$user} } }
1;
"""
TOKENS = """
RT::LoadConfig(); RT::Init();
for my $name (qw(agent deskhand nosy blind)) {
  my $user = RT::User->new(RT->SystemUser); $user->Load($name);
  print "$name ", (RT::AuthToken->new(RT->SystemUser)->Create(Owner => $user->Id, Description => 'tests'))[2], "\\n";
}
"""


@dataclass(frozen=True)
class Server:
    url: str
    tokens: dict


@contextmanager
def running_rt(folder):
    with closing(socket.create_server(("127.0.0.1", 0))) as free:
        port = free.getsockname()[1]
    (folder / "none.d").mkdir()
    (folder / "config.pm").write_text(CONFIG.format(folder=folder, port=port))
    (folder / "seed").write_text(SEED)
    env = {**os.environ, "RT_SITE_CONFIG": str(folder / "config.pm"), "RT_SITE_CONFIG_DIR": str(folder / "none.d")}

    def run(*command):
        done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("rt-setup-database-5", "--action", "init", "--skip-create", "--dba", "root", "--dba-password", "")
    run("rt-setup-database-5", "--action", "insert", "--datafile", folder / "seed")
    tokens = dict(line.split() for line in run("perl", f"-I{HOME}/lib", "-MRT", "-e", TOKENS).splitlines())
    listen = ["--server", "Starlet", "--host", "127.0.0.1", "--port", str(port), "--max-workers", "2"]
    with (folder / "log").open("wb") as log:
        server = subprocess.Popen([f"{HOME}/libexec/rt-server", *listen], env=env, stdout=log, stderr=log)
    try:
        while not _listens(port):
            assert server.poll() is None, (folder / "log").read_text()
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", tokens)
    finally:
        server.terminate()
        server.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
