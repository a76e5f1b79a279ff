"""Installs pip into the running virtual environment, for a Python that lacks ensurepip."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
import urllib.parse
import urllib.request
from pathlib import Path


def main() -> None:
    page = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/") + "/pip/"
    with urllib.request.urlopen(page, timeout=60) as response:
        links = re.findall(r'href="([^"#]*/pip-25\.[\d.]+-py3-none-any\.whl)#sha256=(\w+)"', response.read().decode())
    link, checksum = links[-1]
    with urllib.request.urlopen(urllib.parse.urljoin(page, link), timeout=60) as response:
        content = response.read()
    if hashlib.sha256(content).hexdigest() != checksum:
        sys.exit(f"{link} does not have the checksum that the index gives")
    with tempfile.TemporaryDirectory() as scratch:
        wheel = Path(scratch, link.rpartition("/")[2])
        wheel.write_bytes(content)
        subprocess.run([sys.executable, wheel / "pip", "install", "--quiet", "--no-index", wheel], check=True)


if __name__ == "__main__":
    main()
