"""Real servers: SeaweedFS for S3, and two Ray nodes. `make test-cluster` gives them a network with only loopback."""

import os
import shutil
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import psutil
import pytest
from helpers import wait_until

BIN = Path(sys.executable).parent
S3_PORT = 8333


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """A Ray head asks cloud metadata addresses about its host, unless its home holds this file."""
    if {name for name, state in psutil.net_if_stats().items() if state.isup} != {"lo"}:
        pytest.exit("These tests start servers, and need a network with only loopback. Run `make test-cluster`.", 1)
    from taojin.paths import user_cache

    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    variables = {
        "TAOJIN_CACHE": str(user_cache()),
        "HOME": str(home),
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_worker_niceness": "0",  # or they starve beside other work
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": uuid.uuid4().hex,
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{S3_PORT}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
        **{f"GIT_{role}_{field}": "test" for role in ("AUTHOR", "COMMITTER") for field in ("NAME", "EMAIL")},
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            patch.delenv(name)
        for name, value in variables.items():
            patch.setenv(name, value)
        yield


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def store(isolated, tmp_path_factory):
    import s3fs

    assert shutil.which("weed"), "SeaweedFS is not on the path."
    folder = tmp_path_factory.mktemp("weed")
    options = ["-ip=127.0.0.1", f"-dir={folder}", "-master.telemetry=false", "-s3", f"-s3.port={S3_PORT}"]
    options += ["-volume.max=200", "-master.volumeSizeLimitMB=64"]
    options += [f"-filer.localSocket={folder}/filer", f"-s3.localSocket={folder}/s3"]
    with (folder / "log").open("wb") as log, subprocess.Popen(["weed", "server", *options], stderr=log) as server:
        try:
            wait_until(lambda: listens(S3_PORT))
            yield s3fs.S3FileSystem(use_listings_cache=False)
        finally:
            server.kill()


@pytest.fixture
def bucket(store):
    store.mkdir(name := uuid.uuid4().hex)
    return f"s3://{name}"


class Nodes:
    """A head that does no work, so that every task runs on a node that can be killed."""

    def __init__(self):
        from ray.cluster_utils import Cluster

        self.cluster = Cluster()
        health = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500, "health_check_timeout_ms": 5000}
        self.cluster.add_node(num_cpus=0, include_dashboard=False, _system_config=health)

    def add(self):
        return self.cluster.add_node(num_cpus=1)

    def kill(self, node):
        self.cluster.remove_node(node, allow_graceful=False)

    def work_on(self, count):
        """Leave this many working nodes."""
        alive = list(self.cluster.worker_nodes)
        for node in alive[count:]:
            self.kill(node)
        return alive[:count] + [self.add() for _ in range(count - len(alive))]


@pytest.fixture(scope="session")
def nodes(isolated):
    started = Nodes()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_ADDRESS", started.cluster.address)
        yield started
    started.cluster.shutdown()
