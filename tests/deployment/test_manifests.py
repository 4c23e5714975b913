import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest
import yaml

from service.api.app import create_app
from tests.server import WAYPOST

K8S = Path(__file__).parents[2] / "k8s"
FOLDERS = sorted(path.parent.relative_to(K8S).as_posix() for path in K8S.rglob("kustomization.yaml"))

pytestmark = pytest.mark.skipif(not shutil.which("kubectl"), reason="kubectl is not installed")


@cache
def rendered(folder):
    result = subprocess.run(["kubectl", "kustomize", K8S / folder], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def resources(folder):
    return {resource["kind"]: resource for resource in yaml.safe_load_all(rendered(folder))}


def test_every_overlay_is_valid_without_a_warning(tmp_path):
    files = [tmp_path / f"{Path(folder).name}.yaml" for folder in FOLDERS]
    for file, folder in zip(files, FOLDERS, strict=True):
        file.write_text(rendered(folder))
    command = [WAYPOST.with_name("kubernetes-validate"), "--strict", *files]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    levels = [line.split()[0] for line in result.stdout.splitlines()]
    assert (result.returncode, levels) == (0, ["INFO"] * sum(len(resources(each)) for each in FOLDERS)), result.stdout


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_overlay_keeps_the_pod_restricted_and_lets_it_drain(folder):
    pod = resources(folder)["Deployment"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    environment = {variable["name"]: variable.get("value") for variable in container["env"]}
    assert pod["securityContext"]["runAsNonRoot"] and container["securityContext"]["readOnlyRootFilesystem"]
    assert pod["enableServiceLinks"] is False
    assert "cpu" in container["resources"]["limits"]
    assert int(environment["WAYPOST_DRAIN_SECONDS"]) < pod["terminationGracePeriodSeconds"]


def test_the_ingress_routes_all_but_the_metrics_and_the_probes(parser, resolver):
    [rule] = resources("overlays/ingress")["Ingress"]["spec"]["rules"]

    def is_routed(path):
        return any(
            path == each["path"] or (each["pathType"] == "Prefix" and path.startswith(each["path"].rstrip("/") + "/"))
            for each in rule["http"]["paths"]
        )

    paths = create_app(parser, resolver).route_names
    assert {path for path in paths if not is_routed(path)} == {"/metrics", "/health", "/ready"}
