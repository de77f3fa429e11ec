"""Packs folders as the layers of an OCI image layout: pack.py OUTPUT PYTHON_PREFIX FOLDER..."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

MEDIA = "application/vnd.oci.image"


def digest(file: Path) -> str:
    with file.open("rb") as stream:
        return "sha256:" + hashlib.file_digest(stream, "sha256").hexdigest()


def store(output: Path, file: Path, kind: str) -> dict[str, object]:
    name, size = digest(file), file.stat().st_size
    file.rename(output / "blobs" / name.replace(":", "/"))
    return {"mediaType": f"{MEDIA}.{kind}", "digest": name, "size": size}


def store_json(output: Path, value: object, kind: str) -> dict[str, object]:
    file = output / "next.json"
    file.write_text(json.dumps(value))
    return store(output, file, f"{kind}.v1+json")


def pack(output: Path, prefix: str, folders: list[str]) -> None:
    (output / "blobs/sha256").mkdir(parents=True)
    layers, contents = [], []
    for folder in folders:
        tar = output / "layer.tar"
        subprocess.run(
            ["tar", "--numeric-owner", "--exclude=./dev/*", "-C", folder, "-cf", tar, "."],
            check=True,
        )
        contents.append(digest(tar))
        # Nodes unpack zstd several times faster than gzip.
        subprocess.run(["zstd", "-q", "-T0", "--rm", tar], check=True)
        layers.append(store(output, output / "layer.tar.zst", "layer.v1.tar+zstd"))
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {
            "Env": [
                f"PATH={prefix}/bin:/usr/local/bin:/usr/sbin:/usr/bin",
                "LANG=C.UTF-8",
                "TORCH_COMPILE_DISABLE=1",  # the image has no C++ compiler
            ],
            "Cmd": ["bash"],
            "Labels": {"com.github.containers.toolbox": "true"},
        },
        "rootfs": {"type": "layers", "diff_ids": contents},
    }
    manifest = {
        "schemaVersion": 2,
        "mediaType": f"{MEDIA}.manifest.v1+json",
        "config": store_json(output, config, "config"),
        "layers": layers,
    }
    entry = store_json(output, manifest, "manifest")
    entry["annotations"] = {"org.opencontainers.image.ref.name": "latest"}
    (output / "oci-layout").write_text(json.dumps({"imageLayoutVersion": "1.0.0"}))
    (output / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [entry]}))


if __name__ == "__main__":
    pack(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
