"""A component as one stack has it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from conformance.errors import UsageError
from conformance.stack.component import Component, Program
from conformance.stack.versions import is_release

_IMAGE_NAME = re.compile(r"\w[\w.:/-]{0,500}(@sha256:[0-9a-f]{64})?", re.ASCII)


def check_image_name(program: str, image: str) -> None:
    if not _IMAGE_NAME.fullmatch(image):
        raise UsageError(f"the image of {program} must be like REGISTRY/NAME:TAG or REGISTRY/NAME@sha256:DIGEST")


@dataclass
class StackComponent:
    """One component of the stack, with the user's choices for it."""

    component: Component
    version: str | None
    binaries: dict[str, Path] = field(default_factory=dict)
    manifests: str | None = None
    config: dict[str, Any] = field(default_factory=dict)
    args: dict[str, list[str]] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)
    crds_only: bool = False
    checkout: Path | None = None
    prefers_images: bool = False
    """Under `--programs images`."""

    @property
    def is_subject(self) -> bool:
        return self.component.role == "subject"

    @property
    def name(self) -> str:
        return self.component.name

    @property
    def is_published(self) -> bool:
        """Whether upstream has images of it, as it has not of a branch or a folder."""
        return not self.component.source.path and (self.version == "latest" or is_release(self.version))

    @property
    def programs(self) -> dict[str, Program]:
        programs = {} if self.crds_only else self.component.programs
        given = {*self.binaries, *self.images, *self.from_images}
        return {name: program for name, program in programs.items() if not program.optional or name in given}

    @property
    def from_images(self) -> list[str]:
        """The programs whose executables are taken out of an image."""
        programs = self.component.programs if self.prefers_images and not self.crds_only else {}
        return [
            name
            for name, program in programs.items()
            if program.image_file
            and name not in self.binaries
            and (name in self.images or self.is_published or not program.package)
        ]

    def choose_image(self, program: str, image: str) -> None:
        self.images[program] = image
        if not self.prefers_images:
            return
        check_image_name(program, image)
        if program in self.binaries:
            raise UsageError(f"{program} has both an --image and a --binary; give one")
        if not self.component.programs[program].image_file:
            raise UsageError(f"--image: {program} has no imageFile that says where it is in an image")

    @property
    def release_manifests(self) -> str | None:
        url = self.component.release_manifests
        return url and url.replace("${version}", self.version or "")

    def has_users_image(self, program: str) -> bool:
        """Whether the user names the image that it is taken out of: with an option, or in their manifests."""
        has_own_manifests = self.manifests not in (None, self.release_manifests)
        return program in self.images or (has_own_manifests and not self.component.programs[program].image)

    @property
    def has_users_programs(self) -> bool:
        """Its version then does not say what runs."""
        return bool(self.binaries or self.images) or any(map(self.has_users_image, self.from_images))
