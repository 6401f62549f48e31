"""What the study's params.yaml may hold."""

from pydantic import Field

from pcl_detect.params import Section, Sha256


class Address(Section):
    url: str = Field(pattern="^https?://")
    sha256: Sha256


class Downloads(Section):
    talkdown: Address
    ucc: Address


class Study(Section):
    download: Downloads
