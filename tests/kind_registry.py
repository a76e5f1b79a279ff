"""Uploads assembled images to a registry on loopback as they are: `podman push` would spend a minute compressing."""

import hashlib
import json
import sys
import tarfile

import urllib3

from conformance.kube.polling import poll

REGISTRY = "http://127.0.0.1:5000"
OCI = "application/vnd.oci.image"


def upload(archive, member, repository, media_type):
    digest = "sha256:" + hashlib.file_digest(archive.extractfile(member), "sha256").hexdigest()
    size = archive.getmember(member).size
    location = urllib3.request("POST", f"{REGISTRY}/v2/{repository}/blobs/uploads/").headers["Location"]
    headers = {"Content-Length": str(size), "Content-Type": "application/octet-stream"}
    answer = urllib3.request("PUT", f"{location}&digest={digest}", body=archive.extractfile(member), headers=headers)
    assert answer.status == 201, answer.data
    return {"mediaType": media_type, "digest": digest, "size": size}


def push(path, name):
    repository, _, tag = name.partition(":")
    with tarfile.open(path) as archive:
        (index,) = json.load(archive.extractfile("manifest.json"))
        manifest = {
            "schemaVersion": 2,
            "mediaType": f"{OCI}.manifest.v1+json",
            "config": upload(archive, index["Config"], repository, f"{OCI}.config.v1+json"),
            "layers": [upload(archive, layer, repository, f"{OCI}.layer.v1.tar") for layer in index["Layers"]],
        }
    headers = {"Content-Type": manifest["mediaType"]}
    answer = urllib3.request("PUT", f"{REGISTRY}/v2/{repository}/manifests/{tag}", json=manifest, headers=headers)
    assert answer.status == 201, answer.data


def listens():
    try:
        return urllib3.request("GET", f"{REGISTRY}/v2/", retries=False).status == 200
    except urllib3.exceptions.HTTPError:
        return False


if __name__ == "__main__":
    assert poll(listens, 60)
    for argument in sys.argv[1:]:
        push(*argument.split("="))
