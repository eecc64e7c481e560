"""The masked CRC-32C that guards records, table blocks and saved tensors."""

from typing import Any

from google_crc32c import value as crc32c


def mask(crc: Any) -> Any:
    """Return a checksum, or an array of them, as stored: rotated and offset, so that checksums check well too."""
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def masked_crc(data: bytes) -> int:
    """Return the stored checksum of `data`."""
    return mask(crc32c(data))
