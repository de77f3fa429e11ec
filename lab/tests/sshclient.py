"""A user's own SSH setup for one lab node, and strixup run with it, at a terminal or not."""

import re
import shutil

from harness import execute


class Client:
    """Starts with a copy of the lab's key and known hosts, which a test may then spoil."""

    def __init__(self, node, strixup, folder):
        self.strixup = strixup
        self.folder = folder
        self.port = int(re.search(r"Port (\d+)", (node.lab.folder / "ssh_config").read_text())[1])
        self.key = shutil.copy(node.lab.folder / "id_ed25519", folder)
        self.known_hosts = folder / "known_hosts"
        shutil.copy(node.lab.folder / "known_hosts", self.known_hosts)
        self.config = folder / "config"
        self.file = folder / "cluster.yaml"
        self.env = {"SSH_AUTH_SOCK": ""}
        self.configure()

    def configure(self, config="", destination="halo"):
        """What `config` leaves unsaid is filled in, so that `halo` is the node."""
        self.config.write_text(
            f"{config}\n"
            f"Host halo\n HostName 127.0.0.1\n Port {self.port}\n"
            f"Host *\n User ops\n IdentityFile {self.key}\n"
            f" UserKnownHostsFile {self.known_hosts}\n"
        )
        self.file.write_text(
            f"version: 1\nname: ssh\nssh:\n  config: {self.config}\n"
            f"nodes:\n  - ssh: '{destination}'\nmodules: [kernel]\n"
        )

    def __call__(self, command, *options, **keywords):
        return self.strixup(command, self.file, *options, env=self.env, **keywords)

    def assert_reaches_the_node(self):
        """Only root on the node can find that its kernel lacks the arguments."""
        assert "+ pci=realloc" in self("plan").stdout

    def keygen(self, *arguments):
        return execute(["ssh-keygen", *arguments], self.strixup.env).stdout

    def at_terminal(self, arguments, dialogue, expect=0):
        """Answers each prompt of `dialogue` in turn, and returns all that the screen showed."""
        screen = ""
        with self.strixup.on_a_terminal(*arguments, env=self.env | {"NO_COLOR": "1"}) as child:
            for prompt, answer in dialogue:
                child.expect_exact(prompt)
                screen += child.before + prompt
                child.sendline(answer)
            screen += child.read()
        assert child.exitstatus == expect, screen
        return screen
