"""How much of a file is read before it is refused."""

from dataclasses import dataclass

MIB = 1024 * 1024


@dataclass(frozen=True, slots=True)
class Limits:
    """Each field is the setting of that name, which a refusal mentions as its flag."""

    max_file_mib: int = 128
    max_pages: int = 5000
    max_unpacked_mib: int = 512
    max_image_megapixels: int = 100


DEFAULT_LIMITS = Limits()
